package chord.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import chord.client.ChordClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** {@code chord lock}, through the launcher wherever streams or signals matter. */
@EnabledOnOs(OS.LINUX)
class LockCommandIT extends TableFixture {
  /** Prints the pids of a shell and of its child, which both ignore SIGTERM, and runs on. */
  private static final String STUBBORN = "trap '' TERM; sleep 600 & echo $$ $!; wait";

  @TempDir Path directory;
  private final List<ProcessHandle> started = new ArrayList<>();

  @AfterEach
  void killLeftovers() throws IOException {
    Files.deleteIfExists(directory.resolve("lib/chord.jar")); // JUnit would warn of the link.
    started.forEach(ProcessHandle::destroyForcibly);
  }

  @Test
  void commandGetsItsStreamsWordsAndEnvironmentAndItsCodeIsPassedOn() throws Exception {
    String script =
        "cat; echo \"$* $name ${LC_ALL-unset} ${MALLOC_ARENA_MAX-unset}\";"
            + " echo $CHORD_FENCING_TOKEN >&2; exit 42";
    Process lock = launch("--", "sh", "-c", script, "sh", "@pom.xml", "--ttl", "--", "node", "é");
    lock.getOutputStream().write("input\n".getBytes(UTF_8));
    lock.getOutputStream().close();

    assertThat(lock.inputReader(UTF_8).lines())
        .containsExactly("input", "@pom.xml --ttl -- node é mine unset unset");
    assertThat(lock.errorReader(UTF_8).lines()).singleElement().asString().matches("[1-9]\\d*");
    assertThat(lock.waitFor()).isEqualTo(42);
    assertFree();
  }

  @Test
  void othersAreKeptOutUntilSigtermEndsTheCommandAndItsOrphans() throws Exception {
    Process lock = launch("--label", "ada", "--", "sh", "-c", "(sleep 600 & echo $!); sleep 600");
    List<Long> pids = pidsFrom(lock);
    chord("lock", name, "--wait", "0", "--", "true").failsWith(3, "held by ada", "not run");
    chord("lock", name, "--wait", "100ms", "--", "true").failsWith(3, "held by ada");

    lock.toHandle().destroy();

    assertThat(lock.waitFor()).isEqualTo(143);
    assertThat(pids).noneMatch(LockCommandIT::runs);
    assertFree();
  }

  @Test
  void commandIsKilledBeforeAnotherGetsTheLockIfRenewalFails() throws Exception {
    try (LossyProxy proxy = new LossyProxy(node.address())) {
      Process lock = launch("--peer", proxy.address(), "--ttl", "2s", "--", "sh", "-c", STUBBORN);
      List<Long> pids = pidsFrom(lock);
      proxy.touchesToHold.set(Integer.MAX_VALUE);

      assertEndedByTheNextTurn(pids);
      assertThat(lock.waitFor()).isEqualTo(5);
      assertThat(lock.errorReader(UTF_8).readLine()).contains("lost the lock", "not renewed");
    }
  }

  @Test
  void commandDoesNotOutliveTheLeaseOfAFrozenChord() throws Exception {
    Process lock = launch("--ttl", "2s", "--", "sh", "-c", STUBBORN);
    List<Long> pids = pidsFrom(lock);

    signal("STOP", lock);
    assertEndedByTheNextTurn(pids);
    signal("CONT", lock);

    assertThat(lock.waitFor()).isEqualTo(5);
  }

  @Test
  void commandDoesNotOutliveAKilledChord() throws Exception {
    Process lock = launch("--", "sh", "-c", STUBBORN);
    List<Long> pids = pidsFrom(lock);

    lock.toHandle().destroyForcibly();

    await().until(() -> pids.stream().noneMatch(LockCommandIT::runs));
    assertThat(chord("get", "chord-lock/holder/" + name).exit()).isZero();
  }

  @Test
  void commandThatCannotStartReleasesTheLock() throws IOException {
    chord("lock", name, "--", "no-such-program").failsWith(127, "no such program", "released");
    assertFree();
    String text = Files.createFile(directory.resolve("text")).toString();
    chord("lock", name, "--", text).failsWith(126, "not an executable");
    assertFree();
  }

  @Test
  void badUsageIsRefused() {
    chord("lock", name).failsWith(2, "no command");
    chord("lock", name, "echo", "--ttl", "5s").failsWith(2, "must come after --");
    chord("lock", "--", "echo", "hello").failsWith(2, "NAME must come before --");
    chord("lock", name, "--ttl", "1ms", "--", "true").failsWith(2, "100 ms");
    chord("lock", name, "--wait", "5", "--", "true").failsWith(2, "not a duration");
  }

  private void assertFree() {
    chord("get", "chord-lock/holder/" + name).failsWith(1, "not found");
  }

  private void assertEndedByTheNextTurn(List<Long> pids) throws InterruptedException {
    try (var client = ChordClient.connect(node.address().toString());
        var next = client.locks().acquire(name, Duration.ofMinutes(1)).orThrow()) {
      assertThat(pids).noneMatch(LockCommandIT::runs);
    }
  }

  /** Runs the tarball's launcher, from a caller that exports one of the names that it uses. */
  private Process launch(String... args) throws IOException {
    Path bin = Files.createDirectory(directory.resolve("bin"));
    Path lib = Files.createDirectory(directory.resolve("lib"));
    Files.copy(Path.of("src/tarball/chord"), bin.resolve("chord"));
    Files.copy(Path.of("../scripts/jvm.sh"), lib.resolve("jvm.sh"));
    Path jar = Path.of(System.getProperty("chord.jar")).toAbsolutePath();
    Files.createSymbolicLink(lib.resolve("chord.jar"), jar);
    // From a file, since this JVM encodes arguments by a locale that may be ASCII.
    StringBuilder call = new StringBuilder("exec bash " + bin.resolve("chord") + " lock " + name);
    List.of(args).forEach(arg -> call.append(" '").append(arg.replace("'", "'\\''")).append("'"));
    Path script = Files.writeString(directory.resolve("call"), call);

    // In a session without a terminal, also when the tests are run from one.
    ProcessBuilder builder = new ProcessBuilder("setsid", "bash", script.toString());
    builder.environment().putAll(environment);
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("name", "mine");
    List.of("LC_ALL", "MALLOC_ARENA_MAX", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS")
        .forEach(builder.environment()::remove);
    Process lock = builder.start();
    started.add(lock.toHandle());
    return lock;
  }

  private List<Long> pidsFrom(Process lock) throws IOException {
    BufferedReader output = lock.inputReader(UTF_8);
    List<Long> pids = List.of(output.readLine().split(" ")).stream().map(Long::valueOf).toList();
    pids.forEach(pid -> ProcessHandle.of(pid).ifPresent(started::add));
    assertThat(pids).allMatch(LockCommandIT::runs);
    return pids;
  }

  private static void signal(String name, Process process) throws Exception {
    String kill = "kill -" + name + " " + process.pid();
    assertThat(new ProcessBuilder("sh", "-c", kill).start().waitFor()).isZero();
  }

  private static boolean runs(long pid) {
    try {
      return !Files.readString(Path.of("/proc/" + pid + "/stat")).contains(") Z ");
    } catch (IOException gone) {
      return false;
    }
  }
}
