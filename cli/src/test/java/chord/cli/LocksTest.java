package chord.cli;

import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import chord.client.ChordClient;
import chord.client.Election;
import chord.client.Lease;
import chord.client.LockHolder;
import chord.client.Outcome;
import chord.client.WatchHandle;
import chord.proto.v1.TouchRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The Java client's locks and elections, on a real node. */
class LocksTest extends TableFixture {
  private static final Duration LONG = Duration.ofMinutes(10);
  private static final Duration SHORT = Duration.ofSeconds(1);

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ChordClient chord = ChordClient.connect(node.address().toString());
  private final String holderKey = "chord-lock/holder/" + name;

  @AfterEach
  void stop() {
    threads.shutdownNow();
    chord.close();
  }

  @Test
  void lockHasOneHolderWhoseTokenFencesTheOneBefore() throws Exception {
    chord.put(name, "a plain key of the same name").orThrow();
    Lease first = chord.locks().labelled("ada lovelace").acquire(name, LONG).orThrow();

    assertThat(tryFor(ZERO)).isInstanceOf(Outcome.Mismatch.class);
    assertThat(tryFor(Duration.ofMillis(50))).isInstanceOf(Outcome.Mismatch.class);
    assertThat(chord.locks().holder(name).orThrow())
        .isEqualTo(new LockHolder("ada lovelace", first.token()));
    chord.transact(first.guard().put(name + "-out", "1")).orThrow();

    first.close();
    Lease second = acquire();
    assertThat(second.token()).isGreaterThan(first.token());
    assertThat(first.isHeld()).isFalse();
    assertThat(first.lost()).isNotDone();
    assertThat(chord.transact(first.guard().delete(name))).isInstanceOf(Outcome.Mismatch.class);
    assertThat(chord("get", name).out()).isEqualTo("a plain key of the same name");
  }

  @Test
  void waitersGetTheirTurnsInOrderAlthoughSomeGiveUpAndTheHolderComesBack() throws Exception {
    Lease held = acquire();
    List<Integer> turns = new CopyOnWriteArrayList<>();
    List<Future<?>> waiters = new ArrayList<>();
    for (int i = 1; i <= 8; i++) {
      int ticket = i;
      Callable<?> turn =
          () -> {
            try (Lease lease = acquire()) {
              return turns.add(ticket);
            }
          };
      waiters.add(threads.submit(turn));
      awaitPlace(ticket, true);
    }
    for (int ticket : List.of(1, 4, 5)) {
      waiters.get(ticket - 1).cancel(true);
      awaitPlace(ticket, false);
    }

    held.close();
    acquire().close();

    assertThat(turns).containsExactly(2, 3, 6, 7, 8);
  }

  @Test
  void deadWaiterAndDeadHolderAreWaitedOut() throws Exception {
    chord.put(holderKey, "dead holder", Duration.ofMillis(300)).orThrow();
    chord.increment("chord-lock/tickets/" + name, 1, LONG).orThrow();
    chord.put("chord-lock/1/" + name, "dead waiter", Duration.ofMillis(200)).orThrow();

    assertThat(acquire().isHeld()).isTrue();
  }

  @Test
  void putAndDeleteOfUnknownOutcomeAreSettled() throws Exception {
    try (LossyProxy proxy = new LossyProxy(node.address());
        ChordClient client = ChordClient.connect(proxy.address())) {
      proxy.answersToLose.set(1);
      Lease lease = client.locks().tryAcquire(name, LONG, ZERO).orThrow();
      assertThat(chord.locks().holder(name).orThrow().token()).isEqualTo(lease.token());

      proxy.answersToLose.set(1);
      Future<Lease> next = threads.submit(this::acquire);
      assertThat(lease.release()).isInstanceOf(Outcome.Ok.class);
      assertThat(next.get().token()).isEqualTo(chord.locks().holder(name).orThrow().token());
    }
  }

  @Test
  void acquisitionThatStaysInDoubtLeavesTheLockFree() throws Exception {
    try (LossyProxy proxy = new LossyProxy(node.address());
        ChordClient client = ChordClient.connect(proxy.address())) {
      proxy.answersToLose.set(Integer.MAX_VALUE);

      assertThat(client.locks().tryAcquire(name, LONG, ZERO)).isInstanceOf(Outcome.Unknown.class);
      await().until(() -> chord.locks().holder(name) instanceof Outcome.NotFound);
    }
  }

  @Test
  void putThatMayHaveTakenTheLockIsSettledBeforeItsSenderQueues() throws Exception {
    try (LossyProxy proxy = new LossyProxy(node.address());
        ChordClient client = ChordClient.connect(proxy.address())) {
      proxy.answersToLose.set(3);
      assertThat(client.locks().acquire(name, LONG).orThrow().isHeld()).isTrue();
      assertThat(chord.get("chord-lock/tickets/" + name)).isInstanceOf(Outcome.NotFound.class);
    }
  }

  @Test
  void freeLockIsTakenThoughItsQueueCannotBeJoined() throws Exception {
    chord.increment("chord-lock/tickets/" + name, 1, LONG).orThrow();
    try (LossyProxy proxy = new LossyProxy(node.address());
        ChordClient client = ChordClient.connect(proxy.address())) {
      proxy.refusesIncrements = true;
      Future<Outcome<Lease>> waiter = threads.submit(() -> client.locks().acquire(name, LONG));
      await().until(waiter::isDone);
      assertThat(waiter.get().orThrow().isHeld()).isTrue();
    }
  }

  @Test
  void renewalGoesPastATouchThatHangsAndThatTouchCannotShortenTheLease() throws Exception {
    try (LossyProxy proxy = new LossyProxy(node.address());
        ChordClient client = ChordClient.connect(proxy.address())) {
      proxy.touchesToHold.set(1);
      Lease lease = client.locks().acquire(name, Duration.ofSeconds(3)).orThrow();
      long first = deadline();

      await().until(() -> !proxy.heldTouches.isEmpty() && deadline() > first);
      long renewed = deadline();
      // As if a node had turned its ttl into a deadline long ago.
      TouchRequest late = proxy.heldTouches.get(0).toBuilder().setTtlMillis(1).build();

      assertThat(chord.touch(late).orThrow().getExpiresAtMillis()).isGreaterThanOrEqualTo(renewed);
      assertThat(lease.isHeld()).isTrue();
    }
  }

  @Test
  void holderThatCannotRenewGivesUpBeforeAnotherGetsTheLock() throws Exception {
    try (LossyProxy proxy = new LossyProxy(node.address());
        ChordClient client = ChordClient.connect(proxy.address())) {
      Lease cutOff = client.locks().acquire(name, SHORT).orThrow();
      proxy.touchesToHold.set(Integer.MAX_VALUE);

      Lease next = acquire();

      assertThat(cutOff.isHeld()).isFalse();
      assertThat(cutOff.remaining()).isZero();
      assertThat(cutOff.lost().get()).contains("not renewed in time");
      cutOff.close();
      assertThat(chord.locks().holder(name).orThrow().token()).isEqualTo(next.token());
    }
  }

  @Test
  void holderLearnsThatItsKeyWasDeleted() throws Exception {
    Lease lease = chord.locks().acquire(name, Duration.ofSeconds(2)).orThrow();
    chord.delete(holderKey).orThrow();

    assertThat(lease.lost().get()).contains("deleted");
    assertThat(lease.remaining()).isZero();
  }

  @Test
  void closingTheClientEndsItsLeasesAndItsWaits() throws Exception {
    Lease lease = acquire();
    Future<Outcome<Lease>> waiter = threads.submit(() -> chord.locks().acquire(name, LONG));
    awaitPlace(1, true);

    chord.close();

    assertThat(lease.lost().get()).contains("closed");
    assertThat(waiter.get()).isInstanceOf(Outcome.Unavailable.class);
    assertThat(lease.release()).isInstanceOf(Outcome.Unavailable.class);
  }

  @Test
  void interruptedThreadTakesNoLock() {
    Thread.currentThread().interrupt();

    assertThatThrownBy(this::acquire).isInstanceOf(InterruptedException.class);
    assertThat(chord.locks().holder(name)).isInstanceOf(Outcome.NotFound.class);
  }

  @Test
  void badInputAndAPermanentKeyInTheWayAreRefused() throws Exception {
    assertInvalid(chord.locks().acquire("", LONG), "1 to 512 bytes");
    assertInvalid(chord.locks().acquire(name, Duration.ofMillis(99)), "100 ms");
    assertInvalid(chord.locks().labelled("x".repeat(1025)).acquire(name, LONG), "label");
    chord.put(holderKey, "mine".repeat(1000)).orThrow();
    assertInvalid(chord.locks().acquire(name, LONG), "not written by a lock");
  }

  @Test
  void backupsLeaveLocksAlone() throws IOException, InterruptedException {
    Lease lease = acquire();
    chord.put("chord-lock/note", "kept").orThrow();

    assertThat(chord("export").out()).contains("chord-lock/note").doesNotContain(holderKey);
    String listed = chord("export", "--prefix", holderKey).out();
    pipe(listed, "import").failsWith(2, "belongs to a lock");
    assertThat(chord.locks().holder(name).orThrow().token()).isEqualTo(lease.token());
  }

  @Test
  void observerSeesEachLeaderOfAnElection() throws Exception {
    Election ada = chord.locks().election(name, LONG);
    Election bob = chord.locks().election(name, LONG);
    BlockingQueue<Optional<String>> seen = new LinkedBlockingQueue<>();
    try (WatchHandle observing = ada.observe(leader -> seen.add(leader.map(LockHolder::label)))) {
      assertThat(seen.take()).isEmpty();
      ada.campaign("ada").orThrow();
      assertThat(seen.take()).contains("ada");

      Future<Outcome<Lease>> second = threads.submit(() -> bob.campaign("bob"));
      awaitPlace(1, true);
      bob.resign();
      assertThat(bob.leader().orThrow().label()).isEqualTo("ada");
      ada.resign();

      assertThat(second.get().orThrow().token()).isEqualTo(ada.leader().orThrow().token());
      await().until(() -> seen.contains(Optional.of("bob")));
    }
  }

  private Lease acquire() throws InterruptedException {
    return chord.locks().acquire(name, LONG).orThrow();
  }

  private Outcome<Lease> tryFor(Duration wait) throws InterruptedException {
    return chord.locks().tryAcquire(name, LONG, wait);
  }

  private long deadline() {
    return chord.get(holderKey).orThrow().getExpiresAtMillis();
  }

  private void awaitPlace(int ticket, boolean taken) {
    await()
        .pollInterval(Duration.ofMillis(5))
        .until(() -> chord.get("chord-lock/" + ticket + "/" + name) instanceof Outcome.Ok == taken);
  }

  private static void assertInvalid(Outcome<Lease> outcome, String words) {
    assertThat(outcome)
        .isInstanceOfSatisfying(
            Outcome.Invalid.class, invalid -> assertThat(invalid.reason()).contains(words));
  }
}
