package chord.bench.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Makes a server's syncs slower, with the program in {@code slow-sync.c}. */
public final class SlowSync {
  private SlowSync() {}

  /** Compiles the program into the directory, and returns the command to put before a server's. */
  public static List<String> wrapper(Duration delay, Path directory)
      throws IOException, InterruptedException {
    if (!Clusters.isInstalled("cc")) {
      throw new IOException("cannot find cc; install a C compiler");
    }
    String program = directory.resolve("slow-sync").toAbsolutePath().toString();
    Process compiler = start("cc", "-O2", "-o", program, "-x", "c", "-");
    try (OutputStream source = compiler.getOutputStream()) {
      Resources.copy(Resources.getResource(SlowSync.class, "slow-sync.c"), source);
    }
    check(compiler);
    check(start(program, "0", "true"));
    return List.of(program, Long.toString(delay.toNanos() / 1_000));
  }

  private static Process start(String... command) throws IOException {
    return new ProcessBuilder(command).redirectErrorStream(true).start();
  }

  private static void check(Process process) throws IOException, InterruptedException {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException("it needs Linux 5.19 or newer, and its headers\n" + output.strip());
    }
  }
}
