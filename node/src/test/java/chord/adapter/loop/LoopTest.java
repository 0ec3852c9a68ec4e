package chord.adapter.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import chord.core.port.Scheduler;
import chord.core.port.SchedulerContract;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LoopTest extends SchedulerContract {
  private final List<Throwable> fatal = new CopyOnWriteArrayList<>();
  private final Loop loop = new Loop("loop-test", fatal::add);

  @AfterEach
  void close() {
    loop.close();
  }

  @Override
  protected Scheduler scheduler() {
    return loop;
  }

  @Override
  protected void runUntil(BooleanSupplier condition) {
    await().pollInterval(Duration.ofMillis(5)).until(condition::getAsBoolean);
  }

  @Test
  void failuresOfTasksAndTimersAreFatal() {
    AssertionError bug = new AssertionError("a bug");
    Runnable failing =
        () -> {
          throw bug;
        };
    loop.execute(failing);
    loop.after(Duration.ofMillis(1), failing);
    runUntil(() -> fatal.size() == 2);
    assertThat(fatal).containsOnly(bug);
  }

  @Test
  void closedLoopDropsTasks() {
    List<String> ran = new CopyOnWriteArrayList<>();
    loop.close();
    loop.execute(() -> ran.add("late"));
    assertThat(ran).isEmpty();
  }
}
