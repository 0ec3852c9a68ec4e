package chord.core.rpc;

import java.util.List;

/** Runs an asynchronous step for all items at once, and waits for all of them to end. */
public final class AllOf {
  /** Must run one of its two callbacks, once. */
  public interface Step<T> {
    void run(T item, Runnable succeeded, Runnable failed);
  }

  private final Runnable failed;
  private Runnable outcome;
  private int running;

  private AllOf(int running, Runnable then, Runnable failed) {
    this.running = running;
    this.outcome = then;
    this.failed = failed;
  }

  /** Runs {@code then} if every step succeeded, and else {@code failed}. With no items, inline. */
  public static <T> void run(List<T> items, Step<T> step, Runnable then, Runnable failed) {
    AllOf all = new AllOf(items.size() + 1, then, failed);
    items.forEach(item -> step.run(item, all::end, all::fail));
    all.end();
  }

  private void fail() {
    outcome = failed;
    end();
  }

  private void end() {
    if (--running == 0) {
      outcome.run();
    }
  }
}
