package chord.sim.cli;

import chord.sim.scenario.Scenario;
import chord.sim.scenario.ScenarioException;
import chord.sim.scenario.ScenarioFile;
import chord.sim.scenario.Summary;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that plays a scenario's file, and writes what it saw into a directory. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields in.
abstract class ScenarioCommand implements Callable<Integer> {
  static final String EXIT_CODES =
      "%nExits 0 if the store kept its promises, 1 if not, 2 if the file has a mistake.";

  @Parameters(paramLabel = "SCENARIO", description = "The file, such as one of examples/.")
  Path file;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      defaultValue = "chord-${COMMAND-NAME}",
      description = "Where the files go.")
  Path out;

  @Mixin Output output;

  /** Plays the scenario, writes the files and prints the result. */
  abstract Summary play(Scenario scenario) throws IOException;

  @Override
  public final Integer call() {
    try {
      return play(read()).keptPromises() ? 0 : 1;
    } catch (ScenarioException e) {
      throw new BadInputException(file + ": " + e.getMessage());
    } catch (IOException e) {
      throw new BadInputException("write to", out, e);
    }
  }

  private Scenario read() {
    try {
      return ScenarioFile.read(file);
    } catch (IOException e) {
      throw new BadInputException("read", file, e);
    }
  }
}
