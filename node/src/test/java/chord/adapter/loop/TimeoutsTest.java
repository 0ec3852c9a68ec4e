package chord.adapter.loop;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.port.Scheduler.Timer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TimeoutsTest {
  private record Queued(long due, int number, Runnable task) {}

  private final Queue<Queued> queue =
      new PriorityQueue<>(Comparator.comparingLong(Queued::due).thenComparingInt(Queued::number));
  private final Timeouts timeouts = new Timeouts(this::enqueue);
  private int enqueued;
  private long now;

  @Test
  void eachTimerRunsOnTimeUnlessItWasCancelled() {
    Random random = new Random(1);
    Map<Integer, Long> expected = new HashMap<>();
    Map<Integer, Long> ran = new HashMap<>();
    List<Timer> timers = new ArrayList<>();
    for (int i = 0; i < 20_000; i++) {
      int number = i;
      long due =
          now + 1 + random.nextInt(i % 5000 < 1000 ? 50 : 5000) + (i % 5000 < 3000 ? 0 : 900);
      expected.put(number, due);
      timers.add(timeouts.at(due, () -> assertThat(ran.put(number, now)).isNull()));
      int victim = Math.max(0, i - random.nextInt(1000));
      timers.get(victim).cancel();
      if (!ran.containsKey(victim)) {
        expected.remove(victim);
      }
      runUntil(now + random.nextInt(3));
    }
    runUntil(Long.MAX_VALUE);

    assertThat(expected).hasSizeGreaterThan(1000);
    assertThat(ran).isEqualTo(expected);
  }

  @Test
  void timersThatAreSoonCancelledHardlyEverReachTheQueue() {
    for (int i = 0; i < 10_000; i++) {
      timeouts.at(++now + 1_000_000, () -> {}).cancel();
    }
    assertThat(enqueued).isLessThan(100);
  }

  private Timer enqueue(long due, Runnable task) {
    Queued queued = new Queued(due, enqueued++, task);
    queue.add(queued);
    return () -> queue.remove(queued);
  }

  private void runUntil(long end) {
    while (!queue.isEmpty() && queue.element().due() <= end) {
      Queued next = queue.remove();
      now = next.due();
      next.task().run();
    }
    now = end;
  }
}
