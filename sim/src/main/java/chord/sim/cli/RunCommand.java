package chord.sim.cli;

import chord.sim.report.Report;
import chord.sim.scenario.Scenario;
import chord.sim.scenario.ScenarioRun;
import chord.sim.scenario.Summary;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

@Command(
    name = "run",
    description = "Runs your own experiment from a short file, plots it, and verifies the store.",
    footer = {
      "%nA scenario looks like this; docs/scenarios.md lists all that it can say:",
      "  nodes 50",
      "  duration 1m",
      "  at 10s kill 30%%",
      "  at 30s restart",
      ScenarioCommand.EXIT_CODES
    })
final class RunCommand extends ScenarioCommand {
  record Result(@JsonUnwrapped Summary summary, String report, Map<String, List<?>> tables) {}

  @Override
  Summary play(Scenario scenario) throws IOException {
    Report.requireWritable(out);
    ScenarioRun.Result result;
    try (Progress progress = new Progress()) {
      result = ScenarioRun.run(scenario, progress);
    }
    Summary summary = result.summary();
    Report report =
        new Report(file.getFileName().toString(), summary.describe(), result.timeline());
    Path page = report.writeTo(out);
    output.print(
        new Result(summary, page.toString(), report.toRecords()),
        summary.describe() + "\n\nPlots and CSV files: " + page);
    return summary;
  }
}
