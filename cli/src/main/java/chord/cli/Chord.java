package chord.cli;

import static java.util.Objects.requireNonNull;

import chord.cli.ap.ApGroup;
import chord.cli.bench.BenchCommand;
import chord.cli.common.CommandException;
import chord.cli.common.Console;
import chord.cli.common.ConsoleCommand;
import chord.cli.common.Converters;
import chord.cli.common.Exit;
import chord.cli.keys.DeleteCommand;
import chord.cli.keys.GetCommand;
import chord.cli.keys.IncrCommand;
import chord.cli.keys.ListCommand;
import chord.cli.keys.LookupCommand;
import chord.cli.keys.PutCommand;
import chord.cli.keys.TouchCommand;
import chord.cli.keys.WatchCommand;
import chord.cli.lock.LockCommand;
import chord.cli.ring.CertsCommand;
import chord.cli.ring.LeaveCommand;
import chord.cli.ring.NodeCommand;
import chord.cli.ring.RecoverCommand;
import chord.cli.ring.ReplicasCommand;
import chord.cli.ring.RingCommand;
import chord.cli.ring.StatusCommand;
import chord.cli.ring.TopCommand;
import chord.cli.swarm.SwarmCommand;
import chord.cli.transaction.TxnCommand;
import chord.cli.transfer.ExportCommand;
import chord.cli.transfer.ImportCommand;
import chord.cli.user.UserGroup;
import chord.client.Outcome;
import chord.server.Release;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.security.Security;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point: finds the command, and turns every failure into a message and an exit code. */
@Command(
    name = "chord",
    description = "A peer-to-peer, linearizable key-value store on the Chord DHT.",
    synopsisSubcommandLabel = "COMMAND",
    commandListHeading = "%nCommands:%n",
    exitCodeListHeading = "%nExit codes:%n",
    footer = {
      "",
      "Start with `chord swarm`, then `chord put greeting hello` in another terminal.",
      "Every option is also read from the environment: --peer is CHORD_PEER."
    })
public final class Chord {

  private static final List<Class<?>> COMMANDS =
      List.of(
          SwarmCommand.class,
          NodeCommand.class,
          CertsCommand.class,
          PutCommand.class,
          GetCommand.class,
          DeleteCommand.class,
          IncrCommand.class,
          TouchCommand.class,
          TxnCommand.class,
          ListCommand.class,
          WatchCommand.class,
          LockCommand.class,
          LookupCommand.class,
          RingCommand.class,
          TopCommand.class,
          StatusCommand.class,
          ImportCommand.class,
          ExportCommand.class,
          TableGroup.class,
          ApGroup.class,
          UserGroup.class,
          BenchCommand.class,
          ReplicasCommand.class,
          LeaveCommand.class,
          RecoverCommand.class);

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  private Chord() {}

  public static void main(String[] args) {
    // A peer's name may move. The system properties for this lose to the JDK's own settings.
    Security.setProperty("networkaddress.cache.ttl", "1");
    Security.setProperty("networkaddress.cache.negative.ttl", "1");
    System.exit(run(Console.system(), List.of(args)));
  }

  static int run(Console console, List<String> args) {
    EnvironmentDefaults defaults = new EnvironmentDefaults(console.environment(), args);
    StringWriter helpText = new StringWriter();
    CommandLine chord =
        commandLine(console, commandsFor(args))
            .setDefaultValueProvider(defaults)
            .setColorScheme(Help.defaultColorScheme(Help.Ansi.OFF))
            .setOut(new PrintWriter(helpText))
            .setParameterExceptionHandler((e, given) -> badUsage(e, defaults).report(console))
            .setExecutionExceptionHandler((e, command, parsed) -> explain(e).report(console));
    try {
      int exit = chord.execute(commandFirst(chord, args).toArray(String[]::new));
      helpText.toString().lines().forEach(console::println);
      return exit;
    } catch (RuntimeException | Error e) {
      // Left to the JVM this would exit with 1, which means "key not found".
      return explain(e).report(console);
    }
  }

  static CommandLine commandLine(Console console) {
    return commandLine(console, COMMANDS);
  }

  /**
   * Only the command that is named first, if one is: reading all their options slows each start.
   */
  private static List<Class<?>> commandsFor(List<String> args) {
    for (Class<?> command : COMMANDS) {
      if (!args.isEmpty()
          && requireNonNull(command.getAnnotation(Command.class)).name().equals(args.get(0))) {
        return List.of(command);
      }
    }
    return COMMANDS;
  }

  private static CommandLine commandLine(Console console, List<Class<?>> commands) {
    CommandLine chord = new CommandLine(new Chord(), ConsoleCommand.factory(console));
    commands.forEach(chord::addSubcommand);
    Converters.register(chord);

    Map<String, String> exits = new LinkedHashMap<>();
    for (Exit exit : Exit.values()) {
      exits.put(String.valueOf(exit.code), exit.meaning);
    }
    chord.getCommandSpec().version(Release.describe("chord"));
    chord.getCommandSpec().usageMessage().exitCodeList(exits);
    descendants(chord)
        .map(command -> command.getCommandSpec().usageMessage())
        .forEach(usage -> usage.abbreviateSynopsis(true).sortOptions(false));

    // Keys and values are data: "@name" is no file to expand, and "-hello" is not -h.
    return chord
        .setExpandAtFiles(false)
        .setPosixClusteredShortOptionsAllowed(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setUsageHelpLongOptionsMaxWidth(26);
  }

  /**
   * Moves the command's name to the front, so that its options may also come before it. A group of
   * commands with nothing after it shows its help, and {@code help COMMAND} shows that command's.
   */
  private static List<String> commandFirst(CommandLine group, List<String> args) {
    if (args.isEmpty()) {
      return List.of("--help");
    }
    int at = 0;
    while (at < args.size() && args.get(at).startsWith("-")) {
      at += takesValue(group, args.get(at)) ? 2 : 1;
    }
    if (at >= args.size()) {
      return args;
    }
    List<String> rest = new ArrayList<>(args);
    String name = rest.remove(at);
    if (name.equals("help")) {
      rest.removeIf(List.of("help", "--help", "-h")::contains);
      rest.add(0, "--help");
      return commandFirst(group, rest);
    }
    CommandLine command = group.getSubcommands().get(name);
    if (command == null) {
      // Picocli would pass over the unknown word, and take a later one for the command.
      return List.of(name);
    }
    if (!command.getSubcommands().isEmpty()) {
      rest = new ArrayList<>(commandFirst(command, rest));
    }
    rest.add(0, name);
    return rest;
  }

  private static Stream<CommandLine> descendants(CommandLine group) {
    return group.getSubcommands().values().stream()
        .flatMap(command -> Stream.concat(Stream.of(command), descendants(command)));
  }

  private static boolean takesValue(CommandLine group, String option) {
    return descendants(group)
        .map(command -> command.getCommandSpec().optionsMap().get(option))
        .anyMatch(spec -> spec != null && spec.arity().min() > 0);
  }

  private static CommandException badUsage(ParameterException e, EnvironmentDefaults defaults) {
    CommandLine command = e.getCommandLine();
    String happened = String.valueOf(e.getMessage());
    String advice = "See `" + command.getCommandSpec().qualifiedName() + " --help`.";
    if (e instanceof UnmatchedArgumentException unmatched && !unmatched.getUnmatched().isEmpty()) {
      String word = unmatched.getUnmatched().get(0);
      if (!command.getSubcommands().isEmpty()) {
        happened = word.startsWith("-") ? "no command given" : "unknown command '" + word + "'";
        advice =
            word.startsWith("-")
                ? advice
                : suggest(word, command.getSubcommands().keySet()) + advice;
      } else if (word.startsWith("-")) {
        happened = "unknown option '" + word + "'";
        advice =
            suggest(word, command.getCommandSpec().optionsMap().keySet())
                + advice
                + " Put -- before a key or value that starts with a dash.";
      } else {
        happened = "unexpected argument '" + word + "'";
      }
    } else if (e.getArgSpec() instanceof OptionSpec option
        && defaults.defaultValue(option) != null) {
      advice = "That value comes from " + EnvironmentDefaults.variable(option) + ". " + advice;
    }
    return CommandException.badInput(happened, advice);
  }

  private static String suggest(String word, Set<String> names) {
    List<String> near = Suggestions.nearest(word, names);
    return near.isEmpty() ? "" : "Did you mean " + String.join(" or ", near) + "? ";
  }

  private static CommandException explain(Throwable thrown) {
    if (thrown instanceof CommandException expected) {
      return expected;
    }
    if (thrown instanceof Outcome.FailedException failed) {
      return CommandException.of(failed.failure());
    }
    return new CommandException(Exit.INTERNAL, "internal error: " + thrown, "");
  }
}
