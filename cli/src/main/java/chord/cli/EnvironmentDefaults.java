package chord.cli;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IDefaultValueProvider;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Lets every option come from the environment: {@code --repair-after} is {@code
 * CHORD_REPAIR_AFTER}. The command line wins, also over an option that excludes the one it gives.
 */
final class EnvironmentDefaults implements IDefaultValueProvider {
  private static final Set<String> PROTECTION = Set.of("--tls", "--insecure");
  private static final List<Set<String>> RIVALS =
      List.of(
          Set.of("--data", "--memory"),
          PROTECTION,
          Set.of("--ttl", "--permanent"),
          Set.of("--if-version", "--if-absent"),
          Set.of("--if-exists", "--if-absent"));

  private final Map<String, String> environment;
  private final Set<String> given;

  EnvironmentDefaults(Map<String, String> environment, List<String> args) {
    this.environment = environment;
    this.given =
        args.stream()
            .takeWhile(arg -> !arg.equals("--"))
            .map(arg -> arg.split("=", 2)[0])
            .collect(Collectors.toSet());
  }

  static String variable(OptionSpec option) {
    return "CHORD_" + option.longestName().substring(2).replace('-', '_').toUpperCase(Locale.ROOT);
  }

  @Override
  public @Nullable String defaultValue(ArgSpec arg) {
    if (!(arg instanceof OptionSpec option) || option.usageHelp() || option.versionHelp()) {
      return null;
    }
    String value = environment.getOrDefault(variable(option), "");
    return value.isEmpty() || isOverruled(option.longestName()) ? null : value;
  }

  /** A given switch must see no default: picocli would set it to the opposite. */
  private boolean isOverruled(String name) {
    return given.contains(name)
        || RIVALS.stream()
            .filter(rivals -> !rivals.equals(PROTECTION) || !servesOtherProtocol())
            .anyMatch(rivals -> rivals.contains(name) && rivals.stream().anyMatch(given::contains));
  }

  /** Then --insecure may be meant for that port alone, and must not turn CHORD_TLS off. */
  private boolean servesOtherProtocol() {
    return given.contains("--memcached")
        || given.contains("--dynamodb")
        || !environment.getOrDefault("CHORD_MEMCACHED", "").isEmpty()
        || !environment.getOrDefault("CHORD_DYNAMODB", "").isEmpty();
  }
}
