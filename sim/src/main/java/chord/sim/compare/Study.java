package chord.sim.compare;

import chord.sim.report.Section;
import java.util.List;
import java.util.function.Function;

/** One part of a comparison. */
interface Study {
  /** How many steps of progress it reports. */
  int rows();

  /** Measures, and notes each figure for which there is a published one. */
  List<Section> run(Runnable onRow, Published published);

  /** Each run has a world of its own, so the results do not depend on the number of cores. */
  static <T, R> List<R> inParallel(List<T> runs, Function<T, R> measure, Runnable onRow) {
    return runs.parallelStream()
        .map(
            run -> {
              R result = measure.apply(run);
              onRow.run();
              return result;
            })
        .toList();
  }
}
