package chord.adapter.loop;

import static chord.adapter.loop.Yields.MOST_SLOW;
import static chord.adapter.loop.Yields.PAUSE_NANOS;
import static chord.adapter.loop.Yields.SLOW_NANOS;
import static chord.adapter.loop.Yields.SLOW_WEIGHT;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class YieldsTest {
  private static final long QUICK_NANOS = 10_000;

  private long now;
  private long eachTakes;
  private final Yields yields = new Yields(() -> now, () -> now += eachTakes);

  @Test
  void slowYieldsNowAndThenStartNoPause() {
    for (int burst = 0; burst < 10; burst++) {
      assertThat(tryYields(MOST_SLOW - 1, SLOW_NANOS)).isEqualTo(MOST_SLOW - 1);
      tryYields(MOST_SLOW * SLOW_WEIGHT, QUICK_NANOS);
    }
    assertThat(yields.arePaused()).isFalse();
  }

  @Test
  void threadBesideOneThatKeepsTheCoreYieldsOnlyOnceAfterEachPause() {
    assertThat(tryYields(100, SLOW_NANOS)).isEqualTo(MOST_SLOW);

    now += PAUSE_NANOS;

    assertThat(tryYields(100, SLOW_NANOS)).isOne();
  }

  @Test
  void yieldsGoOnAfterAPauseIfTheyAreQuickAgain() {
    tryYields(100, SLOW_NANOS);

    now += PAUSE_NANOS;

    assertThat(tryYields(100, QUICK_NANOS)).isEqualTo(100);
  }

  /** Returns how many were made. */
  private long tryYields(int times, long nanos) {
    long began = now;
    eachTakes = nanos;
    for (int i = 0; i < times; i++) {
      yields.yieldUnlessPaused();
    }
    return (now - began) / nanos;
  }
}
