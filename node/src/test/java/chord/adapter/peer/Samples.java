package chord.adapter.peer;

import chord.core.Settings;
import chord.core.ap.ApCommand;
import chord.core.id.Bytes;
import chord.core.id.Location;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.port.Message;
import chord.core.replication.Attempt;
import chord.core.replication.Ballot;
import chord.core.replication.Claim;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Condition;
import chord.core.replication.CurrentValue;
import chord.core.replication.Edit;
import chord.core.replication.Group;
import chord.core.replication.Intent;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage;
import chord.core.replication.Span;
import chord.core.replication.Stamp;
import chord.core.replication.StoredRecord;
import chord.core.replication.Term;
import chord.core.replication.Value;
import chord.core.ring.state.Neighbours;
import chord.core.ring.state.VirtualNode;
import chord.core.rpc.RingConfig;
import chord.core.table.Attribute;
import chord.core.table.Expectation;
import chord.core.table.Item;
import chord.core.table.ItemKey;
import chord.core.table.ItemPath;
import chord.core.table.ItemUpdate;
import chord.core.table.KeySchema;
import chord.core.table.Operand;
import chord.core.table.Returning;
import chord.core.table.TableRequest;
import chord.core.table.format.Definition;
import chord.core.table.format.Keyspace;
import chord.core.table.leader.TableCommand;
import chord.core.table.leader.TableCommandOutcome;
import chord.core.transaction.Operation;
import chord.core.transaction.Transaction;
import chord.core.transaction.TransactionCommand;
import chord.core.transaction.TransactionOutcome;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes random, valid values of the core's types by reflection, so that it knows every field. */
final class Samples {
  private final Random random;

  Samples(long seed) {
    random = new Random(seed);
  }

  /** A write with a value of this size. */
  static Message write(int valueBytes) {
    byte[] bytes = new byte[valueBytes];
    new Random(valueBytes).nextBytes(bytes);
    Key key = Key.plain(Bytes.utf8("key"));
    return ReplicaMessage.Write.of(
        Term.FIRST, new KeyRecord(key, new Stamp(1), new Stamp(1), Value.of(Bytes.wrap(bytes))));
  }

  <T> T of(Class<T> type) {
    return type.cast(make(type));
  }

  private Object make(AnnotatedType type) {
    if (type.isAnnotationPresent(Nullable.class) && random.nextInt(3) == 0) {
      return null;
    }
    if (type instanceof AnnotatedParameterizedType generic) {
      AnnotatedType item = generic.getAnnotatedActualTypeArguments()[0];
      return ((ParameterizedType) type.getType()).getRawType() == Run.class
          ? new Run<>(of(Range.class), make(item))
          : list(0, () -> make(item));
    }
    return make((Class<?>) type.getType());
  }

  private Object make(Class<?> type) {
    if (type == int.class || type == Integer.class) {
      return random.nextInt(256);
    } else if (type == long.class || type == Long.class) {
      return random.nextLong();
    } else if (type == double.class) {
      return random.nextDouble();
    } else if (type == boolean.class) {
      return random.nextBoolean();
    } else if (type == String.class) {
      return "naïve " + random.nextInt();
    } else if (type == UUID.class) {
      return new UUID(random.nextLong(), random.nextLong());
    } else if (type == Bytes.class) {
      byte[] bytes = new byte[random.nextInt(8)];
      random.nextBytes(bytes);
      return Bytes.wrap(bytes);
    } else if (type == StoredRecord.class) {
      return StoredRecord.of(of(KeyRecord.class));
    } else if (type == Command.LayerCommand.class) {
      return make(
          pick(new Class<?>[] {TableCommand.class, TransactionCommand.class, ApCommand.class}));
    } else if (type == CommandOutcome.Answer.class) {
      return make(random.nextBoolean() ? TableCommandOutcome.class : TransactionOutcome.class);
    } else if (type == Duration.class) {
      return Duration.ofMillis(random.nextInt(3000));
    } else if (type == Attribute.class || type == Attribute.Decimal.class) {
      Attribute number = new Attribute.Decimal(BigDecimal.valueOf(random.nextLong(), 3));
      return type == Attribute.class
          ? new Attribute.ListOf(
              List.of(number, new Attribute.SetOf(KeySchema.Type.NUMBER, List.of(number))))
          : number;
    } else if (type == Operand.class && random.nextBoolean()) {
      return of(ItemPath.class); // So that the tree ends.
    } else if (type.isEnum()) {
      return pick(type.getEnumConstants());
    } else if (type.isSealed()) {
      return make(pick(type.getPermittedSubclasses()));
    }
    return makeRecord(type);
  }

  /** Records with an invariant are made by hand, and the rest field by field. */
  private Object makeRecord(Class<?> type) {
    if (type == Point.class) {
      return Point.random(random);
    } else if (type == Peer.class) {
      Location location = random.nextBoolean() ? Location.UNNAMED : new Location("z", "m");
      return new Peer(
          of(NodeId.class), "[::1]:" + random.nextInt(65_536), random.nextInt(9), location);
    } else if (type == Position.class) {
      return Position.of(of(Peer.class), random.nextInt(Settings.MAX_POSITIONS));
    } else if (type == Range.class) {
      return Range.of(of(Point.class)).hull(Range.of(of(Point.class)));
    } else if (type == RingConfig.class) {
      return new RingConfig(
          of(UUID.class), 1 + random.nextInt(RingConfig.MAX_REPLICAS), random.nextLong());
    } else if (type == Term.class) {
      return new Term(of(Ballot.class), random.nextLong() >>> 1);
    } else if (type == Value.class) {
      return new Value(of(Bytes.class), random.nextInt(), random.nextInt(256), random.nextLong());
    } else if (type == CommandOutcome.Mismatch.class) {
      return new CommandOutcome.Mismatch(CurrentValue.of(of(KeyRecord.class), random.nextInt(8)));
    } else if (type == KeyRecord.class) {
      Value value = random.nextBoolean() ? null : of(Value.class);
      return new KeyRecord(
          of(Key.class),
          of(Stamp.class),
          of(Stamp.class),
          value,
          value == null ? KeyRecord.UNTIMED : random.nextLong(),
          random.nextBoolean() ? null : of(Intent.class));
    } else if (type == ItemKey.class) {
      Attribute sort = random.nextBoolean() ? null : of(Attribute.class);
      List<String> names = sort == null ? List.of("a") : List.of("a", "b");
      return new ItemKey(of(Attribute.class), sort, random.nextBoolean() ? List.of() : names);
    } else if (type == Attempt.class) {
      return new Attempt(decisionKey(), random.nextLong());
    } else if (type == Intent.class) {
      Stamp version = random.nextBoolean() ? null : of(Stamp.class);
      return new Intent(
          of(Attempt.class),
          version,
          version == null || random.nextBoolean() ? null : of(Value.class));
    } else if (type == TransactionCommand.Execute.class) {
      Transaction.Token token = new Transaction.Token(Bytes.utf8("t"), of(Bytes.class));
      Transaction transaction =
          new Transaction(list(0, this::operation), random.nextBoolean() ? null : token);
      return new TransactionCommand.Execute(decisionKey(), transaction, of(Duration.class));
    } else if (type == TransactionCommand.Prepare.class) {
      Class<?>[] kinds = {
        Command.Get.class,
        Command.Update.class,
        Command.Modify.class,
        TableCommand.ReadItem.class,
        TableCommand.WriteItem.class
      };
      return new TransactionCommand.Prepare((Command) make(pick(kinds)), of(Claim.class));
    } else if (type == TransactionOutcome.Result.class) {
      Value value = random.nextBoolean() ? null : of(Value.class);
      return random.nextBoolean()
          ? TransactionOutcome.Result.ABSENT
          : new TransactionOutcome.Result(
              of(Stamp.class),
              value,
              random.nextBoolean() ? null : Bytes.utf8("old"),
              random.nextInt(2));
    } else if (type == TransactionOutcome.Failed.class) {
      return new TransactionOutcome.Failed(
          random.nextInt(100),
          of(CommandOutcome.Mismatch.class).present(),
          list(0, () -> new TransactionOutcome.Failed(100, new CurrentValue.Absent<>())));
    } else if (type == Group.class) {
      return new Group(
          of(Term.class), list(1, () -> of(Peer.class)), list(0, () -> of(Peer.class)));
    } else if (type == Span.class) {
      Key low = of(Key.class);
      return new Span(
          low,
          low.successor(),
          low.space(),
          of(Bytes.class),
          random.nextBoolean(),
          1 + random.nextInt(999),
          random.nextInt(1 << 20));
    } else if (type == Definition.class) {
      return new Definition(
          of(String.class),
          List.of(Keyspace.items(1, of(KeySchema.class)), of(Keyspace.class)),
          random.nextInt(3),
          random.nextLong(),
          Map.of(of(String.class), of(String.class)));
    } else if (type == Neighbours.class) {
      return new Neighbours(of(Position.class), of(Position.class), positions(1));
    } else if (type == VirtualNode.class) {
      return new VirtualNode(of(Position.class), of(Position.class), positions(1), positions(0));
    }
    RecordComponent[] fields = type.getRecordComponents();
    try {
      return type.getDeclaredConstructor(
              Stream.of(fields).map(RecordComponent::getType).toArray(Class<?>[]::new))
          .newInstance(Stream.of(fields).map(field -> make(field.getAnnotatedType())).toArray());
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException("cannot make a " + type, e);
    }
  }

  private Key decisionKey() {
    return new Key(of(Point.class), Key.DECISIONS, of(Bytes.class), of(Bytes.class));
  }

  private Operation operation() {
    Key key = Key.plain(of(Bytes.class));
    String table = of(String.class);
    Expectation expected = of(Expectation.class);
    Item item = new Item(Map.of("a", of(Attribute.class)));
    Returning returning = of(Returning.class);
    return pick(
        new Operation[] {
          new Operation.WriteKey(key, of(Command.Update.class).value(), of(Condition.class)),
          new Operation.EditKey(key, of(Edit.class), of(Condition.class)),
          new Operation.ReadKey(key, of(Condition.class), random.nextBoolean()),
          new Operation.ReadItem(
              table, of(ItemKey.class), expected, random.nextBoolean(), random.nextBoolean()),
          new Operation.WriteItem(
              new TableRequest.PutItem(table, item, expected, random.nextBoolean(), returning)),
          new Operation.WriteItem(
              new TableRequest.DeleteItem(table, of(ItemKey.class), expected, returning)),
          new Operation.WriteItem(
              new TableRequest.UpdateItem(
                  table, of(ItemKey.class), of(ItemUpdate.class), expected, returning))
        });
  }

  private List<Position> positions(int least) {
    return list(least, () -> of(Position.class));
  }

  private <T> List<T> list(int least, Supplier<T> item) {
    return Stream.generate(item).limit(random.nextInt(least, 4)).toList();
  }

  private <T> T pick(T[] choices) {
    return choices[random.nextInt(choices.length)];
  }
}
