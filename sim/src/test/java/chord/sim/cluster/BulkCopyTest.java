package chord.sim.cluster;

import static chord.sim.cluster.TestRing.key;
import static chord.sim.cluster.TestRing.put;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Bytes;
import chord.core.port.Event;
import chord.core.port.Message;
import chord.core.replication.Command.Update;
import chord.core.replication.CommandOutcome.Unknown;
import chord.core.replication.CommandOutcome.Written;
import chord.core.replication.Condition;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.Digest;
import chord.core.replication.ReplicaMessage.Install;
import chord.core.replication.ReplicaMessage.Read;
import chord.core.replication.ReplicaMessage.RollCall;
import chord.core.replication.ReplicaMessage.Select;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Term;
import chord.core.replication.Value;
import chord.core.replication.leader.Leader;
import chord.core.rpc.RpcMessage;
import chord.sim.world.Host;
import chord.sim.world.Network;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rule 11: what a move copies in bulk, and what it must not. */
class BulkCopyTest {
  private static final int KEYS = 200;

  private final TestRing ring = TestRing.of(1, 3);
  private final List<Message> sent = new ArrayList<>();

  @Test
  void moveSendsPagesAndReadsNoSingleKey() {
    ring.fill(KEYS);
    Machine newcomer = join();

    assertThat(sent.stream().filter(m -> m instanceof Read read && read.key().space() == Key.PLAIN))
        .isEmpty();
    assertThat(sent.stream().filter(Write.class::isInstance).count())
        .isLessThan(newcomer.records().size() / 4);
    ring.assertFilled(KEYS);
  }

  @Test
  void newcomerGetsTheKeysThatItsSourceLacks() {
    for (int i = 0; i < KEYS; i++) {
      String lagging = ring.machine(i % 3).address();
      loseWritesUnnoticed(to -> to.equals(lagging));
      ring.run(put("key" + i, "value" + i));
    }
    loseWritesUnnoticed(to -> false);
    Machine newcomer = join();

    List<Key> due =
        IntStream.range(0, KEYS)
            .mapToObj(i -> key("key" + i))
            .filter(key -> groupOf(key).members().stream().anyMatch(newcomer::is))
            .toList();
    assertThat(due).isNotEmpty();
    assertThat(newcomer.records()).map(KeyRecord::key).containsAll(due);
  }

  @Test
  void halfWrittenRecordIsNeverCopiedUnderItsOwnStamp() {
    Set<List<Object>> halfWritten = new HashSet<>();
    for (int i = 0; i < 30; i++) {
      String holder = ring.machine(i % 3).address();
      loseWritesUnnoticed(to -> !to.equals(holder));
      Written written = (Written) ring.run(put("key" + i, "value" + i));
      halfWritten.add(List.of(key("key" + i), written.version()));
    }
    loseWritesUnnoticed(to -> false);
    Machine newcomer = join();

    assertThat(newcomer.records())
        .isNotEmpty()
        .noneMatch(record -> halfWritten.contains(List.of(record.key(), record.stamp())));
  }

  @Test
  void recordThatOnlyTheNewcomerHasIsRestampedBeforeTheMoveEnds() {
    ring.world
        .network()
        .setRewriter((from, to, envelope) -> fetchesPage(envelope.message()) ? null : envelope);
    ring.grow(1);
    ring.await(() -> keyInMove() != null);
    String name = keyInMove();
    String newcomer = ring.machine(3).address();
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                fetchesPage(envelope.message())
                        || (envelope.message() instanceof Write && !to.equals(newcomer))
                    ? null
                    : envelope);
    assertThat(ring.run(put(name, "half"))).isInstanceOf(Unknown.class);
    ring.world.runFor(ring.settings.roundTimeout());

    loseWritesUnnoticed(to -> false);
    ring.await(() -> !groupOf(key(name)).isJoint());

    assertThat(groupOf(key(name)).members()).anyMatch(ring.machine(3)::is);
    assertThat(ring.cluster.count(Event.RESTAMP)).isPositive();
  }

  @Test
  void joinerComparesTheRangesThatItHasTakenOverOnlyAsItMovesThem() {
    ring.fill(KEYS);
    ring.world.runFor(Duration.ofSeconds(2));
    Machine newcomer = join();

    List<Term> movedUnder =
        sent(Install.class).map(Install::group).filter(Group::isJoint).map(Group::term).toList();
    assertThat(sent(Digest.class).map(Digest::term)).isNotEmpty().isSubsetOf(movedUnder);
    assertThat(newcomer.node().report().led()).isNotEmpty().noneMatch(Leader.Led::lagging);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void memberThatLagsInAJoinersRangeIsRepairedThoughNoQuorumNeedsIt(int lagging) {
    String address = ring.machine(lagging).address();
    loseWritesUnnoticed(to -> to.equals(address));
    ring.fill(KEYS);
    loseWritesUnnoticed(to -> false);
    Machine newcomer = join();

    List<String> taken = keysOwnedBy(newcomer);
    assertThat(taken).isNotEmpty().allSatisfy(name -> assertThat(ring.holders(name)).hasSize(3));
  }

  @Test
  void joinerStillLearnsOfTheDeadlinesInTheRangesThatItMoves() {
    long deadline = ring.machine(0).node().clock().latest().orElseThrow() + 60_000;
    Value expiring = new Value(Bytes.utf8("v"), 0, 0, deadline);
    for (int i = 0; i < KEYS; i++) {
      ring.run(new Update(key("key" + i), expiring, Condition.ALWAYS));
    }
    Machine newcomer = join();
    List<String> taken = keysOwnedBy(newcomer);
    assertThat(taken).isNotEmpty().allSatisfy(name -> assertThat(ring.holders(name)).hasSize(3));

    ring.world.runFor(Duration.ofMinutes(2));
    assertThat(taken).allSatisfy(name -> assertThat(ring.holders(name)).isEmpty());
  }

  @Test
  void moveThatStartsAgainKeepsTheMarkOfAWriteThatIsStillOnItsWay() {
    ring.fill(KEYS);
    Network network = ring.world.network();
    network.setRewriter((from, to, envelope) -> fetchesPage(envelope.message()) ? null : envelope);
    ring.grow(1);
    Machine leader = ring.machine(3);
    Predicate<String> moving = name -> groupOf(key(name)).isJoint();
    ring.await(() -> keysOwnedBy(leader).stream().anyMatch(moving));
    String name = keysOwnedBy(leader).stream().filter(moving).findFirst().orElseThrow();
    ring.world.runFor(Duration.ofMillis(100));

    List<Runnable> rollCalls = new ArrayList<>();
    List<Runnable> writes = new ArrayList<>();
    network.setRewriter(
        (from, to, envelope) -> {
          if (envelope.message() instanceof Write write && to.equals(leader.address())) {
            return envelope.carrying(Write.of(Term.FIRST, write.entries().get(0).record()));
          }
          Message message = envelope.message();
          if (from.equals(leader.address())
              && (message instanceof Write || message instanceof RollCall)) {
            (message instanceof Write ? writes : rollCalls)
                .add(() -> leader.host().send(to, envelope));
            return null;
          }
          return fetchesPage(message) ? null : envelope;
        });
    leader.crash(Host.Crash.PROCESS);
    ring.restart(leader);
    ring.await(() -> !rollCalls.isEmpty());
    ring.world.runFor(Duration.ofMillis(100));
    List<Object> outcomes = new ArrayList<>();
    leader.call(node -> node.execute(put(name, "new"), TestRing.TIMEOUT, outcomes::add));
    ring.world.runFor(Duration.ofMillis(200));

    network.setRewriter((from, to, envelope) -> envelope);
    rollCalls.forEach(Runnable::run);
    ring.world.runFor(Duration.ofMillis(200));
    writes.forEach(Runnable::run);
    ring.await(() -> !moving.test(name));
    ring.world.runFor(Duration.ofMillis(100));

    assertThat(outcomes).singleElement().isInstanceOf(Written.class);
    assertThat(ring.get(name)).isEqualTo("new");
  }

  private List<String> keysOwnedBy(Machine machine) {
    return IntStream.range(0, KEYS)
        .mapToObj(i -> "key" + i)
        .filter(name -> machine.owns(key(name).point()))
        .toList();
  }

  private <M> Stream<M> sent(Class<M> kind) {
    return sent.stream().filter(kind::isInstance).map(kind::cast);
  }

  private static boolean fetchesPage(Message message) {
    return message instanceof Select select && select.withValues();
  }

  private String keyInMove() {
    return IntStream.range(0, 20)
        .mapToObj(i -> "key" + i)
        .filter(name -> groupOf(key(name)).isJoint())
        .findFirst()
        .orElse(null);
  }

  private Group groupOf(Key key) {
    return ring.cluster.newestGroups().get(key.point());
  }

  private Machine join() {
    ring.world.network().addObserver((from, to, envelope) -> sent.add(envelope.message()));
    long moves = ring.cluster.count(Event.MOVE);
    ring.grow(1);
    ring.await(() -> ring.cluster.count(Event.MOVE) > moves);
    while (!ring.survey().isHealthy()) {
      ring.world.runFor(ring.settings.probeTimeout());
    }
    return ring.machine(3);
  }

  /** A ping is acked as a write is. So the replicas differ, and no repair comes before the move. */
  private void loseWritesUnnoticed(Predicate<String> lost) {
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                envelope.message() instanceof Write && lost.test(to)
                    ? envelope.carrying(new RpcMessage.Ping())
                    : envelope);
  }
}
