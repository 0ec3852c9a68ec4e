package chord.adapter.peer;

import static chord.adapter.peer.Codecs.each;
import static chord.adapter.peer.Codecs.require;
import static chord.adapter.peer.Codecs.unknownKind;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import com.google.protobuf.Message;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Maps a sealed family of records to a protobuf message and back, by matching names.
 *
 * <pre>
 *  sealed interface          a oneof, with a field named after each record
 *  record                    a message, with a field named after each component
 *  record of one component   that, or just the component
 *  enum                      an enum, whose names end in those of the constants
 *  List                      a repeated field
 *  &#64;Nullable component       a message that may be absent; any other must be there
 *  one of the ValueCodecs    whatever its codec makes of it
 * </pre>
 *
 * <p>A record without its field is an error when the mapper is made. Its components are matched
 * only when it is first sent or received, since a start needs few kinds of message. Each message
 * still costs some reflective calls, so those that every get and put sends are coded by hand
 * instead.
 */
final class FieldMapper<T, P extends Message> {
  /** Converts between a value of the core and the value of a protobuf field. */
  record Converter(UnaryOperator<Object> encode, UnaryOperator<Object> decode) {}

  private record Component(
      Method accessor, boolean nullable, FieldDescriptor field, Converter converter) {}

  private static final Pattern INNER_CAPITAL = Pattern.compile("(?<=.)[A-Z]");

  private final Converter family;

  /** Leaves out the records that are coded {@code byHand}. */
  FieldMapper(Class<T> type, P prototype, Class<?>... byHand) {
    this.family = oneof(type, prototype, List.of(byHand));
  }

  @SuppressWarnings("unchecked") // It was built from a P.
  P encode(T message) {
    return (P) family.encode().apply(message);
  }

  @SuppressWarnings("unchecked") // It is one of T's records.
  T decode(P in) {
    return (T) family.decode().apply(in);
  }

  private static Converter converter(Type type, Message parent, FieldDescriptor field) {
    if (type instanceof ParameterizedType generic) {
      if (generic.getRawType() != List.class) {
        return converter(generic.getRawType(), parent, field);
      }
      Converter element = converter(generic.getActualTypeArguments()[0], parent, field);
      return new Converter(
          list -> each((List<?>) list, element.encode()),
          list -> each((List<?>) list, element.decode()));
    }
    Class<?> plain = (Class<?>) type;
    Message prototype =
        field.getType() == FieldDescriptor.Type.MESSAGE
            ? parent.newBuilderForType().newBuilderForField(field).getDefaultInstanceForType()
            : null;
    Converter byHand = ValueCodecs.find(plain, prototype);
    if (byHand != null) {
      return byHand;
    } else if (plain.isEnum()) {
      return constants(plain, field);
    } else if (plain.isPrimitive() || plain == Long.class || plain == String.class) {
      return new Converter(value -> value, value -> scalar(value, field));
    } else if (prototype != null && plain.isInterface()) {
      return oneof(plain, prototype, List.of());
    } else if (prototype != null && hasFieldsOf(plain, prototype.getDescriptorForType())) {
      return fields(plain, prototype);
    }
    return wrapper(plain, parent, field);
  }

  private static Object scalar(Object value, FieldDescriptor field) {
    if (field.getType() == FieldDescriptor.Type.UINT32 && (int) value < 0) {
      throw new IllegalArgumentException(field.getName() + " out of range");
    }
    return value;
  }

  private static Converter constants(Class<?> type, FieldDescriptor field) {
    Map<Object, Object> encoded = new HashMap<>();
    Map<Object, Object> decoded = new HashMap<>();
    for (EnumValueDescriptor value : field.getEnumType().getValues()) {
      for (Object constant : type.getEnumConstants()) {
        if (value.getName().endsWith("_" + ((Enum<?>) constant).name())) {
          encoded.put(constant, value);
          decoded.put(value, constant);
        }
      }
    }
    if (encoded.size() != type.getEnumConstants().length) {
      throw new IllegalStateException(field + " lacks a constant of " + type);
    }
    return new Converter(
        constant -> known(encoded.get(constant), field.getName()),
        value -> known(decoded.get(value), field.getName()));
  }

  private static Converter oneof(Class<?> family, Message prototype, List<Class<?>> except) {
    Descriptor message = prototype.getDescriptorForType();
    OneofDescriptor oneof = message.getOneofs().get(0);
    Map<Class<?>, FieldDescriptor> fields = new HashMap<>();
    Map<FieldDescriptor, Class<?>> kinds = new HashMap<>();
    for (Class<?> kind : chord.core.port.Message.kindsOf(family)) {
      if (!except.contains(kind)) {
        FieldDescriptor field = field(message, kind.getSimpleName());
        fields.put(kind, field);
        kinds.put(field, kind);
      }
    }
    Map<FieldDescriptor, Converter> made = new ConcurrentHashMap<>();
    Function<FieldDescriptor, Converter> make =
        field -> converter(requireNonNull(kinds.get(field)), prototype, field);
    return new Converter(
        value -> {
          FieldDescriptor field = known(fields.get(value.getClass()), message.getName());
          Object encoded = made.computeIfAbsent(field, make).encode().apply(value);
          return prototype.newBuilderForType().setField(field, encoded).build();
        },
        wire -> {
          Message in = (Message) wire;
          FieldDescriptor field = in.getOneofFieldDescriptor(oneof);
          if (!kinds.containsKey(field)) {
            throw unknownKind(message.getName());
          }
          return made.computeIfAbsent(field, make).decode().apply(in.getField(field));
        });
  }

  private static Converter fields(Class<?> record, Message prototype) {
    Constructor<?> constructor = constructor(record);
    List<Component> components =
        each(List.of(record.getRecordComponents()), component -> component(component, prototype));
    return new Converter(
        value -> {
          Message.Builder out = prototype.newBuilderForType();
          for (Component component : components) {
            Object part = read(component.accessor(), value);
            if (part != null) {
              out.setField(component.field(), component.converter().encode().apply(part));
            }
          }
          return out.build();
        },
        in -> construct(constructor, each(components, c -> decode(c, (Message) in)).toArray()));
  }

  private static Component component(RecordComponent component, Message prototype) {
    FieldDescriptor field = field(prototype.getDescriptorForType(), component.getName());
    return new Component(
        component.getAccessor(),
        component.getAnnotatedType().isAnnotationPresent(Nullable.class),
        field,
        converter(component.getGenericType(), prototype, field));
  }

  private static @Nullable Object decode(Component component, Message in) {
    FieldDescriptor field = component.field();
    if (field.hasPresence() && !in.hasField(field)) {
      require(component.nullable(), "a message has no " + field.getName());
      return null;
    }
    return component.converter().decode().apply(in.getField(field));
  }

  private static Converter wrapper(Class<?> record, Message parent, FieldDescriptor field) {
    if (!record.isRecord() || record.getRecordComponents().length != 1) {
      throw new IllegalStateException(field + " does not have the fields of " + record);
    }
    RecordComponent only = record.getRecordComponents()[0];
    Method accessor = only.getAccessor();
    Constructor<?> constructor = constructor(record);
    Converter inner = converter(only.getGenericType(), parent, field);
    return new Converter(
        value -> inner.encode().apply(requireNonNull(read(accessor, value))),
        in -> construct(constructor, inner.decode().apply(in)));
  }

  private static boolean hasFieldsOf(Class<?> type, Descriptor message) {
    return type.isRecord()
        && type.getRecordComponents().length == message.getFields().size()
        && Arrays.stream(type.getRecordComponents())
            .allMatch(component -> message.findFieldByName(snakeCase(component.getName())) != null);
  }

  private static FieldDescriptor field(Descriptor message, String javaName) {
    FieldDescriptor field = message.findFieldByName(snakeCase(javaName));
    if (field == null) {
      throw new IllegalStateException(message.getName() + " has no field for " + javaName);
    }
    return field;
  }

  private static String snakeCase(String name) {
    return INNER_CAPITAL.matcher(name).replaceAll("_$0").toLowerCase(Locale.ROOT);
  }

  private static <V> V known(@Nullable V found, String of) {
    if (found == null) {
      throw unknownKind(of);
    }
    return found;
  }

  private static Constructor<?> constructor(Class<?> record) {
    try {
      return record.getConstructor(
          Arrays.stream(record.getRecordComponents())
              .map(RecordComponent::getType)
              .toArray(Class<?>[]::new));
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException(record + " is not public", e);
    }
  }

  private static Object construct(Constructor<?> constructor, Object... components) {
    try {
      return constructor.newInstance(components);
    } catch (ReflectiveOperationException e) {
      throw e.getCause() instanceof RuntimeException refusal
          ? refusal
          : new IllegalStateException(e);
    }
  }

  private static @Nullable Object read(Method accessor, Object record) {
    try {
      return accessor.invoke(record);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
