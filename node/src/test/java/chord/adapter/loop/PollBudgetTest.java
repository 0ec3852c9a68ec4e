package chord.adapter.loop;

import static chord.adapter.loop.PollBudget.MOST_POLLS;
import static chord.adapter.loop.PollBudget.NANOS_PER_POLL;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class PollBudgetTest {
  private static final long HOUR = Duration.ofHours(1).toNanos();

  private final PollBudget budget = new PollBudget();

  @Test
  void pollsAreInProportionToTheWork() {
    budget.noteWork(10 * NANOS_PER_POLL);

    assertThat(takeAll()).isEqualTo(10);
  }

  @Test
  void longWorkEarnsOnlySoManyPolls() {
    budget.noteWork(HOUR);

    assertThat(takeAll()).isEqualTo(MOST_POLLS);
  }

  @Test
  void loopThatMostlySleepsNeverPolls() {
    for (int request = 0; request < 100; request++) {
      budget.noteSleep(800_000);
      budget.noteWork(200_000);

      assertThat(takeAll()).isZero();
    }
  }

  @Test
  void loadAfterALongSleepSoonEarnsPollsAgain() {
    budget.noteSleep(HOUR);
    budget.noteWork((MOST_POLLS + 1) * NANOS_PER_POLL);

    assertThat(takeAll()).isOne();
  }

  private int takeAll() {
    int polls = 0;
    while (budget.takePoll()) {
      polls++;
    }
    return polls;
  }
}
