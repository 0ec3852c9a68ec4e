package chord.bench.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One server process, which cannot outlive this one. */
public final class Member {
  private final Process process;
  private final Path log;

  /** Call it on the main thread: the kernel kills the server when the calling thread ends. */
  Member(List<String> command, Path log) throws IOException {
    List<String> tied = new ArrayList<>(List.of("setpriv", "--pdeathsig", "KILL"));
    tied.addAll(command);
    ProcessBuilder builder =
        new ProcessBuilder(tied).redirectErrorStream(true).redirectOutput(log.toFile());
    // The user's own settings could change a server, or point it at a real cluster.
    builder.environment().keySet().removeIf(name -> name.matches("(CHORD|ETCD|HZ)_.*"));
    // Without this, etcd before 3.5 refuses to start on Arm.
    builder.environment().put("ETCD_UNSUPPORTED_ARCH", "arm64");
    this.process = builder.start();
    this.log = log;
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  void checkAlive() {
    if (!isAlive()) {
      throw new IllegalStateException("a server exited with " + process.exitValue() + ": " + log);
    }
  }

  /** Whether a line of its log starts so. */
  boolean said(String start) {
    try {
      return Files.readAllLines(log, ISO_8859_1).stream().anyMatch(l -> l.startsWith(start));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  double residentMebibytes() throws IOException {
    return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
        .filter(line -> line.startsWith("VmRSS:"))
        .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
        .sum();
  }

  /** In user and kernel mode, over all its threads. */
  Duration cpuTime() {
    checkAlive();
    return process.info().totalCpuDuration().orElseThrow();
  }

  /** SIGTERM. */
  public void askToStop() {
    process.destroy();
  }

  /** SIGSTOP. */
  public void freeze() throws IOException, InterruptedException {
    if (new ProcessBuilder("sh", "-c", "kill -STOP " + process.pid()).start().waitFor() != 0) {
      throw new IOException("cannot freeze process " + process.pid());
    }
  }

  /** SIGKILL. Returns once the process is gone. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }
}
