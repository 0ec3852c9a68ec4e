package chord.cli.lock;

import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;

/**
 * Holds the process back after SIGINT, SIGTERM or SIGHUP until the lock has been given up. It then
 * exits with the command's code, or with the signal's usual one if no command has run.
 */
final class StopRequest implements AutoCloseable {

  private final CompletableFuture<Boolean> asked = new CompletableFuture<>();
  private final CompletableFuture<OptionalInt> finished = new CompletableFuture<>();
  private final Thread hook = new Thread(this::awaitFinish, "chord-signal");
  private final Thread waiter = Thread.currentThread();
  private boolean waiting = true;
  private OptionalInt exit = OptionalInt.empty();

  StopRequest() {
    Runtime.getRuntime().addShutdownHook(hook);
  }

  CompletableFuture<?> asked() {
    return asked;
  }

  /** Until this is called, a signal interrupts the thread that made this. */
  synchronized void endInterrupts() {
    waiting = false;
    Thread.interrupted();
  }

  void exitWith(int code) {
    exit = OptionalInt.of(code);
  }

  @Override
  public void close() {
    finished.complete(exit);
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException signalled) {
      // The hook is running, and the process ends with it.
    }
  }

  private void awaitFinish() {
    asked.complete(true);
    synchronized (this) {
      if (waiting) {
        waiter.interrupt();
      }
    }
    finished.join().ifPresent(Runtime.getRuntime()::halt);
  }
}
