package chord.sim.world;

import chord.core.port.Store;
import chord.core.transaction.Transaction;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A disk that outlives the processes that use it. A wiped disk is a new one.
 *
 * <p>Waiting transactions run as a group, and become durable together after a random delay. A crash
 * keeps a random prefix of those that have run and are not durable yet.
 */
public final class Disk {
  private final World world;
  private final RandomGenerator random;
  private final long longestSync;
  private final NavigableMap<byte[], byte[]> contents = new TreeMap<>(Arrays::compareUnsigned);
  private final Deque<DiskTransaction> unsynced = new ArrayDeque<>();
  private Duration syncLag = Duration.ZERO;
  private Duration extraSync = Duration.ZERO;
  private @Nullable Host user;
  private boolean full;
  private boolean stalled;
  private long reads;

  /** Each group commit takes up to {@code longestSync}. */
  public Disk(World world, Duration longestSync) {
    this.world = world;
    this.random = world.forkRandom();
    this.longestSync = longestSync.toNanos();
  }

  /** Another disk with what this one holds at this instant, as a snapshot of a volume has. */
  public Disk snapshot() {
    Disk copy = new Disk(world, Duration.ofNanos(longestSync));
    copy.contents.putAll(contents);
    return copy;
  }

  /** Makes each entry unreadable with this chance. No process may be using the disk. */
  public void damage(double chance) {
    contents.keySet().removeIf(key -> random.nextDouble() < chance);
  }

  /** Makes one entry unreadable. No process may be using the disk. */
  public void lose(byte[] key) {
    contents.remove(key);
  }

  /** Makes the disk lie: it reports a transaction done this long before it is durable. */
  public void acknowledgeEarly(Duration by) {
    syncLag = by;
  }

  /** Makes each later group commit take this much longer. */
  public void slowDown(Duration by) {
    extraSync = by;
  }

  /** Makes the store say that its disk has hung, or is back. */
  public void setStalled(boolean stalled) {
    this.stalled = stalled;
  }

  /** Makes the store say that it is full, or has room again. */
  public void setFull(boolean full) {
    this.full = full;
  }

  /** The store of one process, until it crashes. */
  public Store open(Host host) {
    if (user != null) {
      throw new IllegalStateException("disk in use by " + user);
    }
    user = host;
    host.onCrash(this::losePower);
    return new Session(host);
  }

  /** How many gets and scans its users have made, and entries that the scans have shown. */
  public long reads() {
    return reads;
  }

  /** A live, read-only view of what the disk holds, durable or not. */
  public NavigableMap<byte[], byte[]> contents() {
    return Collections.unmodifiableNavigableMap(contents);
  }

  /** Runs the work at once, from outside any process. Whatever it would change is discarded. */
  public <T> T inspect(Function<Store.Transaction, T> work) {
    return work.apply(new DiskTransaction(contents));
  }

  /** The same, on only what would outlast any crash. */
  public <T> T inspectSynced(Function<Store.Transaction, T> work) {
    NavigableMap<byte[], byte[]> synced = new TreeMap<>(contents);
    unsynced.descendingIterator().forEachRemaining(transaction -> transaction.undoIn(synced));
    return work.apply(new DiskTransaction(synced));
  }

  private void losePower() {
    for (int lost = random.nextInt(unsynced.size() + 1); lost > 0; lost--) {
      unsynced.removeLast().undoIn(contents);
    }
    unsynced.clear();
    user = null;
  }

  private final class Session implements Store {
    private final Host host;

    /** Each runs its work, and returns the way to report it done. */
    private List<Function<Transaction, Runnable>> waiting = new ArrayList<>();

    private boolean committing;

    Session(Host host) {
      this.host = host;
    }

    @Override
    public <T> void submit(Function<Transaction, T> work, Consumer<T> done) {
      waiting.add(
          transaction -> {
            T result = work.apply(transaction);
            return () -> done.accept(result);
          });
      commitSoon();
    }

    @Override
    public boolean isFull() {
      return full;
    }

    @Override
    public boolean isStalled() {
      return stalled;
    }

    private void commitSoon() {
      if (!committing && !waiting.isEmpty()) {
        committing = true;
        host.execute(this::commit);
      }
    }

    private void commit() {
      List<Function<Transaction, Runnable>> group = waiting;
      waiting = new ArrayList<>();
      List<Runnable> reports = new ArrayList<>();
      for (Function<Transaction, Runnable> work : group) {
        DiskTransaction transaction = new DiskTransaction(contents);
        reports.add(work.apply(transaction));
        transaction.apply();
        reads += transaction.reads();
        unsynced.add(transaction);
      }
      Duration delay = extraSync.plusNanos((long) (longestSync * random.nextDouble()));
      host.after(delay.plus(syncLag), () -> group.forEach(synced -> unsynced.removeFirst()));
      host.after(
          delay,
          () -> {
            reports.forEach(host::execute);
            committing = false;
            commitSoon();
          });
    }
  }
}
