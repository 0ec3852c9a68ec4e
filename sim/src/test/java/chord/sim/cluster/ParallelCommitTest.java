package chord.sim.cluster;

import static chord.sim.cluster.TestRing.key;
import static chord.sim.cluster.TestRing.ownedBy;
import static chord.sim.cluster.Transactions.decisionsIn;
import static chord.sim.cluster.Transactions.forwards;
import static chord.sim.cluster.Transactions.put;
import static chord.sim.cluster.Transactions.withToken;
import static chord.sim.cluster.Transactions.writesADecision;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.port.Envelope;
import chord.core.port.Message;
import chord.core.replication.Attempt;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.LookedUp;
import chord.core.replication.CommandOutcome.NotFound;
import chord.core.replication.CommandOutcome.Prepared;
import chord.core.replication.CommandOutcome.Unknown;
import chord.core.replication.Condition;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Recipient;
import chord.core.replication.ReplicaMessage.Read;
import chord.core.transaction.Operation;
import chord.core.transaction.Transaction;
import chord.core.transaction.TransactionCommand.Inquire;
import chord.core.transaction.TransactionCommand.LookUp;
import chord.core.transaction.TransactionCommand.Prepare;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.core.transaction.TransactionOutcome.Failed;
import chord.sim.world.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Parallel commits that are cut off at each step. The coordinator leads key a, and not b. */
class ParallelCommitTest {
  private static final Duration A_WHILE = Duration.ofMillis(100);
  private static final int REQUEST_LIMIT = 64;

  private final TestRing ring = healthyRing();
  private final Machine coordinator = ring.machine(1);
  private final Machine leaderOfB = ring.machine(2);
  private final String a = ownedBy(coordinator);
  private final String b = ownedBy(leaderOfB);
  private final Transaction both = withToken("random:1", put(a, "new"), put(b, "new"));
  private final List<CommandOutcome> outcomes = new ArrayList<>();
  private final List<Envelope> held = new ArrayList<>();

  /** The first transaction shows the coordinator both seals. */
  ParallelCommitTest() {
    ring.run(withToken("random:0", put(a, "old"), put(b, "old")));
    ring.world.runFor(A_WHILE);
  }

  @Test
  void commitThatWasAcknowledgedButNeverWrittenIsRecovered() {
    Transaction putAndDelete =
        withToken(
            "random:1", put(a, "new"), new Operation.WriteKey(key(b), null, Condition.ALWAYS));
    hold(allButTheFirstWriteOfADecision());
    start(putAndDelete);
    assertThat(outcomes).singleElement().isInstanceOf(Committed.class);
    coordinator.crash(Host.Crash.MACHINE);
    hold(message -> false);

    assertThat(List.of(ring.get(a), ring.get(b))).containsExactly("new", new NotFound());
    assertThat(ring.run(putAndDelete)).isEqualTo(outcomes.get(0));
  }

  @Test
  void attemptThatLacksAnIntentIsAbortedWithNoClient() {
    hold(message -> forwards(Prepare.class, message, b));
    start(both);
    coordinator.crash(Host.Crash.PROCESS);
    hold(message -> false);
    ring.restart(coordinator);
    ring.world.runFor(Duration.ofSeconds(5));

    assertThat(unfinished()).isEmpty();
    assertThat(List.of(ring.get(a), ring.get(b))).containsExactly("old", "old");
  }

  @Test
  void voteThatFollowsAnInquiryIsNotEnoughToAnswer() {
    hold(message -> forwards(Prepare.class, message, b));
    start(both);
    Envelope late = held.get(0);
    assertThat(ring.run(new Inquire(key(b), attempt()))).isEqualTo(new NotFound());

    hold(Transactions::writesADecision);
    coordinator.host().send(leaderOfB.address(), late);
    ring.world.runFor(A_WHILE);

    assertThat(leaderOfB.records()).anyMatch(r -> r.key().equals(key(b)) && r.intent() != null);
    assertThat(outcomes).isEmpty();
  }

  @Test
  void voteOfALeaderThatHasTakenARangeOverIsNotEnoughToAnswer() {
    ring.leave(ring.machine(3));
    ring.leave(ring.machine(3));
    ring.leave(ring.machine(0));
    ring.world.runFor(Duration.ofSeconds(3));
    hold(allButTheFirstWriteOfADecision());
    start(both);

    assertThat(outcomes).isEmpty();
  }

  @Test
  void coordinatorThatIsCutOffDoesNotCallAnAttemptPending() {
    hold(message -> message instanceof Prepared);
    start(both);
    LookUp lookUp = new LookUp(attempt());
    assertThat(ring.run(coordinator, lookUp)).isEqualTo(new LookedUp(Attempt.State.PENDING));

    String self = coordinator.address();
    ring.world.network().partition((from, to) -> from.equals(self) != to.equals(self));

    assertThat(ring.run(coordinator, lookUp)).isNotEqualTo(new LookedUp(Attempt.State.PENDING));
  }

  @Test
  void lostVoteFreesNoKeyWhileTheDecisionIsStaged() {
    Predicate<Message> concludes = allButTheFirstWriteOfADecision();
    hold(message -> concludes.test(message) || (message instanceof Prepared && held.isEmpty()));
    start(both);
    Attempt first = attempt();
    ring.await(() -> !outcomes.isEmpty());
    assertThat(outcomes).singleElement().isInstanceOf(Unknown.class);
    assertThat(attempt()).isEqualTo(first);
    assertThat(unfinished()).contains(key(a), key(b));
    hold(message -> false);

    assertThat(ring.run(both)).isInstanceOf(Committed.class);
    assertThat(List.of(ring.get(a), ring.get(b))).containsExactly("new", "new");
  }

  @Test
  void failedConditionLeavesNothingStaged() {
    Transaction ifAbsent =
        withToken(
            "random:1",
            put(a, "new"),
            new Operation.WriteKey(key(b), null, new Condition.IfAbsent()));
    start(ifAbsent);

    assertThat(outcomes).singleElement().isInstanceOf(Failed.class);
    assertThat(unfinished()).isEmpty();
    assertThat(ring.run(ifAbsent)).isEqualTo(outcomes.get(0));
    assertThat(ring.get(a)).isEqualTo("old");
  }

  /** The sweep takes only a few at a time, so a stream of these would pile up in memory. */
  @Test
  void failedConditionLeavesNothingToSweep() {
    Operation ifAbsent = new Operation.WriteKey(key(b), null, new Condition.IfAbsent());
    start(withToken("random:1", put(a, "new"), ifAbsent));
    assertThat(outcomes).singleElement().isInstanceOf(Failed.class);

    hold(ParallelCommitTest::readsADecision);
    ring.world.runFor(ring.settings.probeTimeout().multipliedBy(2));

    assertThat(held).isEmpty();
  }

  @Test
  void lookupsLeaveRoomForTheInquiriesThatTheyWaitFor() {
    Attempt attempt = attemptBeside(a);
    hold(ParallelCommitTest::readsADecision);
    for (int i = 0; i < REQUEST_LIMIT; i++) {
      leaderOfB.call(node -> node.execute(new LookUp(attempt), TestRing.TIMEOUT, outcomes::add));
    }
    ring.world.runFor(A_WHILE);
    assertThat(outcomes).isEmpty();

    assertThat(ring.run(coordinator, new Inquire(key(a), attempt))).isEqualTo(new NotFound());
  }

  private static Attempt attemptBeside(String name) {
    return new Attempt(new Key(key(name).point(), Key.DECISIONS, Bytes.utf8("x"), Bytes.EMPTY), 1);
  }

  private static Settings.Builder settings() {
    return Settings.builder().positions(4).pageRecords(16).requestLimit(REQUEST_LIMIT);
  }

  private static TestRing healthyRing() {
    TestRing ring = new TestRing(3, 3, settings());
    ring.grow(5);
    ring.heal();
    return ring;
  }

  private void start(Transaction transaction) {
    coordinator.call(
        node -> node.execute(transaction, Duration.ofMinutes(1), Recipient.ANY, outcomes::add));
    ring.world.runFor(A_WHILE);
  }

  private void hold(Predicate<Message> late) {
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                late.test(envelope.message()) && held.add(envelope) ? null : envelope);
  }

  private static Predicate<Message> allButTheFirstWriteOfADecision() {
    Set<Object> versions = new HashSet<>();
    return message -> {
      decisionsIn(message).forEach(record -> versions.add(record.version()));
      return writesADecision(message) && versions.size() > 1;
    };
  }

  private static boolean readsADecision(Message message) {
    return message instanceof Read read && read.key().space() == Key.DECISIONS;
  }

  private Attempt attempt() {
    return coordinator.records().stream()
        .map(KeyRecord::intent)
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow()
        .attempt();
  }

  private List<Key> unfinished() {
    return ring.cluster.machines().stream()
        .flatMap(machine -> machine.records().stream())
        .filter(KeyRecord::isUnfinished)
        .map(KeyRecord::key)
        .toList();
  }
}
