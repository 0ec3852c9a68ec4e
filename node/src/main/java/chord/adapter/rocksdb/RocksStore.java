package chord.adapter.rocksdb;

import chord.adapter.loop.Yields;
import chord.core.port.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import org.rocksdb.PerfLevel;

/**
 * The store on disk. It does group commit: one thread runs all waiting transactions on a {@link
 * SeparatingStore}, syncs them together, and hands their results to the loop in one task. The
 * longer a sync takes, the more the next one carries.
 *
 * <p>The first failure ends it: nothing in that group or after it is reported done.
 */
public final class RocksStore implements Store, AutoCloseable {
  private static final long MEASURE_EVERY_NANOS = 500_000_000;
  private static final long MEASURE_EVERY_BYTES = 256 << 10;
  private static final long CHECK_EVERY_NANOS = 250_000_000;
  private static final int GROUP_TRANSACTIONS = 1024;
  private static final long GROUP_BYTES = 4 << 20;

  /**
   * A larger group spends so little of its time on the sync that waiting for more gains nothing.
   */
  private static final long SMALL_GROUP_BYTES = 32 << 10;

  /** Deletes free no room until RocksDB has them, so changes must not rest in the journal. */
  private static final long CHECKPOINT_EVERY_NANOS = 500_000_000;

  private final Database database;
  private final SeparatingStore store;
  private final Executor loop;
  private final Executor afterFlushes;
  private final Consumer<Throwable> onFailure;
  private final Thread thread = new Thread(this::run, "chord-store");
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private final Yields yields = new Yields();

  /** Each runs its work, and returns the way to report it done. The core bounds how many wait. */
  private final Queue<Function<Transaction, Runnable>> waiting = new ConcurrentLinkedQueue<>();

  private volatile boolean closed;
  private volatile boolean full;
  private boolean wakeDue;

  /** Whether the last group had several transactions, and was small. */
  private boolean busy;

  private long checkedAt = System.nanoTime();
  private long free;
  private long unmeasuredBytes;
  private long checkpointAt = System.nanoTime() + CHECKPOINT_EVERY_NANOS;

  private long measuredAt = System.nanoTime() - MEASURE_EVERY_NANOS;

  RocksStore(
      Database database, Executor loop, Executor afterFlushes, Consumer<Throwable> onFailure) {
    this.database = database;
    this.store = SeparatingStore.open(database);
    this.loop = loop;
    this.afterFlushes = afterFlushes;
    this.onFailure = onFailure;
    thread.start();
  }

  /**
   * Opens the store in the directory, or makes one there.
   *
   * @param afterFlushes runs a task on the loop, once its ready work is done and its frames have
   *     left
   * @param onFailure hears, on the store's thread, of a failed disk, of damage, or of a bug in a
   *     transaction
   * @throws StoreException if the directory cannot be used
   */
  public static RocksStore open(
      Path directory, Executor loop, Executor afterFlushes, Consumer<Throwable> onFailure) {
    return new RocksStore(new Database(directory, Volume::of), loop, afterFlushes, onFailure);
  }

  /**
   * Moves the store of a directory that is not open to where {@link RocksArchive} finds it, so that
   * the next {@link #open} makes an empty one. After a crash, either nothing has moved or the next
   * start finishes the move.
   *
   * @throws StoreException if the directory cannot be used
   */
  public static void setAside(Path directory) {
    DataDirectory.setAside(directory);
  }

  @Override
  public <T> void submit(Function<Transaction, T> work, Consumer<T> done) {
    waiting.add(
        transaction -> {
          T result = work.apply(transaction);
          return () -> done.accept(result);
        });
    if (!wakeDue) {
      wakeDue = true;
      afterFlushes.execute(this::wake);
    }
  }

  /** Waits until the loop is idle, or the first transaction would get a sync to itself. */
  private void wake() {
    wakeDue = false;
    LockSupport.unpark(thread);
  }

  @Override
  public boolean isFull() {
    return full;
  }

  /** Finishes the group in hand, drops the transactions that wait, and frees the directory. */
  @Override
  public void close() {
    closed = true;
    LockSupport.unpark(thread);
    ended.join();
  }

  @SuppressWarnings("try") // The background jobs are only started and stopped here.
  private void run() {
    try (store;
        Reclaimer reclaimer = new Reclaimer(database, store.garbage());
        Scrubber scrubber = new Scrubber(database, store.log().files())) {
      database.rocks().setPerfLevel(PerfLevel.DISABLE); // Holds for this thread only.
      ValueCollector collector =
          new ValueCollector(store, database.volume().reserve(), System.nanoTime());
      while (!closed) {
        long now = System.nanoTime();
        checkBackgroundIfDue(now);
        checkpointIfDue(now);
        measureRoom(now);
        long rest = collector.step(now, free);
        if (waiting.isEmpty()) {
          LockSupport.parkNanos(this, Math.min(rest, MEASURE_EVERY_NANOS));
        } else {
          commitGroup();
        }
      }
      // Damage to the journal's last entry would pass for a crash.
      if (!store.isCheckpointed()) {
        store.checkpoint();
      }
    } catch (RuntimeException | Error e) {
      onFailure.accept(e);
    } finally {
      ended.complete(true);
    }
  }

  private void checkBackgroundIfDue(long now) {
    if (now - checkedAt >= CHECK_EVERY_NANOS) {
      checkedAt = now;
      database.checkBackground();
    }
  }

  private void checkpointIfDue(long now) {
    if (store.isCheckpointed()) {
      checkpointAt = now + CHECKPOINT_EVERY_NANOS;
    } else if (now - checkpointAt >= 0) {
      store.checkpoint();
      checkpointAt = now + CHECKPOINT_EVERY_NANOS;
    }
  }

  private void measureRoom(long now) {
    if (now - measuredAt >= MEASURE_EVERY_NANOS / 10 || unmeasuredBytes >= MEASURE_EVERY_BYTES) {
      measuredAt = now;
      unmeasuredBytes = 0;
      free = database.volume().free().getAsLong();
      full = database.volume().isFullAt(free);
      store.garbage().measureOverwrites(full);
    }
  }

  private void commitGroup() {
    if (busy) {
      // On shared cores, the threads that are ready to run may have more for this group.
      yields.yieldUnlessPaused();
    }
    List<Runnable> reports = new ArrayList<>();
    while (!waiting.isEmpty()
        && reports.size() < GROUP_TRANSACTIONS
        && store.bytes() < GROUP_BYTES) {
      reports.add(waiting.remove().apply(store));
    }
    busy = reports.size() > 1 && store.bytes() < SMALL_GROUP_BYTES;
    unmeasuredBytes += store.bytes();
    store.commit();
    measureRoom(System.nanoTime());
    loop.execute(() -> reports.forEach(Runnable::run));
  }
}
