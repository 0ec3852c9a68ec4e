package chord.sim.cli;

import chord.sim.paper.Paper;
import chord.sim.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "paper",
    description = "Repeats the Chord paper's experiments, beside its figures. Takes minutes.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields in.
final class PaperCommand implements Runnable {
  record Result(String report, long seed, boolean quick, Map<String, List<?>> tables) {}

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where report.html, the CSV files and the plots go.")
  Path out = Path.of("chord-paper");

  @Option(names = "--quick", description = "Take far fewer samples, for a first look.")
  boolean quick;

  @Option(names = "--seed", paramLabel = "S", description = "The same seed gives the same run.")
  long seed = 1;

  @Mixin Output output;

  @Override
  public void run() {
    try {
      // Before the long part, so that a bad directory wastes no time.
      Files.delete(Files.createTempFile(Files.createDirectories(out), null, null));
      Report report = measure();
      Path page = report.writeTo(out);
      output.print(
          new Result(page.toString(), seed, quick, report.toRecords()),
          report.toText() + "\nPlots, methods and CSV files: " + page);
    } catch (IOException e) {
      throw new BadInputException("write to", out, e);
    }
  }

  private Report measure() {
    Paper paper = new Paper(quick);
    try (Progress progress = new Progress("Rows", paper.rows())) {
      return paper.run(seed, progress::step);
    }
  }
}
