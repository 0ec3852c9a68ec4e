package chord.cli.common;

import chord.client.Outcome;
import chord.client.Watch;
import chord.client.WatchEvent;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Prints a line for each change that a watch reports, until a signal ends the process. On standard
 * error it says when the watch stays out of touch, and when it is back.
 */
public final class WatchPrinter {
  /** A change of leader is normally over by then, and is not worth a warning. */
  private static final Duration GRACE = Duration.ofSeconds(2);

  private static final Duration POLL = Duration.ofMillis(250);

  private final Console console;
  private final Duration timeout;
  private final Function<WatchEvent, ObjectNode> line;
  private @Nullable String obstacle = "the present state was not read in time";
  private long since = System.nanoTime();
  private boolean started;
  private boolean warned;

  /**
   * Makes a printer for one watch.
   *
   * @param timeout how long to wait for the present state. After that, the watch never gives up
   * @param line is given only changes
   */
  public WatchPrinter(Console console, Duration timeout, Function<WatchEvent, ObjectNode> line) {
    this.console = console;
    this.timeout = timeout;
    this.line = line;
  }

  /** Ends only by throwing. */
  public void follow(Watch watch) throws InterruptedException {
    try (watch;
        StopSignal signal = new StopSignal()) {
      // A watch has nothing to finish, and may be blocked on a reader that does not read.
      signal.onSignal(() -> signal.exitWith(Exit.DONE.code));
      while (true) {
        Optional<WatchEvent> event =
            obstacle == null || warned ? Optional.of(watch.take()) : watch.poll(POLL);
        event.ifPresent(this::show);
        checkObstacle();
      }
    }
  }

  private void show(WatchEvent event) {
    if (event instanceof WatchEvent.Ended ended) {
      throw CommandException.of(ended.why());
    } else if (event instanceof WatchEvent.OutOfTouch outOfTouch) {
      obstacle = outOfTouch.reason();
      since = started ? System.nanoTime() : since;
    } else if (event instanceof WatchEvent.Current) {
      if (warned) {
        console.warn("chord: back in touch");
      }
      obstacle = null;
      started = true;
      warned = false;
    } else {
      console.printJson(line.apply(event));
      since = System.nanoTime();
    }
  }

  private void checkObstacle() {
    Duration waited = Duration.ofNanos(System.nanoTime() - since);
    if (obstacle == null || warned || waited.compareTo(started ? GRACE : timeout) < 0) {
      return;
    } else if (!started) {
      throw CommandException.of(new Outcome.Unavailable<>(obstacle, true));
    }
    console.warn("chord: out of touch, and still trying: " + obstacle);
    warned = true;
  }
}
