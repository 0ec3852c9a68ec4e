package chord.core.table.format;

import chord.core.id.Bytes;
import chord.core.replication.Key;
import chord.core.table.KeySchema;
import chord.core.table.KeySchema.Part;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * The bytes of a definition. Its name is in its key.
 *
 * <pre>
 * definition  0 count keyspace... | 1 floor:4 count keyspace...
 *             | 2 floor:4 count (keyspace length ttlAttribute)...
 *             | 3 floor:4 count (keyspace length ttlAttribute ttlChanges:4)...
 *                 createdAt:8 count (length name length value)...
 * keyspace    id:8 indexed:8 skipped:8 state:1 length index count part... length next
 * part        type:1 length attribute
 * </pre>
 *
 * <p>Only the last kind is written.
 */
public final class DefinitionFormat {
  private static final byte PLAIN = 0;
  private static final byte WITH_TTL = 2;
  private static final byte WITH_LABELS = 3;

  private DefinitionFormat() {}

  public static Bytes encode(Definition definition) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(WITH_LABELS);
    Parsing.writeFixed(out, definition.floor(), Integer.BYTES);
    Parsing.writeCount(out, definition.keyspaces().size());
    for (Keyspace keyspace : definition.keyspaces()) {
      Parsing.writeFixed(out, keyspace.id(), Long.BYTES);
      Parsing.writeFixed(out, keyspace.indexed(), Long.BYTES);
      Parsing.writeFixed(out, keyspace.skipped(), Long.BYTES);
      out.write(code(keyspace.state()));
      Parsing.writeText(out, keyspace.index());
      Parsing.writeCount(out, keyspace.key().parts().size());
      for (Part part : keyspace.key().parts()) {
        out.write(code(part.type()));
        Parsing.writeText(out, part.attribute());
      }
      Parsing.writeBytes(out, keyspace.next().toBytes());
      Parsing.writeText(out, Objects.requireNonNullElse(keyspace.ttl().attribute(), ""));
      Parsing.writeFixed(out, keyspace.ttl().changes(), Integer.BYTES);
    }
    Parsing.writeFixed(out, definition.createdAt(), Long.BYTES);
    Parsing.writeCount(out, definition.labels().size());
    definition
        .labels()
        .forEach(
            (name, value) -> {
              Parsing.writeText(out, name);
              Parsing.writeText(out, value);
            });
    return Bytes.wrap(out.toByteArray());
  }

  /** Throws {@link MalformedRecordException} if the bytes are not a definition. */
  public static Definition decode(String name, Bytes bytes) {
    try {
      return Parsing.whole(bytes, in -> read(name, in));
    } catch (MalformedRecordException cause) {
      throw new MalformedRecordException("the definition of table " + name, cause);
    }
  }

  private static Definition read(String name, ByteBuffer in) {
    byte kind = in.get();
    Parsing.require(kind >= PLAIN && kind <= WITH_LABELS, "unknown kind of definition");
    int floor = kind == PLAIN ? 0 : in.getInt();
    List<Keyspace> keyspaces = new ArrayList<>();
    for (int left = Parsing.readCount(in); left > 0; left--) {
      keyspaces.add(readKeyspace(in, kind));
    }
    Definition read =
        kind == WITH_LABELS
            ? new Definition(name, List.copyOf(keyspaces), floor, in.getLong(), readLabels(in))
            : new Definition(name, List.copyOf(keyspaces), floor);
    Parsing.require(read.items() != null || read.indexes().isEmpty(), "an index has no table");
    return read;
  }

  private static Map<String, String> readLabels(ByteBuffer in) {
    Map<String, String> labels = new TreeMap<>();
    for (int left = Parsing.readCount(in); left > 0; left--) {
      labels.put(Parsing.readText(in), Parsing.readText(in));
    }
    return Collections.unmodifiableMap(labels);
  }

  private static Keyspace readKeyspace(ByteBuffer in, byte kind) {
    long id = in.getLong();
    long indexed = in.getLong();
    long skipped = in.getLong();
    Keyspace.State state = pick(Keyspace.State.values(), in.get());
    String index = Parsing.readText(in);
    boolean sorted = Parsing.readCount(in) == 2;
    KeySchema key = new KeySchema(readPart(in), sorted ? readPart(in) : null);
    Key next = Key.read(ByteBuffer.wrap(Parsing.readBytes(in)));
    String attribute = kind >= WITH_TTL ? Parsing.readText(in) : "";
    TtlSetting ttl =
        new TtlSetting(
            attribute.isEmpty() ? null : attribute, kind == WITH_LABELS ? in.getInt() : 0);
    return new Keyspace(id, index, key, ttl, state, next, indexed, skipped);
  }

  private static Part readPart(ByteBuffer in) {
    KeySchema.Type type = pick(KeySchema.Type.values(), in.get());
    return new Part(Parsing.readText(in), type);
  }

  /** A test pins the stored bytes, and with them the order of both enums. */
  @SuppressWarnings("EnumOrdinal")
  private static int code(Enum<?> value) {
    return value.ordinal();
  }

  private static <T> T pick(T[] values, int code) {
    Parsing.require(code >= 0 && code < values.length, "unknown code in a definition");
    return values[code];
  }
}
