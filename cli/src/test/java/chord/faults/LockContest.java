package chord.faults;

import static org.assertj.core.api.Assertions.assertThat;

import chord.client.ChordClient;
import chord.client.Lease;
import chord.client.Outcome;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Clients that take turns at one lock. No two may hold it at once, and tokens must only grow. */
final class LockContest {
  private static final String NAME = "contested";
  private static final int CONTENDERS = 3;
  private static final Duration TTL = Duration.ofSeconds(3);
  private static final Duration WAIT = Duration.ofSeconds(10);

  private final Progress turns = new Progress();
  private final int[] turnsOfEach = new int[CONTENDERS];
  private Lease latest;
  private int lost;

  List<Workload.Job> jobs() {
    return IntStream.range(0, CONTENDERS)
        .<Workload.Job>mapToObj(who -> (client, random) -> takeTurn(who, client, random))
        .toList();
  }

  /** For when the ring has healed. */
  void check(ChordClient client) throws InterruptedException {
    System.out.printf(
        "turns at the lock: %s, shared %s, %d lost%n", turns, Arrays.toString(turnsOfEach), lost);
    assertThat(turnsOfEach).as("each contender's turns").doesNotContain(0);
    try (Lease last = client.locks().tryAcquire(NAME, TTL, Duration.ofMinutes(1)).orThrow()) {
      enter(0, last);
    }
  }

  /** One turn in twenty is long enough to need a renewal. */
  private void takeTurn(int who, ChordClient client, Random random) throws InterruptedException {
    Outcome<Lease> outcome = client.locks().tryAcquire(NAME, TTL, WAIT);
    assertThat(outcome).isNotInstanceOf(Outcome.Invalid.class);
    if (outcome instanceof Outcome.Ok<Lease> ok) {
      try (Lease lease = ok.value()) {
        enter(who, lease);
        Thread.sleep(random.nextInt(20) == 0 ? TTL.toMillis() / 4 : random.nextInt(20));
        leave(lease);
      }
    }
  }

  /** A lease that is over before its holder gets here says nothing about the order. */
  private synchronized void enter(int who, Lease lease) {
    if (!lease.isHeld()) {
      return;
    }
    if (latest != null) {
      assertThat(latest.isHeld()).as("the last holder still holds the lock").isFalse();
      assertThat(Long.compareUnsigned(lease.token(), latest.token()))
          .as("token %s after %s", lease.token(), latest.token())
          .isPositive();
    }
    latest = lease;
    turnsOfEach[who]++;
    turns.note();
  }

  private synchronized void leave(Lease lease) {
    lost += lease.isHeld() ? 0 : 1;
  }
}
