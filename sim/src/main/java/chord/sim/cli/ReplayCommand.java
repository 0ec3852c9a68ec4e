package chord.sim.cli;

import chord.sim.replay.Recorder;
import chord.sim.replay.Recording;
import chord.sim.replay.ReplayLimits;
import chord.sim.replay.ReplayPage;
import chord.sim.report.Report;
import chord.sim.scenario.Scenario;
import chord.sim.scenario.ScenarioRun;
import chord.sim.scenario.Summary;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import picocli.CommandLine.Command;

@Command(
    name = "replay",
    description = "Plays a scenario, and writes replay.html: the ring over time, for a browser.",
    footer = {
      "%nTry examples/healing.scenario. docs/scenarios.md lists all that one can say.",
      ScenarioCommand.EXIT_CODES
    })
final class ReplayCommand extends ScenarioCommand {
  /** The run's summary, the page's path, and how much of the run the page shows. */
  record Result(@JsonUnwrapped Summary summary, String replay, double replaySeconds) {}

  @Override
  Summary play(Scenario scenario) throws IOException {
    ReplayLimits.check(scenario);
    Report.requireWritable(out);
    Summary summary;
    Recording recording;
    try (Progress progress = new Progress()) {
      ScenarioRun run = ScenarioRun.prepare(scenario, progress);
      Recorder recorder = new Recorder(run.stage());
      summary = run.finish(recorder).summary();
      recording = recorder.recording();
    }
    String title = file.getFileName().toString();
    Path page = new ReplayPage(title, scenario.text(), summary.describe(), recording).writeTo(out);
    double seconds = recording.end() / 1e3;
    if (recording.endsEarly()) {
      output.warn(
          String.format(
              Locale.ROOT,
              "the page is full after %,.1f s, and ends there; a smaller ring would fit for longer",
              seconds));
    }
    output.print(
        new Result(summary, page.toString(), seconds),
        summary.describe() + "\n\nOpen in a browser: " + page);
    return summary;
  }
}
