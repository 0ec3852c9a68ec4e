package chord.sim.paper;

import chord.sim.report.Section;
import chord.sim.report.Sheet;
import java.util.stream.IntStream;

/** A table whose rows are measured independently, and so can be measured at the same time. */
interface Experiment {
  /** A figure that the paper does not give. */
  double UNPUBLISHED = Double.NaN;

  int rows();

  double[] measure(int row, long seed);

  /** The section, with an empty sheet for the rows. */
  Section describe();

  default Section run(long seed, Runnable onRow) {
    Section section = describe();
    Sheet sheet = section.sheet();
    IntStream.range(0, rows())
        .parallel()
        .mapToObj(
            row -> {
              double[] values = measure(row, seed * rows() + row);
              onRow.run();
              return values;
            })
        .toList()
        .forEach(sheet::add);
    return section;
  }
}
