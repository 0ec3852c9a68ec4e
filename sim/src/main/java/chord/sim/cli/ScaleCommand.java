package chord.sim.cli;

import chord.core.Settings;
import chord.sim.report.Sheet;
import chord.sim.scenario.Scaling;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "scale",
    description = "Counts messages per request, and idle traffic per node, as a ring grows.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields in.
final class ScaleCommand implements Runnable {
  record Result(int positions, long seed, List<?> rings) {}

  private static final int MOST_POSITIONS = 20_000;

  @Option(
      names = "--nodes",
      paramLabel = "N",
      split = ",",
      defaultValue = "10,100,1000",
      description = "The sizes of the rings.")
  List<Integer> sizes;

  @Option(names = "--positions", paramLabel = "N", description = "Positions of each node.")
  int positions = 1;

  @Option(names = "--seed", paramLabel = "S", description = "The same seed gives the same run.")
  long seed = 1;

  @Mixin Output output;
  @Spec CommandSpec spec;

  @Override
  public void run() {
    if (positions < 1 || positions > Settings.MAX_POSITIONS) {
      throw new ParameterException(
          spec.commandLine(), "--positions must be 1 to " + Settings.MAX_POSITIONS);
    }
    if (sizes.stream().anyMatch(nodes -> nodes < 1 || nodes > MOST_POSITIONS / positions)) {
      throw new ParameterException(
          spec.commandLine(),
          "--nodes must be 1 to " + MOST_POSITIONS / positions + " with these --positions");
    }
    Settings settings = Settings.builder().positions(positions).build();
    Sheet sheet;
    try (Progress progress = new Progress("Nodes", sizes.stream().mapToLong(n -> n).sum())) {
      sheet = Scaling.measure(sizes, settings, seed, progress::step);
    }
    output.print(
        new Result(positions, seed, sheet.toRecords()),
        "Messages between nodes, replies included:\n\n" + sheet.toText().stripTrailing());
  }
}
