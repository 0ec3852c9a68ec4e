package chord.sim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.port.Request;
import chord.core.replication.Ballot;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.NodeStatus;
import chord.core.replication.ReplicaMessage.Clear;
import chord.core.replication.ReplicaMessage.Held;
import chord.core.replication.ReplicaMessage.Install;
import chord.core.replication.ReplicaMessage.Peek;
import chord.core.replication.ReplicaMessage.Prepare;
import chord.core.replication.ReplicaMessage.Promised;
import chord.core.replication.ReplicaMessage.Read;
import chord.core.replication.ReplicaMessage.Refused;
import chord.core.replication.ReplicaMessage.Release;
import chord.core.replication.ReplicaMessage.Remove;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Stamp;
import chord.core.replication.Term;
import chord.core.replication.Value;
import chord.core.replication.replica.AcceptorStates;
import chord.core.replication.replica.Replica;
import chord.core.rpc.RingConfig;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage.Ack;
import chord.sim.world.Disk;
import chord.sim.world.Host;
import chord.sim.world.Latency;
import chord.sim.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rules 1 to 4, as transcripts of what one replica answers. */
class ReplicaRulesTest {
  private static final Peer SELF = new Peer(new NodeId(1), "replica", 1);
  private static final Peer OTHER = new Peer(new NodeId(2), "other", 1);
  private static final Key KEY = TestRing.key("k");
  private static final Range LOW = new Range(Point.ZERO, KEY.point().previous());

  private final World world = new World(1, Latency.constant(Duration.ofMillis(1)));
  private final Disk disk = new Disk(world, Duration.ofMillis(5));
  private NodeStatus status = NodeStatus.ACTIVE;
  private Host host;
  private Rpc rpc;

  @BeforeEach
  void start() {
    host = world.start(SELF.address());
    Settings settings = Settings.builder().build();
    Ports ports = host.ports(disk.open(host), (event, subject) -> {});
    rpc = new Rpc(SELF, settings, ports);
    rpc.belongTo(new RingConfig(new UUID(1, 1), 3, 0));
    rpc.startServing();
    var unused =
        new Replica(
            rpc,
            ports.store(),
            ports.scheduler(),
            settings,
            disk.inspect(AcceptorStates::load),
            () -> status);
  }

  @Test
  void promiseShutsOutLowerNumbersAndOtherTokensEvenAfterACrash() {
    assertThat(ask(new Prepare(Range.ALL, new Ballot(5, 1)))).isInstanceOf(Promised.class);
    crashAndRestart();

    assertThat(ask(new Prepare(LOW, new Ballot(4, 1)))).isInstanceOf(Refused.class);
    assertThat(ask(new Prepare(LOW, new Ballot(5, 2)))).isInstanceOf(Refused.class);
    assertThat(ask(new Install(LOW, group(4, 1, SELF)))).isInstanceOf(Refused.class);
    assertThat(ask(new Prepare(LOW, new Ballot(5, 1)))).isInstanceOf(Promised.class);
  }

  @Test
  void messageAboutARangeAppliesToAllOfItOrNone() {
    ask(new Prepare(LOW, new Ballot(5, 1)));

    assertThat(ask(new Prepare(Range.ALL, new Ballot(4, 1)))).isInstanceOf(Refused.class);
    assertThat(disk.inspect(AcceptorStates::load).within(Range.ALL))
        .extracting(Run::range)
        .containsExactly(LOW);
  }

  @Test
  void writesAreServedOnlyAtTheInstalledTermAndTheHigherStampStays() {
    Group group = group(1, 2, SELF);
    ask(new Install(Range.ALL, group));

    assertThat(ask(Write.of(group(1, 1, SELF).term(), record(9)))).isInstanceOf(Refused.class);
    assertThat(ask(Write.of(group(1, 3, SELF).term(), record(9)))).isInstanceOf(Refused.class);
    assertThat(ask(Write.of(group.term(), record(7)))).isEqualTo(new Ack());
    assertThat(ask(Write.of(group.term(), record(6)))).isEqualTo(new Ack());
    assertThat(ask(new Remove(group.term(), List.of(KeyRecord.of(KEY, new Stamp(6), null)))))
        .isEqualTo(new Ack());
    crashAndRestart();
    assertThat(ask(new Read(group.term(), KEY, 100))).isEqualTo(new Held(record(7), 0));

    ask(new Prepare(Range.ALL, new Ballot(2, 0)));
    assertThat(ask(new Read(group.term(), KEY, 100))).isInstanceOf(Refused.class);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20_000})
  void pageOfAMoveReplacesNoNewerRecord(int valueBytes) {
    Term term = group(1, 2, SELF).term();
    ask(new Install(Range.ALL, group(1, 2, SELF)));
    List<Key> keys = LongStream.range(0, 20).mapToObj(i -> TestRing.key("k" + i)).sorted().toList();
    List<Key> ends = List.of(keys.get(0), keys.get(19));
    Value value = Value.of(Bytes.wrap(new byte[valueBytes]));
    ends.forEach(key -> ask(Write.of(term, KeyRecord.of(key, new Stamp(9), value))));

    ask(
        new Write(
            keys.stream()
                .map(key -> new Write.Entry(term, KeyRecord.of(key, new Stamp(5), value)))
                .toList()));

    for (Key key : keys) {
      assertThat(((Held) ask(new Read(term, key, 0))).record().stamp())
          .isEqualTo(new Stamp(ends.contains(key) ? 9 : 5));
    }
  }

  @Test
  void lateWriteLosesToARecordOfTheSameBallotFromBeforeARestart() {
    Group group = group(1, 2, SELF);
    ask(new Install(Range.ALL, group));
    ask(Write.of(group.term(), record(1L << 32 | 9)));
    crashAndRestart();
    Group later = group(1, 10, SELF);
    ask(new Install(Range.ALL, later));

    ask(Write.of(later.term(), record(1L << 32 | 8)));

    assertThat(ask(new Peek(KEY, 100))).isEqualTo(new Held(record(1L << 32 | 9), 0));
  }

  @Test
  void highestStampStaysWhateverTheOrderWithinAndBetweenWrites() {
    Group group = group(1, 2, SELF);
    ask(new Install(Range.ALL, group));
    long first = 1L << 32;

    ask(
        new Write(
            LongStream.of(5, 7, 6)
                .mapToObj(n -> new Write.Entry(group.term(), record(first + n)))
                .toList()));
    assertThat(ask(new Peek(KEY, 100))).isEqualTo(new Held(record(first + 7), 0));

    ask(new Install(Range.ALL, group(1, 8, SELF)));
    ask(Write.of(group(1, 8, SELF).term(), record(first + 4)));
    assertThat(ask(new Peek(KEY, 100))).isEqualTo(new Held(record(first + 7), 0));

    ask(new Install(Range.ALL, group(2, 1, SELF)));
    ask(Write.of(group(2, 1, SELF).term(), record(first + 3)));
    assertThat(ask(new Peek(KEY, 100))).isEqualTo(new Held(record(first + 7), 0));
  }

  @Test
  void writeWithOneEntryAtAnotherTermStoresNone() {
    Group group = group(1, 2, SELF);
    ask(new Install(Range.ALL, group));
    Write mixed =
        new Write(
            List.of(
                new Write.Entry(group.term(), record(7)),
                new Write.Entry(group(1, 1, SELF).term(), record(8))));

    assertThat(ask(mixed)).isInstanceOf(Refused.class);
    assertThat(ask(new Peek(KEY, 100))).isEqualTo(new Held(null, 0));
  }

  @Test
  void lateClearDropsNothingButAReleaseDropsRecordsAndKeepsTheAcceptorState() {
    Group group = group(1, 2, SELF);
    ask(new Install(Range.ALL, group));
    ask(Write.of(group.term(), record(7)));

    assertThat(ask(new Clear(Range.ALL, group(1, 1, OTHER)))).isInstanceOf(Refused.class);
    assertThat(ask(new Peek(KEY, 100))).isEqualTo(new Held(record(7), 0));

    assertThat(ask(new Release(Range.ALL, group(1, 3, OTHER)))).isEqualTo(new Ack());
    crashAndRestart();
    assertThat(ask(new Read(group(1, 3, OTHER).term(), KEY, 100))).isEqualTo(new Held(null, 0));
    assertThat(ask(new Install(Range.ALL, group))).isInstanceOf(Refused.class);
  }

  @Test
  void leavingNodeTakesOnNoNewRange() {
    ask(new Clear(Range.ALL, group(1, 1, OTHER)));
    status = NodeStatus.LEAVING;
    Group joint = new Group(group(1, 2, OTHER).term(), List.of(OTHER), List.of(SELF));

    assertThat(ask(new Install(Range.ALL, joint))).isInstanceOf(Refused.class);
    assertThat(ask(new Clear(Range.ALL, group(1, 3, OTHER)))).isInstanceOf(Refused.class);
  }

  private void crashAndRestart() {
    host.crash(Host.Crash.PROCESS);
    start();
  }

  private Message ask(Request<?> request) {
    List<Message> replies = new ArrayList<>();
    rpc.call(SELF, request, replies::add, replies::add);
    world.runUntil(() -> !replies.isEmpty(), Duration.ofSeconds(5));
    return replies.get(0);
  }

  private static Group group(int ballot, long step, Peer member) {
    return new Group(new Term(new Ballot(ballot, 0), step), List.of(member), List.of());
  }

  private static KeyRecord record(long stamp) {
    return new KeyRecord(
        KEY, new Stamp(stamp), new Stamp(stamp), Value.of(Bytes.utf8("v" + stamp)));
  }
}
