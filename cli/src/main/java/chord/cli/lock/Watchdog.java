package chord.cli.lock;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.ProcessBuilder.Redirect;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A small process that ends the command if this one is killed or frozen. See watchdog.bash. */
final class Watchdog implements AutoCloseable {
  /** Tells the watchdog its own pid and then becomes the command, unless the watchdog is gone. */
  private static final String ANNOUNCE = "echo \"$1 $$ $$\" >\"$2\" && shift 2 && exec -- \"$@\"";

  private final Process process;
  private final PrintStream input;

  /** The grace is the time between SIGTERM and SIGKILL once this process is gone. */
  Watchdog(Duration grace) throws IOException {
    // In a session of its own, it escapes a signal to this process's whole group.
    List<String> command = new ArrayList<>(Programs.newSession());
    command.addAll(List.of(Programs.bash(), "-c", script(), "chord-watchdog", seconds(grace)));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectOutput(Redirect.DISCARD).redirectErrorStream(true);
    builder.environment().clear();
    process = builder.start();
    input = new PrintStream(process.getOutputStream(), true, UTF_8);
  }

  /**
   * Starts the countdown, and gives what to put before the command. On Linux that leaves no moment
   * in which the command runs and only this process knows its pid.
   */
  List<String> arm(Duration left) throws IOException {
    input.println(seconds(left));
    String pipe = "/proc/" + process.pid() + "/fd/0";
    return Files.isWritable(Path.of(pipe))
        ? List.of(Programs.bash(), "-p", "-c", ANNOUNCE, "chord", seconds(left), pipe)
        : List.of();
  }

  /** Has these processes killed after {@code left}, unless this is called again before. */
  void postpone(Duration left, long command, List<ProcessHandle> all) {
    String pids = all.stream().map(member -> " " + member.pid()).collect(joining());
    input.println(seconds(left) + " " + command + pids);
  }

  @Override
  public void close() {
    input.println("done");
    input.close();
  }

  /** Never 0, which to bash's {@code read} means something else. */
  private static String seconds(Duration time) {
    long millis = Math.min(Math.max(1, time.toMillis()), Duration.ofDays(365).toMillis());
    return BigDecimal.valueOf(millis, 3).toPlainString();
  }

  private static String script() throws IOException {
    try (InputStream in = requireNonNull(Watchdog.class.getResourceAsStream("watchdog.bash"))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
