package chord.adapter.memcached;

import chord.core.port.Scheduler;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Bounds the memory that all connections hold: data that is arriving, requests that are under way,
 * and replies that have not been read. Whoever finds no room waits, and reads no more meanwhile.
 *
 * <p>Each connection has a little of its own, so small requests pass whatever the others do. Work
 * done ahead may fill only half of the rest, and long lines a quarter more. The last quarter is for
 * each connection's oldest request, which waits for no other. So the room always frees itself
 * unless a client stalls. While room is short, such a client is cut off.
 */
final class Budget {
  static final long OWN_BYTES = 16 << 10;
  static final long AHEAD_BYTES = 8 << 20;

  /** A quarter of it holds the largest value. */
  static final long LEAST_LIMIT = 20 << 20;

  private static final Duration SWEEP_EVERY = Duration.ofSeconds(1);
  private static final int PATIENCE_SWEEPS = 5;

  /** A connection, as far as the budget knows it. */
  interface Holder {
    /** Some room has been freed. Must not take any before it returns. */
    void wake();

    /** Whether it is up to the client to send or to read. */
    boolean awaitsClient();

    void cutOff();
  }

  private final Scheduler scheduler;
  private final long limit;
  private final Set<Account> holding = new LinkedHashSet<>();
  private final Set<Holder> waiting = new LinkedHashSet<>();
  private long shared;
  private boolean sweeping;

  Budget(Scheduler scheduler, long limit) {
    this.scheduler = scheduler;
    this.limit = limit;
  }

  /** The bytes held beyond the connections' own. */
  long shared() {
    return shared;
  }

  /** What one connection holds. */
  final class Account {
    private final Holder holder;
    private long held;
    private int sweepsStalled;

    Account(Holder holder) {
      this.holder = holder;
    }

    /** False if there is no room. If that is for its oldest request, the holder will be woken. */
    boolean take(long bytes, boolean forOldest) {
      if (!forOldest) {
        return (bytes == 0 || held + bytes <= AHEAD_BYTES) && takeWithin(limit / 2, bytes);
      }
      boolean taken = takeWithin(limit, bytes);
      if (!taken) {
        waiting.add(holder);
      }
      return taken;
    }

    /** For a long line, which cannot wait for room. */
    boolean takeForLine(long bytes) {
      return takeWithin(limit / 4 * 3, bytes);
    }

    private boolean takeWithin(long bound, long bytes) {
      long more = beyondOwn(held + bytes) - beyondOwn(held);
      if (more > 0 && shared + more > bound) {
        sweepSoon();
        return false;
      }
      add(bytes);
      return true;
    }

    /** Counts bytes whether or not there is room, or with a minus sign gives them back. */
    void add(long bytes) {
      long more = beyondOwn(held + bytes) - beyondOwn(held);
      held += bytes;
      shared += more;
      if (more > 0) {
        holding.add(this);
      } else if (more < 0) {
        if (held <= OWN_BYTES) {
          holding.remove(this);
        }
        waiting.forEach(Holder::wake);
        waiting.clear();
      }
    }

    /** The client has sent a whole request, or has read some replies. */
    void noteProgress() {
      sweepsStalled = 0;
    }
  }

  private static long beyondOwn(long held) {
    return Math.max(0, held - OWN_BYTES);
  }

  private void sweepSoon() {
    if (!sweeping) {
      sweeping = true;
      scheduler.after(SWEEP_EVERY, this::sweep);
    }
  }

  private void sweep() {
    sweeping = false;
    for (Account account : List.copyOf(holding)) {
      if (account.holder.awaitsClient() && ++account.sweepsStalled > PATIENCE_SWEEPS) {
        account.holder.cutOff();
      }
    }
    if (!waiting.isEmpty()) {
      sweepSoon();
    }
  }
}
