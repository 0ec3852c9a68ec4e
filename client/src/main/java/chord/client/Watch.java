package chord.client;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A watch whose events wait until they are taken. Safe to share between threads.
 *
 * <pre>{@code
 * try (Watch watch = chord.watch("config")) {
 *   while (true) {
 *     WatchEvent event = watch.take();
 *     if (event instanceof WatchEvent.KeyChanged change) {
 *       apply(change.found());
 *     } else if (event instanceof WatchEvent.Ended) {
 *       break;
 *     }
 *   }
 * }
 * }</pre>
 *
 * <p>While more than 1 MiB of events waits, the node holds this watch's changes back, and later
 * skips to the latest values. The client's other watches go on.
 */
public final class Watch implements WatchHandle {
  private static final int PAUSE_BYTES = 1 << 20;
  private static final int EVENT_OVERHEAD = 256;

  private final Queue<WatchEvent> events = new ArrayDeque<>();
  private final ClientWatch source;
  private long bytes;
  private boolean paused;

  /** Takes the way to make a watch for a listener. */
  Watch(Function<Consumer<WatchEvent>, ClientWatch> create) {
    source = create.apply(this::add);
    source.start();
  }

  /** Waits for the next event. Once that is {@link WatchEvent.Ended}, it always is. */
  public synchronized WatchEvent take() throws InterruptedException {
    while (events.isEmpty()) {
      wait();
    }
    return next();
  }

  /** The same, but empty if no event comes in time. */
  public synchronized Optional<WatchEvent> poll(Duration timeout) throws InterruptedException {
    long began = System.nanoTime();
    while (events.isEmpty()) {
      long left = TimeUnit.NANOSECONDS.convert(timeout) - (System.nanoTime() - began);
      if (left <= 0) {
        return Optional.empty();
      }
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    return Optional.of(next());
  }

  @Override
  public void close() {
    source.close();
  }

  private synchronized void add(WatchEvent event) {
    events.add(event);
    bytes += weight(event);
    if (!paused && bytes > PAUSE_BYTES) {
      paused = true;
      source.setPaused(true);
    }
    notifyAll();
  }

  private WatchEvent next() {
    WatchEvent event = events.element();
    if (!(event instanceof WatchEvent.Ended)) {
      bytes -= weight(events.remove());
    }
    if (paused && bytes <= PAUSE_BYTES / 2) {
      paused = false;
      source.setPaused(false);
    }
    return event;
  }

  private static int weight(WatchEvent event) {
    if (event instanceof WatchEvent.KeyChanged change && change.found() != null) {
      return EVENT_OVERHEAD + change.found().getSerializedSize();
    } else if (event instanceof WatchEvent.ItemChanged change && change.found() != null) {
      return EVENT_OVERHEAD + change.found().getSerializedSize();
    }
    return EVENT_OVERHEAD;
  }
}
