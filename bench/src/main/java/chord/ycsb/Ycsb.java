package chord.ycsb;

import chord.client.ChordClient;
import chord.client.Outcome;
import com.google.common.base.Enums;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Starts YCSB's own client with chord's binding, once it has seen that the ring answers. */
@Command(name = "bench/ycsb", description = "Run YCSB against a ring.", sortOptions = false)
public final class Ycsb implements Callable<Integer> {
  enum Phase {
    LOAD,
    RUN
  }

  @Parameters(index = "0", paramLabel = "load|run", description = "Write the records, or use them.")
  Phase phase = Phase.RUN;

  @Parameters(
      index = "1",
      paramLabel = "WORKLOAD",
      description = "A letter from a to f, or a workload's file.")
  String workload = "";

  @Parameters(
      index = "2..*",
      paramLabel = "YCSB_OPTION",
      description = "Such as -threads 64, -target 1000 or -p recordcount=100000.")
  List<String> others = new ArrayList<>();

  @Option(
      names = "--peer",
      paramLabel = "ADDR[,ADDR...]",
      description = "Any nodes of the ring. Default: ${DEFAULT-VALUE}.")
  String peers = ChordBinding.DEFAULT_PEER;

  @Option(names = "--tls", paramLabel = "DIR", description = "A client's TLS files.")
  @Nullable Path tls;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private Ycsb() {}

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Ycsb())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setUnmatchedOptionsArePositionalParams(true)
            .execute(args));
  }

  @Override
  public Integer call() {
    List<String> arguments =
        new ArrayList<>(
            List.of(phase == Phase.LOAD ? "-load" : "-t", "-db", ChordBinding.class.getName()));
    Properties properties = new Properties();
    var standard = Enums.getIfPresent(StandardWorkload.class, workload.toUpperCase(Locale.ROOT));
    if (standard.isPresent()) {
      properties.putAll(standard.get().properties());
    } else if (Files.isRegularFile(Path.of(workload))) {
      arguments.addAll(List.of("-P", workload));
    } else {
      return refuse(workload + " is neither a letter from a to f nor a file");
    }
    if (others.stream().anyMatch(option -> option.startsWith("chord."))) {
      return refuse("name the ring with --peer and --tls, and not with -p");
    }
    properties.setProperty(ChordBinding.PEERS, peers);
    if (tls != null) {
      properties.setProperty(ChordBinding.TLS, tls.toString());
    }
    try (ChordClient client = ChordBinding.connect(properties)) {
      // Any answer will do, a denial too: YCSB would wait out the timeout of each operation.
      if (client.get("ycsb/") instanceof Outcome.Unavailable<?> down) {
        return refuse("the ring does not answer; check --peer and --tls: " + down.reason());
      }
    } catch (IllegalArgumentException e) {
      return refuse(String.valueOf(e.getMessage()));
    }
    properties.forEach((name, value) -> arguments.addAll(List.of("-p", name + "=" + value)));
    arguments.addAll(others);
    site.ycsb.Client.main(arguments.toArray(String[]::new));
    return 0;
  }

  private static int refuse(String why) {
    System.err.println("bench/ycsb: " + why);
    return 2;
  }
}
