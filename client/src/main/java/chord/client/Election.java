package chord.client;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Chooses one leader among candidates, in the order in which they came. The leader is the holder of
 * the lock with the election's name, and its label tells the others where to find it. Safe to share
 * between threads.
 */
public final class Election {
  private final Locks locks;
  private final String name;
  private final Duration ttl;
  private final AtomicReference<@Nullable Lease> won = new AtomicReference<>();

  Election(Locks locks, String name, Duration ttl) {
    this.locks = locks;
    this.name = name;
    this.ttl = ttl;
  }

  /**
   * Waits until this candidate leads, as {@link Locks#acquire} does. It leads until the lease is
   * closed or lost. Interrupt the thread to withdraw.
   */
  public Outcome<Lease> campaign(String label) throws InterruptedException {
    Outcome<Lease> outcome = locks.labelled(label).acquire(name, ttl);
    if (outcome instanceof Outcome.Ok<Lease> ok) {
      won.set(ok.value());
    }
    return outcome;
  }

  /** Closes the lease that the latest campaign won, if there is one. */
  public void resign() {
    Lease lease = won.getAndSet(null);
    if (lease != null) {
      lease.close();
    }
  }

  /** Reads who leads; {@link Outcome.NotFound} if nobody does. */
  public Outcome<LockHolder> leader() {
    return locks.holder(name);
  }

  /**
   * Tells the listener who leads, and then of each change. Empty means that nobody does. It may
   * skip a leader, and keeps silent while the ring is out of reach. The listener runs on the
   * client's I/O thread, and must not block.
   *
   * @throws IllegalArgumentException if the election's name is empty or too long
   */
  public WatchHandle observe(Consumer<Optional<LockHolder>> listener) {
    LockName lock = new LockName(name);
    if (lock.brokenRule().isPresent()) {
      throw new IllegalArgumentException(lock.brokenRule().get());
    }
    return locks.watch(
        lock,
        event -> {
          if (event instanceof WatchEvent.KeyChanged change) {
            listener.accept(Optional.ofNullable(change.found()).map(LockHolder::of));
          }
        });
  }
}
