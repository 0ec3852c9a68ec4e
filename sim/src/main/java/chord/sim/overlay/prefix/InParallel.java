package chord.sim.overlay.prefix;

import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;

/** Starts a step for each of several items at once, and goes on when all have ended. */
public final class InParallel {
  private int open;

  private InParallel(int open) {
    this.open = open;
  }

  /** A step is given its item, and what it must run once when it has ended. */
  public static <T> void forEach(Collection<T> items, BiConsumer<T, Runnable> step, Runnable done) {
    InParallel steps = new InParallel(items.size() + 1);
    Runnable ended =
        () -> {
          if (--steps.open == 0) {
            done.run();
          }
        };
    List.copyOf(items).forEach(item -> step.accept(item, ended));
    ended.run();
  }
}
