package chord.adapter.loop;

import chord.core.port.Scheduler;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Bounds the memory that one protocol's clients can make a node hold outside its core: requests
 * that are arriving or under way, and responses that have not been read. Lives on the loop.
 *
 * <p>Each call or connection has an {@link Account}. When there is no room, gRPC refuses the call,
 * and memcached and DynamoDB stop reading the connection until it is woken. Each has a budget of
 * its own, or calls that are retried could take the room for ever from connections that wait.
 *
 * <p>Only a client that stalls can keep room from being freed. So a sweep each second cuts off
 * those that have neither sent nor read for too long, and much sooner while others lack room.
 */
public final class MemoryBudget {
  /** The call or connection behind an account. */
  public interface Holder {
    /** Whether it cannot free what it holds until the client sends or reads. */
    boolean awaitsClient();

    void cutOff();

    /** Some room has been freed since it was refused. Must not take any before it returns. */
    default void wake() {}
  }

  /** How much of the limit a request may fill. The rest is kept for those of a higher priority. */
  public enum Priority {
    LOW(2),
    MEDIUM(3),
    HIGH(4);

    private final int quarters;

    Priority(int quarters) {
      this.quarters = quarters;
    }
  }

  private static final Duration SWEEP_EVERY = Duration.ofSeconds(1);
  private static final int STALL_SECONDS_WHEN_SHORT = 5;

  private final Scheduler loop;
  private final long limit;
  private final long ownBytes;
  private final int stallSeconds;
  private final Set<Account> open = new LinkedHashSet<>();
  private final Set<Holder> waiting = new LinkedHashSet<>();
  private long shared;
  private boolean shortOfRoom;
  private boolean sweeping;

  /**
   * Makes an empty budget.
   *
   * @param ownBytes what each account may hold without counting towards the limit
   * @param stallSeconds how long a client may stall while nobody lacks room
   */
  public MemoryBudget(Scheduler loop, long limit, long ownBytes, int stallSeconds) {
    this.loop = loop;
    this.limit = limit;
    this.ownBytes = ownBytes;
    this.stallSeconds = stallSeconds;
  }

  /** A tenth of the heap, from {@code least} to 64 MiB. */
  public static long heapShare(long least) {
    return Math.max(least, Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 10));
  }

  /** The bytes that count towards the limit. */
  public long shared() {
    return shared;
  }

  /** What one call or connection holds. */
  public final class Account {
    private final Holder holder;
    private long held;
    private int secondsStalled;

    public Account(Holder holder) {
      this.holder = holder;
    }

    /** Has the sweep watch it until it is closed. False if {@code mostOpen} are open already. */
    public boolean open(int mostOpen) {
      if (open.size() >= mostOpen) {
        shortOfRoom = true;
        return false;
      }
      open.add(this);
      keepSweeping();
      return true;
    }

    /** What it holds goes on counting until that is given back. */
    public void close() {
      open.remove(this);
    }

    public long held() {
      return held;
    }

    public boolean hasRoom(long bytes, Priority priority) {
      long more = sharedPart(bytes);
      boolean room = more <= 0 || shared + more <= limit / 4 * priority.quarters;
      shortOfRoom |= !room;
      return room;
    }

    /** Holds the bytes, if there is room for them. */
    public boolean take(long bytes, Priority priority) {
      boolean room = hasRoom(bytes, priority);
      if (room) {
        add(bytes);
      }
      return room;
    }

    /** Holds bytes whether or not there is room, or with a minus sign gives them back. */
    public void add(long bytes) {
      long more = sharedPart(bytes);
      held += bytes;
      shared += more;
      if (more < 0 && !waiting.isEmpty()) {
        waiting.forEach(Holder::wake);
        waiting.clear();
      }
    }

    /** Has the holder woken when any account next gives room back. */
    public void awaitRoom() {
      waiting.add(holder);
    }

    /** The client has sent a whole request, or has read some responses. */
    public void noteProgress() {
      secondsStalled = 0;
    }

    private long sharedPart(long bytes) {
      return Math.max(0, held + bytes - ownBytes) - Math.max(0, held - ownBytes);
    }
  }

  private void keepSweeping() {
    if (!sweeping && !open.isEmpty()) {
      sweeping = true;
      loop.after(SWEEP_EVERY, this::sweep);
    }
  }

  private void sweep() {
    int allowed = shortOfRoom || !waiting.isEmpty() ? STALL_SECONDS_WHEN_SHORT : stallSeconds;
    for (Account account : List.copyOf(open)) {
      account.secondsStalled = account.holder.awaitsClient() ? account.secondsStalled + 1 : 0;
      if (account.secondsStalled > allowed) {
        account.holder.cutOff();
      }
    }
    shortOfRoom = false;
    sweeping = false;
    keepSweeping();
  }
}
