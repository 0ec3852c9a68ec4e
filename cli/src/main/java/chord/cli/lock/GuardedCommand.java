package chord.cli.lock;

import chord.client.Lease;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Runs a command for no longer than a lease lasts. */
final class GuardedCommand {
  /** How a run ended. */
  sealed interface Ending {
    record Exited(int code) implements Ending {}

    /** The lock was lost first, and the command was ended. */
    record Lost(String reason) implements Ending {}
  }

  /** Between SIGTERM and SIGKILL, if the lease allows. */
  private static final Duration GRACE = Duration.ofSeconds(5);

  private static final Duration SECOND = Duration.ofSeconds(1);
  private static final long EXIT_POLL_MILLIS = 10;

  private final Lease lease;
  private final Duration tick;
  private final CompletableFuture<?> stopAsked;

  GuardedCommand(Lease lease, Duration ttl, CompletableFuture<?> stopAsked) {
    this.lease = lease;
    this.tick = ttl.dividedBy(20).compareTo(SECOND) < 0 ? ttl.dividedBy(20) : SECOND;
    this.stopAsked = stopAsked;
  }

  Ending run(List<String> command) throws IOException, InterruptedException {
    // A lease that is held has three ticks left: one may have passed, and one is the grace.
    try (Watchdog watchdog = new Watchdog(tick)) {
      if (!lease.isHeld()) {
        return new Ending.Lost(lease.lost().join());
      }
      Process process = start(command, watchdog);
      ProcessTree tree = new ProcessTree(process.toHandle());
      watchdog.postpone(lease.remaining(), tree.pid(), List.of(process.toHandle()));
      CountDownLatch over = new CountDownLatch(1);
      var unused =
          CompletableFuture.anyOf(process.onExit(), lease.lost(), stopAsked)
              .thenRun(over::countDown);
      while (!over.await(tick.toNanos(), TimeUnit.NANOSECONDS)) {
        report(tree, watchdog);
      }
      if (!lease.isHeld() || stopAsked.isDone()) {
        end(tree, watchdog);
      }
      int code = process.waitFor();
      return lease.isHeld() ? new Ending.Exited(code) : new Ending.Lost(lease.lost().join());
    }
  }

  private Process start(List<String> command, Watchdog watchdog) throws IOException {
    List<String> words =
        new ArrayList<>(Programs.hasTerminal() ? List.of() : Programs.newSession());
    words.addAll(watchdog.arm(lease.remaining()));
    words.addAll(command);
    ProcessBuilder builder = new ProcessBuilder(words).inheritIO();
    Map<String, String> environment = builder.environment();
    environment.put("CHORD_FENCING_TOKEN", Long.toUnsignedString(lease.token()));
    // The launcher has replaced LC_ALL, and says what it was.
    String locale = System.getProperty("chord.caller.LC_ALL");
    if (locale != null) {
      environment.compute("LC_ALL", (name, ours) -> locale.isEmpty() ? null : locale.substring(1));
    }
    return builder.start();
  }

  private void end(ProcessTree tree, Watchdog watchdog) throws InterruptedException {
    long began = System.nanoTime();
    report(tree, watchdog).forEach(ProcessHandle::destroy);
    for (var left = report(tree, watchdog); !left.isEmpty(); left = report(tree, watchdog)) {
      if (lease.remaining().isZero() || System.nanoTime() - began > GRACE.toNanos()) {
        left.forEach(ProcessHandle::destroyForcibly);
        if (System.nanoTime() - began > GRACE.multipliedBy(2).toNanos()) {
          return; // What is left belongs to another user, or is stuck in the kernel.
        }
      }
      Thread.sleep(EXIT_POLL_MILLIS);
    }
  }

  private List<ProcessHandle> report(ProcessTree tree, Watchdog watchdog) {
    List<ProcessHandle> running = tree.running();
    watchdog.postpone(lease.remaining(), tree.pid(), running);
    return running;
  }
}
