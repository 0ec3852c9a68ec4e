package chord.adapter.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import chord.core.Settings;
import chord.core.ap.ApOutcome;
import chord.core.id.Bytes;
import chord.core.id.Mark;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Range;
import chord.core.port.Envelope;
import chord.core.port.Message;
import chord.core.replication.Ballot;
import chord.core.replication.Command;
import chord.core.replication.Condition;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.OwnerMessage;
import chord.core.replication.ReadBudget;
import chord.core.replication.ReplicaMessage;
import chord.core.replication.Span;
import chord.core.replication.Term;
import chord.core.ring.state.RingMessage;
import chord.core.rpc.Failure;
import chord.core.table.Change;
import chord.core.table.Expectation;
import chord.core.table.ItemCondition;
import chord.core.table.ItemPath;
import chord.core.table.ItemUpdate;
import chord.core.table.Returning;
import chord.core.table.TableLimits;
import chord.core.table.leader.TableCommand;
import chord.proto.Limits;
import chord.proto.peer.v1.TransportProto;
import chord.proto.peer.v1.TransportProto.Frame;
import com.google.protobuf.InvalidProtocolBufferException;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class EnvelopeCodecTest {
  private static final Peer PEER = new Peer(new NodeId(1), "a:1", 0);
  private static final Sender SENDER = new Sender(null, PEER, 0);

  /** Found on the class path, so a new message, or a new family, is tested without being listed. */
  static List<? extends Class<? extends Message>> kinds() {
    return new ClassFileImporter()
        .importUrl(Message.class.getProtectionDomain().getCodeSource().getLocation()).stream()
            .filter(type -> type.isAssignableTo(Message.class) && !type.isInterface())
            .filter(type -> !type.isEquivalentTo(Failure.class))
            // The node that a request came in through makes these, for its own client.
            .filter(type -> !type.isAssignableTo(ApOutcome.class))
            .map(JavaClass::reflect)
            .map(type -> type.asSubclass(Message.class))
            .toList();
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void everyMessageSurvivesTheWire(Class<? extends Message> kind) throws IOException {
    for (int seed = 0; seed < 100; seed++) {
      Samples samples = new Samples(31L * seed * seed + seed);
      Sender sender = samples.of(Sender.class);
      NodeId to = seed % 5 == 0 ? null : new NodeId(seed - 1);
      Envelope sent =
          new Envelope(
              sender.ring(),
              sender.peer(),
              new Mark(sender.token(), seed),
              3L * seed,
              to,
              -seed,
              seed % 2 == 0,
              samples.of(kind));
      Outbox outbox = new Outbox(new SendBudget(1 << 20));
      outbox.offer(sent);
      Frame frame = Frame.parseFrom(outbox.nextFrame().toByteArray());
      assertThat(new EnvelopeReader().read(frame)).as("seed %d", seed).containsExactly(sent);
    }
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void damagedBytesAreRefusedOrMakeASoundMessage(Class<? extends Message> kind) {
    Random random = new Random(1);
    for (int seed = 0; seed < 200; seed++) {
      byte[] bytes = encode(new Samples(random.nextLong()).of(kind)).toByteArray();
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      Envelope decoded;
      try {
        decoded = EnvelopeCodec.decode(SENDER, TransportProto.Envelope.parseFrom(bytes));
      } catch (InvalidProtocolBufferException | IllegalArgumentException refused) {
        continue;
      }
      assertThat(EnvelopeCodec.decode(SENDER, EnvelopeCodec.encode(decoded))).isEqualTo(decoded);
    }
  }

  static Stream<Class<?>> commands() {
    return Stream.of(Command.class, TableCommand.class)
        .flatMap(family -> Message.kindsOf(family).stream())
        .filter(Class::isRecord);
  }

  @ParameterizedTest
  @MethodSource("commands")
  void everyCommandSurvivesTheWire(Class<? extends Command> kind) {
    for (int seed = 0; seed < 100; seed++) {
      Message sent =
          new OwnerMessage.Forward(new Samples(31L * seed * seed).of(kind), ReadBudget.NO_LIMIT);

      assertThat(EnvelopeCodec.decode(SENDER, encode(sent)).message()).isEqualTo(sent);
    }
  }

  private static List<Message> unsound() {
    Key key = Key.plain(Bytes.EMPTY);
    return List.of(
        Samples.write(Limits.MAX_VALUE_BYTES + 1),
        new ReplicaMessage.Peek(Key.plain(Bytes.wrap(new byte[Limits.MAX_KEY_BYTES + 1])), 0),
        new ReplicaMessage.Install(
            Range.ALL, new Group(Term.FIRST, List.of(PEER, PEER), List.of())),
        new ReplicaMessage.Prepare(Range.ALL, new Ballot(-1, 0)),
        new ReplicaMessage.Digest(
            Term.FIRST, Span.onwards(key, Key.PLAIN, Bytes.EMPTY, 1, Integer.MAX_VALUE)),
        removal(key, List.of(new ItemPath.Element(-1))),
        removal(key, Collections.nCopies(TableLimits.DEPTH + 1, new ItemPath.Element(0))),
        deleteIf(negated(TableLimits.EXPRESSION_DEPTH + 1)),
        new RingMessage.Check(Settings.MAX_POSITIONS),
        new OwnerMessage.NotLeader(new Peer(PEER.id(), "a:1\nforged log line", 0), List.of()));
  }

  private static Message removal(Key key, List<ItemPath.Step> steps) {
    List<Change> changes = List.of(new Change.Remove(new ItemPath("a", steps)));
    return new OwnerMessage.Forward(
        new TableCommand.WriteItem(
            "t", key, null, ItemUpdate.of(changes), Expectation.NONE, false, Returning.NOTHING),
        ReadBudget.NO_LIMIT);
  }

  private static Message deleteIf(ItemCondition condition) {
    Expectation expected = new Expectation(Expectation.Presence.ANY, null, condition);
    return new OwnerMessage.Forward(
        new TableCommand.WriteItem(
            "t", Key.plain(Bytes.EMPTY), null, null, expected, false, Returning.NOTHING),
        0);
  }

  private static ItemCondition negated(int times) {
    return times == 0
        ? new ItemCondition.Exists(ItemPath.of("a"))
        : new ItemCondition.Not(negated(times - 1));
  }

  @Test
  void conditionMayNestDeeperThanAMessage() throws IOException {
    TransportProto.Envelope sent = encode(deleteIf(negated(TableLimits.EXPRESSION_DEPTH)));

    Envelope received =
        EnvelopeCodec.decode(SENDER, TransportProto.Envelope.parseFrom(sent.toByteString()));

    assertThat(encode(received.message())).isEqualTo(sent);
  }

  @Test
  void messagesPastALimitAreRefused() {
    for (Message message : unsound()) {
      assertThatThrownBy(
              () -> EnvelopeCodec.decode(SENDER, encode(message)), "%s", message.getClass())
          .isInstanceOf(IllegalArgumentException.class);
    }
  }

  @Test
  void unknownConditionIsNotTakenForNone() {
    Command update = new Command.Update(Key.plain(Bytes.EMPTY), null, Condition.ALWAYS);
    var envelope = encode(new OwnerMessage.Forward(update, ReadBudget.NO_LIMIT)).toBuilder();
    envelope.getForwardBuilder().getUpdateBuilder().clearCondition();
    assertThatThrownBy(() -> EnvelopeCodec.decode(SENDER, envelope.build()))
        .hasMessage("unknown kind of condition");
  }

  private static TransportProto.Envelope encode(Message message) {
    return EnvelopeCodec.encode(new Envelope(null, PEER, Mark.NONE, 0, null, 1, false, message));
  }
}
