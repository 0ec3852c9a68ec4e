package chord.server;

import chord.core.port.Scheduler;
import chord.core.port.Store;
import chord.core.replication.replica.StoreFormat;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;

/**
 * Notices a disk that has hung. Lives on the loop.
 *
 * <p>A node may be idle, or read only from memory, so a probe is synced now and then. The store has
 * stalled if it finishes no transaction for several ticks while a probe waits. A long queue that
 * moves is no stall. Nor is a pause of the process, since ticks are counted and no clock is read.
 */
final class WatchedStore implements Store {
  private static final Duration TICK = Duration.ofSeconds(1);
  private static final int TICKS_BETWEEN_PROBES = 2;
  private static final int TICKS_TO_STALL = 4;

  private final Store store;
  private final Scheduler loop;
  private final Logger log;
  private long ticks;
  private int ticksWithoutProgress;
  private boolean probing;

  WatchedStore(Store store, Scheduler loop, Logger log) {
    this.store = store;
    this.loop = loop;
    this.log = log;
    loop.execute(() -> loop.after(TICK, this::tick));
  }

  @Override
  public <T> void submit(Function<Transaction, T> work, Consumer<T> done) {
    store.submit(
        work,
        result -> {
          if (isStalled()) {
            log.info("the disk answers again");
          }
          ticksWithoutProgress = 0;
          done.accept(result);
        });
  }

  @Override
  public boolean isFull() {
    return store.isFull();
  }

  @Override
  public boolean isStalled() {
    return ticksWithoutProgress >= TICKS_TO_STALL;
  }

  private void tick() {
    if (probing && ++ticksWithoutProgress == TICKS_TO_STALL) {
      log.warn("the disk has finished no write for {} s; check it", TICKS_TO_STALL);
    } else if (!probing && ++ticks % TICKS_BETWEEN_PROBES == 0) {
      probing = true;
      write(disk -> disk.delete(new byte[] {StoreFormat.PROBE}), () -> probing = false);
    }
    loop.after(TICK, this::tick);
  }
}
