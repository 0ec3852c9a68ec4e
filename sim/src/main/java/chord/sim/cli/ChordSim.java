package chord.sim.cli;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The entry point. */
@Command(
    name = "chord-sim",
    description = "Runs chord's own core on a simulated network, clock and disk.",
    mixinStandardHelpOptions = true,
    versionProvider = ChordSim.Version.class,
    scope = ScopeType.INHERIT,
    showDefaultValues = true,
    sortOptions = false,
    subcommands = {
      LookupsCommand.class,
      ReportCommand.PaperCommand.class,
      ReportCommand.CompareCommand.class,
      ReportCommand.BalanceCommand.class,
      ChaosCommand.class,
      RunCommand.class,
      ReplayCommand.class,
      ScaleCommand.class,
      CheckCommand.class
    })
public final class ChordSim {
  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = ChordSim.class.getPackage().getImplementationVersion();
      return new String[] {"chord-sim " + (version == null ? "(unpackaged)" : version)};
    }
  }

  private ChordSim() {}

  public static void main(String[] args) {
    System.setProperty("java.awt.headless", "true");
    PrintWriter out = new PrintWriter(System.out, true, StandardCharsets.UTF_8);
    PrintWriter err = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
    System.exit(run(out, err, args));
  }

  static int run(PrintWriter out, PrintWriter err, String... args) {
    return new CommandLine(new ChordSim())
        .setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(ChordSim::onBadUsage)
        .setExecutionExceptionHandler(ChordSim::onFailure)
        .execute(args);
  }

  private static int onBadUsage(ParameterException problem, String[] args) {
    CommandLine command = problem.getCommandLine();
    command.getErr().println("chord-sim: " + problem.getMessage());
    command.getErr().println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    return ExitCode.USAGE;
  }

  /** Any other exception is a bug, in the simulator or the core, and keeps its stack trace. */
  private static int onFailure(Exception problem, CommandLine command, ParseResult parsed)
      throws Exception {
    if (!(problem instanceof BadInputException)) {
      throw problem;
    }
    command.getErr().println("chord-sim: " + problem.getMessage());
    return ExitCode.USAGE;
  }
}
