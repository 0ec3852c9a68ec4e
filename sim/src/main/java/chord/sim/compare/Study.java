package chord.sim.compare;

import chord.sim.report.Section;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinTask;
import java.util.function.Function;

/** One part of a comparison. */
interface Study {
  /** How many steps of progress it reports. */
  int rows();

  /** Measures, and notes each figure for which there is a published one. */
  List<Section> run(Runnable onRow, Published published);

  /** Each run has a world of its own, so the results do not depend on the number of cores. */
  static <T, R> List<R> inParallel(List<T> runs, Function<T, R> measure, Runnable onRow) {
    // A task for each, since a parallel stream would give all of Chord's slow runs to one thread.
    List<ForkJoinTask<R>> tasks = new ArrayList<>();
    for (T run : runs) {
      tasks.add(
          ForkJoinTask.adapt(
              () -> {
                R result = measure.apply(run);
                onRow.run();
                return result;
              }));
    }
    return ForkJoinTask.invokeAll(tasks).stream().map(ForkJoinTask::join).toList();
  }
}
