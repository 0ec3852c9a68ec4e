package chord.core.table.leader;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.replication.Key;
import chord.core.replication.Span;
import chord.core.rpc.AllOf;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;

/** How many commands one operation may have in flight, and how long it waits to try again. */
public final class Pacing {
  private Pacing() {}

  /** How long to wait after this many failures in a row. */
  public static Duration backoff(Settings settings, int failures) {
    return settings.moment().multipliedBy(4L << Math.min(failures, 8));
  }

  /** The most commands in flight. Several operations together still fit a leader's limits. */
  public static int width(Settings settings) {
    long admitted = Math.min(settings.requestLimit(), settings.byteLimit() / settings.smallRead());
    return (int) Math.max(1, Math.min(settings.pageRecords(), admitted / 4));
  }

  /** A page of keys that background work can handle all at once. */
  static Span page(Settings settings, Key from, int space, Bytes prefix) {
    return Span.onwards(from, space, prefix, width(settings), settings.pageBytes());
  }

  /** Runs a step for each item, {@link #width} at a time. With none, {@code then} runs inline. */
  public static <T> void each(
      Settings settings, List<T> items, BiConsumer<T, Runnable> step, Runnable then) {
    int count = Math.min(items.size(), width(settings));
    List<T> rest = items.subList(count, items.size());
    Runnable next = rest.isEmpty() ? then : () -> each(settings, rest, step, then);
    AllOf.run(items.subList(0, count), (item, done, failed) -> step.accept(item, done), next, next);
  }
}
