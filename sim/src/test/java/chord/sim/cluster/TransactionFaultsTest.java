package chord.sim.cluster;

import static chord.sim.cluster.TestRing.allOwnedBy;
import static chord.sim.cluster.TestRing.key;
import static chord.sim.cluster.TestRing.ownedBy;
import static chord.sim.cluster.Transactions.add;
import static chord.sim.cluster.Transactions.forwards;
import static chord.sim.cluster.Transactions.get;
import static chord.sim.cluster.Transactions.put;
import static chord.sim.cluster.Transactions.together;
import static chord.sim.cluster.Transactions.values;
import static chord.sim.cluster.Transactions.withToken;
import static chord.sim.cluster.Transactions.writesADecision;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.port.Envelope;
import chord.core.port.Message;
import chord.core.replication.Attempt;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.NotFound;
import chord.core.replication.CommandOutcome.Written;
import chord.core.replication.Condition;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.OwnerMessage.Forward;
import chord.core.replication.OwnerMessage.NotLeader;
import chord.core.replication.Recipient;
import chord.core.replication.ReplicaMessage.Confirm;
import chord.core.replication.ReplicaMessage.Digest;
import chord.core.replication.ReplicaMessage.Digested;
import chord.core.replication.ReplicaMessage.Held;
import chord.core.replication.ReplicaMessage.Read;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Term;
import chord.core.replication.Ttl;
import chord.core.replication.Value;
import chord.core.table.TableRequest;
import chord.core.table.format.TableKeys;
import chord.core.transaction.Operation;
import chord.core.transaction.Transaction;
import chord.core.transaction.TransactionCommand.LookUp;
import chord.core.transaction.TransactionCommand.Prepare;
import chord.core.transaction.TransactionCommand.Resolve;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.sim.world.Host;
import chord.sim.world.Latency;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Transactions that are cut off at each step. The keys and the decision have three leaders. */
class TransactionFaultsTest {
  private static final Duration A_WHILE = Duration.ofMillis(100);

  private final TestRing ring = TestRing.of(3, 5);
  private final Machine coordinator = ring.machine(1);
  private final Machine leaderOfA = ring.machine(2);
  private final String token = ownedBy(coordinator);
  private final String a = ownedBy(leaderOfA);
  private final String b = ownedBy(ring.machine(3));
  private final Transaction transfer = withToken(token, add(a, -1), add(b, 1));
  private final List<CommandOutcome> outcomes = new ArrayList<>();

  TransactionFaultsTest() {
    ring.run(TestRing.put(a, "10"));
    ring.run(TestRing.put(b, "20"));
  }

  @Test
  void readersTakeTheOldValueWhileTheAttemptIsPending() {
    drop(message -> forwards(Prepare.class, message, b));
    start(transfer);

    assertThat(hasIntent(a)).isTrue();
    assertThat(ring.get(a)).isEqualTo("10");
    assertThat(listed()).containsExactlyInAnyOrder("10", "20");
    assertThat(outcomes).isEmpty();
  }

  @Test
  void readersTakeTheNewValueBeforeItIsResolved() {
    drop(message -> forwards(Resolve.class, message, null));
    start(transfer);

    assertThat(outcomes).singleElement().isInstanceOf(Committed.class);
    assertThat(ring.get(a)).isEqualTo("9");
    assertThat(listed()).containsExactlyInAnyOrder("9", "21");
    assertThat(hasIntent(a)).isTrue();
  }

  @Test
  void coordinatorThatDiesBeforeTheCommitBlocksWritersForUnderThreeSeconds() {
    drop(message -> forwards(Prepare.class, message, b));
    start(transfer);
    long began = ring.world.nanoTime();
    coordinator.crash(Host.Crash.MACHINE);
    drop(message -> false);

    assertThat(values(ring.run(together(add(a, 0), add(b, 0))))).containsExactly("10", "20");
    assertThat(Duration.ofNanos(ring.world.nanoTime() - began)).isLessThan(Duration.ofSeconds(3));
  }

  @Test
  void commitOfACoordinatorThatDiedIsFinishedWithNoClient() {
    drop(message -> forwards(Resolve.class, message, null));
    start(transfer);
    coordinator.crash(Host.Crash.PROCESS);
    drop(message -> false);
    ring.world.runFor(Duration.ofSeconds(5));
    ring.restart(coordinator);
    ring.world.runFor(Duration.ofSeconds(5));

    assertThat(ring.cluster.machines())
        .allSatisfy(m -> assertThat(m.records()).noneMatch(KeyRecord::isUnfinished));
    assertThat(ring.run(transfer)).isEqualTo(outcomes.get(0));
    assertThat(List.of(ring.get(a), ring.get(b))).containsExactly("9", "21");
  }

  @Test
  void intentThatNoReplicaTookHoldsNoWriterUpThoughAGetHasCachedItsKey() {
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                envelope.message() instanceof Write write
                        && write.entries().get(0).stored().hasIntent()
                    ? envelope.carrying(Write.of(Term.FIRST, write.entries().get(0).record()))
                    : envelope);
    start(transfer);
    coordinator.crash(Host.Crash.PROCESS);
    ring.world.runFor(A_WHILE);
    drop(message -> false);
    ring.restart(coordinator);
    ring.world.runFor(A_WHILE);
    assertThat(ring.get(a)).isEqualTo("10");

    assertThat(ring.run(TestRing.put(a, "next"))).isInstanceOf(Written.class);
  }

  @Test
  void blindWriteAtANewLeaderWaitsForAnIntentThatItHasNotSeen() {
    drop(
        message ->
            forwards(Resolve.class, message, null)
                || forwards(LookUp.class, message, null)
                || message instanceof Digest);
    start(withToken(token, put(a, "of the transaction"), put(b, "of the transaction")));
    leaderOfA.crash(Host.Crash.PROCESS);
    ring.restart(leaderOfA);
    ring.world.runFor(Duration.ofMillis(500));
    ring.machine(0)
        .call(node -> node.execute(TestRing.put(a, "blind"), TestRing.TIMEOUT, outcomes::add));
    ring.world.runFor(Duration.ofSeconds(1));

    assertThat(outcomes).hasSize(1);
    drop(message -> false);
    ring.await(() -> outcomes.size() == 2);
    assertThat(outcomes.get(1)).isInstanceOf(Written.class);
    assertThat(ring.get(a)).isEqualTo("blind");
  }

  @Test
  void blindWritesReadNothingOnceTheNewLeaderHasSearchedItsRange() {
    ring.run(together(add(a, 1), add(b, 1)));
    leaderOfA.crash(Host.Crash.PROCESS);
    ring.restart(leaderOfA);
    ring.heal();
    leaderOfA.call(node -> node.execute(TestRing.put(a, "blind"), TestRing.TIMEOUT, outcomes::add));

    assertThat(ring.countSent(Read.class, A_WHILE)).isZero();
    assertThat(outcomes).singleElement().isInstanceOf(Written.class);
  }

  @Test
  void intentThatARepairHearsOfAfterItWasResolvedBlocksNoWrite() {
    // A member misses a write of the key, so that a repair follows.
    Iterator<Boolean> once = List.of(true).iterator();
    drop(message -> message instanceof Write && once.hasNext() && once.next());
    ring.run(TestRing.put(a, "10"));
    List<Runnable> digests = hold(message -> message instanceof Digest);
    ring.await(() -> !digests.isEmpty());
    ring.world.runFor(A_WHILE);
    List<Runnable> resolves = hold(message -> forwards(Resolve.class, message, a));
    start(transfer);
    List<Runnable> replies = hold(message -> message instanceof Digested);
    deliver(digests);
    deliver(resolves);
    assertThat(hasIntent(a)).isFalse();
    drop(message -> false);
    deliver(replies);

    assertThat(ring.run(TestRing.put(a, "later"))).isInstanceOf(Written.class);
  }

  @Test
  void leaderThatStopsPassesOnAReadThroughAnIntent() {
    drop(message -> forwards(Resolve.class, message, null));
    start(transfer);
    List<Runnable> lookUps =
        hold(
            message ->
                forwards(LookUp.class, message, null) || forwards(Resolve.class, message, null));
    ring.machine(0)
        .call(node -> node.execute(new Command.Get(key(a)), TestRing.TIMEOUT, outcomes::add));
    ring.await(() -> !lookUps.isEmpty());

    leaderOfA.stop(() -> {});
    ring.world.runFor(A_WHILE);
    // The decision's leader has changed too, so the lookup would have to be sent again.
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                to.equals(leaderOfA.address())
                        && envelope.message() instanceof CommandOutcome.LookedUp
                    ? envelope.carrying(new NotLeader(null, List.of()))
                    : envelope);
    deliver(lookUps);
    ring.await(() -> outcomes.size() == 2);

    assertThat(outcomes.get(1)).isInstanceOf(CommandOutcome.Found.class);
  }

  @Test
  void intentsWhoseDecisionsCannotBeReadHoldUpNoOthers() {
    drop(
        message ->
            forwards(Resolve.class, message, null)
                || (message instanceof Forward forward
                    && forward.command() instanceof LookUp lookUp
                    && !lookUp.key().name().equals(Bytes.utf8(token))));
    List<String> names = allOwnedBy(leaderOfA).skip(1).limit(1000).toList();
    for (int i = 0; i < names.size(); i += 100) {
      Stream<Operation> puts = names.subList(i, i + 100).stream().map(name -> put(name, ""));
      ring.run(withToken(names.get(i), puts.toArray(Operation[]::new)));
    }
    start(transfer);

    assertThat(ring.world.runUntil(() -> !hasIntent(a), A_WHILE, Duration.ofSeconds(30))).isTrue();
  }

  @Test
  void attemptThatAnotherLeaderHasAbortedIsNotCommittedWhenItsCoordinatorLeadsAgain() {
    // The last answer to a prepare is its own, so that no failure detector gives it up.
    String self = coordinator.address();
    List<Envelope> late = new ArrayList<>();
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) -> {
              boolean held =
                  from.equals(self) && envelope.message() instanceof CommandOutcome.Edited;
              return held && late.add(envelope) ? null : envelope;
            });
    start(withToken(token, add(a, -1), add(token, 1)));
    ring.world.network().partition((from, to) -> from.equals(self) != to.equals(self));
    ring.await(() -> !hasIntent(a));
    ring.world.network().heal();
    ring.world.runFor(Duration.ofSeconds(1));
    ring.await(() -> leads(coordinator, token));
    drop(message -> false);
    coordinator.host().send(self, late.get(0));
    ring.await(() -> !outcomes.isEmpty());

    assertThat(values(outcomes.get(0))).containsExactly("9", "1");
    assertThat(values(ring.run(together(get(a), get(token))))).containsExactly("9", "1");
  }

  @Test
  void repeatAfterAHalfWrittenCommitTakesEffectOnce() {
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                writesADecision(envelope.message()) && !to.equals(coordinator.address())
                    ? null
                    : envelope);
    start(transfer);
    coordinator.crash(Host.Crash.PROCESS);
    drop(message -> false);

    ring.world.runFor(A_WHILE);
    CommandOutcome repeat = ring.run(transfer);
    ring.restart(coordinator);

    assertThat(values(repeat)).containsExactly("9", "21");
    assertThat(ring.run(coordinator, transfer)).isEqualTo(repeat);
    assertThat(List.of(ring.get(a), ring.get(b))).containsExactly("9", "21");
  }

  @Test
  void newTokenIsNotReadButOneThatAnEarlierLeaderDecidedIs() {
    CommandOutcome first = ring.run(transfer);
    coordinator.crash(Host.Crash.PROCESS);
    ring.world.runFor(A_WHILE.multipliedBy(30));

    assertThat(ring.run(transfer)).isEqualTo(first);
    ring.restart(coordinator);
    ring.world.runFor(A_WHILE.multipliedBy(100));
    assertThat(ring.run(transfer)).isEqualTo(first);

    drop(message -> message instanceof Read read && read.key().space() == Key.DECISIONS);
    assertThat(values(ring.run(withToken("new", add(a, -1), add(b, 1)))))
        .containsExactly("8", "22");
  }

  @Test
  void keyGoesToTheOldestTransactionAlthoughItCameLast() {
    List<Envelope> late = new ArrayList<>();
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) -> {
              Message message = envelope.message();
              boolean held =
                  late.isEmpty()
                      && message instanceof Forward forward
                      && forward.command() instanceof Prepare prepare
                      && prepare.command() instanceof Command.Update;
              return (held && late.add(envelope)) || forwards(Prepare.class, message, b)
                  ? null
                  : envelope;
            });
    coordinator.call(
        node -> node.execute(transfer, Duration.ofMillis(600), Recipient.ANY, ended -> {}));
    ring.world.runFor(A_WHILE);
    start(withToken(token + " is older", put(a, "older"), put(a + " and another", "x")));
    start(withToken(token + " is younger", put(a, "younger")));
    ring.cluster.machines().stream()
        .filter(m -> m.is(late.get(0).from()))
        .forEach(m -> m.host().send(leaderOfA.address(), late.get(0)));
    ring.await(() -> outcomes.size() == 2);

    assertThat(ring.get(a)).isEqualTo("younger");
  }

  @Test
  void transactionsOfOneKeyTakeTurnsWithoutTryingTwice() {
    List<Message> sent = new ArrayList<>();
    drop(message -> !sent.add(message));
    for (int i = 0; i < 10; i++) {
      Transaction increment = withToken(token + i, add(a, 1));
      coordinator.call(
          node -> node.execute(increment, Duration.ofSeconds(10), Recipient.ANY, outcomes::add));
    }

    ring.await(() -> outcomes.size() == 10);

    assertThat(outcomes).hasSize(10).allMatch(Committed.class::isInstance);
    assertThat(sent).filteredOn(message -> forwards(Prepare.class, message, a)).hasSize(10);
  }

  @Test
  void transactionWhosePreparesKeepEndingInDoubtPausesBetweenItsAttempts() {
    Set<Attempt> attempts = new HashSet<>();
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) -> {
              if (envelope.message() instanceof Forward forward
                  && forward.command() instanceof Prepare prepare) {
                attempts.add(prepare.claim().attempt());
              }
              return envelope.message() instanceof CommandOutcome.Edited
                  ? envelope.carrying(new CommandOutcome.Unknown("the connection broke"))
                  : envelope;
            });
    start(transfer);
    ring.world.runFor(Duration.ofSeconds(2));
    assertThat(attempts).hasSizeBetween(3, 15);

    drop(message -> false);
    ring.await(() -> !outcomes.isEmpty());
    assertThat(List.of(ring.get(a), ring.get(b))).containsExactly("9", "21");
  }

  @Test
  void resolvesThatWaitForOneKeyShareItsRounds() {
    drop(message -> forwards(Resolve.class, message, a));
    Set<Attempt> committed = new HashSet<>();
    ring.world
        .network()
        .addObserver(
            (from, to, envelope) -> {
              if (envelope.message() instanceof Forward forward
                  && forward.command() instanceof Resolve resolve) {
                committed.add(resolve.attempt());
              }
            });
    start(transfer);
    drop(message -> false);

    List<Attempt> attempts = new ArrayList<>();
    LongStream.range(0, 100).forEach(id -> attempts.add(new Attempt(key(token), id)));
    attempts.addAll(50, committed);
    List<CommandOutcome> answers = new ArrayList<>();
    leaderOfA.call(
        node ->
            attempts.forEach(
                attempt ->
                    node.execute(
                        new Resolve(key(a), attempt, committed.contains(attempt)),
                        Duration.ofSeconds(1),
                        Recipient.ANY,
                        answers::add)));

    assertThat(ring.countSent(Confirm.class, A_WHILE)).isLessThan(10);
    assertThat(answers).filteredOn(Written.class::isInstance).containsExactly(answers.get(50));
    assertThat(answers).filteredOn(NotFound.class::isInstance).hasSize(100);
    assertThat(hasIntent(a)).isFalse();
    assertThat(ring.get(a)).isEqualTo("9");
  }

  @Test
  void deadCoordinatorsWaitingTransactionsDoNotTakeTheKeyInTurn() {
    drop(message -> forwards(Prepare.class, message, b));
    start(transfer);
    allOwnedBy(coordinator).skip(1).limit(10).forEach(other -> start(withToken(other, add(a, 1))));
    coordinator.crash(Host.Crash.PROCESS);
    long began = ring.world.nanoTime();

    assertThat(ring.run(TestRing.put(a, "blind"))).isInstanceOf(Written.class);
    assertThat(Duration.ofNanos(ring.world.nanoTime() - began)).isLessThan(Duration.ofSeconds(1));
  }

  @Test
  void randomTokenIsDecidedByTheLeaderOfTheFirstKeyAndOnlyOnce() {
    Transaction random = withToken("random:1", add(a, -1), add(b, 1));
    List<String> coordinators = new ArrayList<>();
    ring.world
        .network()
        .addObserver(
            (from, to, envelope) -> {
              if (forwards(Prepare.class, envelope.message(), b)) {
                coordinators.add(from);
              }
            });

    assertThat(ring.run(random)).isEqualTo(ring.run(coordinator, random));
    assertThat(coordinators).containsExactly(leaderOfA.address());
  }

  @Test
  void requestThatWaitedInAFrozenNodeUntilItsTokenWasForgottenDoesNotRunAgain() {
    Machine frozen = ring.machine(4);
    frozen.host().pause();
    frozen.call(node -> node.execute(transfer, TestRing.TIMEOUT, Recipient.ANY, outcomes::add));
    ring.world.runFor(Duration.ofSeconds(5));
    ring.run(transfer);
    ring.world.runFor(Duration.ofMinutes(11));
    frozen.host().resume();
    ring.await(() -> !outcomes.isEmpty());

    assertThat(ring.get(a)).isEqualTo("9");
    ring.world.runFor(Duration.ofSeconds(10));
    assertThat(ring.run(frozen, withToken("later", add(a, 1)))).isInstanceOf(Committed.class);
  }

  @Test
  void readThatTakesLongerThanARoundIsNotGivenUp() {
    ring.world.network().setLatency(Latency.constant(Duration.ofMillis(20)));
    drop(
        message ->
            message instanceof Forward forward
                && forward.command() instanceof Prepare prepare
                && prepare.claim().patience().isZero()
                && prepare.key().equals(key(a)));

    start(together(get(a), get("absent")));
    ring.await(() -> !outcomes.isEmpty());

    assertThat(values(outcomes.get(0))).containsExactly("10", null);
  }

  @Test
  void jumpsOfTheMonotonicClockDoNotMakeALeaderForgetAToken() {
    CommandOutcome first = ring.run(transfer);
    for (String other : allOwnedBy(coordinator).skip(1).limit(2).toList()) {
      coordinator.host().jumpClock(Duration.ofHours(1));
      ring.world.runFor(Duration.ofSeconds(6));
      ring.run(withToken(other, add("other", 1)));
    }

    assertThat(ring.run(transfer)).isEqualTo(first);
  }

  @Test
  void indexThatIsBuiltOverAnIntentHoldsItsItem() {
    Chat chat = new Chat(ring);
    drop(
        message -> forwards(Resolve.class, message, null) || forwards(LookUp.class, message, null));
    start(together(new Operation.WriteItem(Chat.say("ann", 1, "lobby"))));
    ring.run(Chat.BY_ROOM);
    ring.world.runFor(Duration.ofSeconds(3));
    drop(message -> false);
    ring.healTables();

    assertThat(chat.room("lobby")).hasSize(1);
  }

  @Test
  void tableThatIsDroppedOverAnIntentLeavesNothing() {
    Chat chat = new Chat(ring);
    drop(
        message -> forwards(Resolve.class, message, null) || forwards(LookUp.class, message, null));
    start(together(new Operation.WriteItem(Chat.say("ann", 1, "lobby")), add(a, 1)));
    ring.run(new TableRequest.DropTable("chat"));
    ring.world.runFor(Duration.ofSeconds(3));
    drop(message -> false);
    ring.healTables();

    assertThat(chat.stored(TableKeys.ITEMS)).isZero();
    assertThat(ring.get(a)).isEqualTo("11");
  }

  @Test
  void deadlineThatPassesUnderAnIntentDoesNotDeleteTheNewValue() {
    Value brief = new Value(Bytes.utf8("old"), 0, 0, Ttl.ofMillis(300));
    ring.run(new Command.Update(key(a), brief, Condition.ALWAYS));
    drop(message -> forwards(Resolve.class, message, null));
    start(withToken(token, put(a, "new"), new Operation.WriteKey(key(b), null, Condition.ALWAYS)));
    ring.world.runFor(Duration.ofMillis(300));

    assertThat(ring.get(a)).isEqualTo("new");
    assertThat(ring.get(b)).isEqualTo(new NotFound());
  }

  @Test
  void transactionOfReadsSeesTouchesInTheirOrder() {
    AtomicInteger readsOfB = new AtomicInteger();
    List<Runnable> second =
        hold(message -> forwards(Command.Get.class, message, b) && readsOfB.incrementAndGet() == 2);
    start(together(get(a), get(b)));
    for (String name : List.of(a, b)) {
      Edit touch = new Edit.Touch(Ttl.ofMillis(60_000), false);
      ring.run(new Command.Modify(key(name), touch, Condition.ALWAYS));
    }
    deliver(second);

    assertThat(((Committed) outcomes.get(0)).results())
        .noneMatch(result -> result.value().expiresAt() == Value.FOREVER);
  }

  /** A leader that is told the smaller of two sizes asks for too little, again and again. */
  @Test
  void largeRecordWithAnIntentHasOneSizeAtAReplicaThatWroteItAndOneThatReadItBack() {
    String large = "x".repeat(20_000);
    Set<Integer> sizes = new HashSet<>();
    ring.world
        .network()
        .addObserver(
            (from, to, envelope) -> {
              if (envelope.message() instanceof Held held
                  && !held.whole()
                  && held.record().key().equals(key(a))
                  && held.record().intent() != null) {
                sizes.add(held.omittedBytes());
              }
            });
    drop(
        message -> forwards(Resolve.class, message, null) || forwards(LookUp.class, message, null));
    start(withToken(token, put(a, large), put(b, large)));
    leaderOfA.crash(Host.Crash.MACHINE);
    ring.restart(leaderOfA);
    ring.await(() -> leads(leaderOfA, a));
    drop(message -> false);

    assertThat(ring.get(a)).isEqualTo(large);
    assertThat(sizes).hasSize(1);
  }

  @Test
  void nodeWhoseClockHasJumpedTakesTokensAgainWithinSeconds() {
    ring.cluster.machines().forEach(machine -> machine.host().jumpClock(Duration.ofHours(1)));
    ring.world.runFor(Duration.ofSeconds(6));

    assertThat(ring.run(transfer)).isInstanceOf(Committed.class);
  }

  private void start(Transaction transaction) {
    coordinator.call(
        node -> node.execute(transaction, Duration.ofMinutes(1), Recipient.ANY, outcomes::add));
    ring.world.runFor(A_WHILE);
  }

  private void drop(Predicate<Message> lost) {
    ring.world
        .network()
        .setRewriter((from, to, envelope) -> lost.test(envelope.message()) ? null : envelope);
  }

  /** Holds these messages back from now on, and lists the ways to send each after all. */
  private List<Runnable> hold(Predicate<Message> late) {
    List<Runnable> held = new ArrayList<>();
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) -> {
              if (!late.test(envelope.message())) {
                return envelope;
              }
              held.add(() -> at(from).host().send(to, envelope));
              return null;
            });
    return held;
  }

  private void deliver(List<Runnable> held) {
    assertThat(held).isNotEmpty();
    held.forEach(Runnable::run);
    ring.world.runFor(A_WHILE);
  }

  private Machine at(String address) {
    return ring.cluster.machines().stream()
        .filter(machine -> machine.address().equals(address))
        .findFirst()
        .orElseThrow();
  }

  private boolean hasIntent(String name) {
    return leaderOfA.records().stream()
        .anyMatch(record -> record.key().equals(key(name)) && record.intent() != null);
  }

  private static boolean leads(Machine machine, String name) {
    return machine.node().report().led().stream()
        .anyMatch(led -> led.range().contains(key(name).point()));
  }

  private List<String> listed() {
    List<String> values = new ArrayList<>();
    for (Key from = Key.firstAt(Point.ZERO); from != null; ) {
      var page = (CommandOutcome.Listing) ring.run(new Command.ListFrom(from, Bytes.EMPTY));
      page.records().forEach(record -> values.add(record.value().bytes().toString()));
      from = page.next();
    }
    return values;
  }
}
