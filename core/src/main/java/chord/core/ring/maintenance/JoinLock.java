package chord.core.ring.maintenance;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.ring.lookup.IterativeLookup;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.Neighbours;
import chord.core.ring.state.RingMessage.AcquireJoinLock;
import chord.core.ring.state.RingMessage.JoinLockHeld;
import chord.core.ring.state.RingMessage.ReleaseJoinLock;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage.Ack;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A lock that makes joiners choose their positions one at a time. If they chose at once, they would
 * all take load from the same nodes.
 *
 * <p>The owner of point zero grants it. A joiner holds it until the ring shows its new positions,
 * however slow the machines are. Only even load depends on it, so it need not be strict: a dead
 * joiner's lease runs out, and a joiner gives up on a long queue.
 */
public final class JoinLock {
  /** How a wait for the lock ended. */
  sealed interface Result {}

  /** The lock is held. It was granted by the position with these neighbours. */
  record Granted(Neighbours grantor) implements Result {}

  /** The endings without the lock. */
  enum Denied implements Result {
    GAVE_UP,
    /** The lookup of point zero failed. */
    UNREACHABLE
  }

  /** The side that grants the lock, as a lease. */
  public static final class Server {
    private final long leaseNanos;
    private @Nullable NodeId holder;
    private long renewedAt;

    public Server(Settings settings) {
      this.leaseNanos = LEASE_IN_TIMEOUTS * settings.probeTimeout().toNanos();
    }

    public Message acquire(NodeId joiner, long now) {
      if (holder == null || holder.equals(joiner) || now - renewedAt > leaseNanos) {
        holder = joiner;
        renewedAt = now;
        return new Ack();
      }
      return new JoinLockHeld(holder);
    }

    public void release(NodeId joiner) {
      if (joiner.equals(holder)) {
        holder = null;
      }
    }
  }

  private static final int LEASE_IN_TIMEOUTS = 4;
  private static final int LEAST_WAIT_IN_TIMEOUTS = 10;
  private static final int LONGEST_WAIT_IN_TIMEOUTS = 60;

  /** Between those two waits, a joiner gives up once this many others have gone before it. */
  private static final int LONG_QUEUE = 16;

  private final Rpc rpc;
  private final Scheduler scheduler;
  private final Events events;
  private final Settings settings;
  private final Set<NodeId> wentBefore = new HashSet<>();

  /** The new positions that their predecessors have yet to notify. */
  private final Set<Point> unlinked = new HashSet<>();

  private boolean hasReportedWait;
  private @Nullable Peer server;
  private Scheduler.@Nullable Timer timer;

  public JoinLock(Rpc rpc, Scheduler scheduler, Events events, Settings settings) {
    this.rpc = rpc;
    this.scheduler = scheduler;
    this.events = events;
    this.settings = settings;
  }

  void acquire(Peer member, Consumer<Result> then) {
    wentBefore.clear();
    ask(member, scheduler.nanoTime(), then);
  }

  public boolean isHeld() {
    return server != null;
  }

  /** Whether it is held, and no other joiner had it when it was asked for. */
  boolean isHeldWithoutWait() {
    return isHeld() && wentBefore.isEmpty();
  }

  /**
   * Releases the lock once each position has been notified by its predecessor. That one has heard
   * of it from its successor, so both know it by then.
   */
  void releaseWhenLinked(Collection<Position> positions) {
    if (isHeld()) {
      positions.forEach(position -> unlinked.add(position.point()));
      setTimer(settings.probeTimeout().multipliedBy(LEASE_IN_TIMEOUTS - 1), this::release);
    }
  }

  public void onLinked(Point position) {
    if (unlinked.remove(position) && unlinked.isEmpty()) {
      release();
    }
  }

  void release() {
    if (server != null && timer != null) {
      timer.cancel();
      rpc.tell(server, new ReleaseJoinLock());
      server = null;
    }
  }

  private void ask(Peer member, long since, Consumer<Result> then) {
    long asked = scheduler.nanoTime();
    IterativeLookup.fromOutside(
        rpc,
        Point.ZERO,
        member,
        result -> {
          if (!(result instanceof LookupResult.Found found)) {
            then.accept(Denied.UNREACHABLE);
            return;
          }
          Peer owner = found.owner().position().peer();
          rpc.call(
              owner,
              new AcquireJoinLock(),
              ack -> {
                server = owner;
                keepRenewing(owner);
                then.accept(new Granted(found.owner()));
              },
              refusal -> {
                reportLongWait(refusal, scheduler.nanoTime() - since);
                if (givesUp(refusal, scheduler.nanoTime() - since)) {
                  then.accept(Denied.GAVE_UP);
                } else {
                  scheduler.after(pauseAfter(asked), () -> ask(member, since, then));
                }
              });
        });
  }

  /** Longer where asking is slow, so that those who wait take little from the one that joins. */
  private Duration pauseAfter(long asked) {
    long took = scheduler.nanoTime() - asked;
    return settings
        .moment()
        .multipliedBy(4)
        .plusNanos(Math.min(8 * took, settings.probeTimeout().toNanos() / 8));
  }

  private void reportLongWait(Message refusal, long waitedNanos) {
    if (refusal instanceof JoinLockHeld held
        && waitedNanos >= settings.probeTimeout().toNanos()
        && !hasReportedWait) {
      hasReportedWait = true;
      events.report(Event.WAITING_TO_JOIN, held.holder());
    }
  }

  private boolean givesUp(Message refusal, long waitedNanos) {
    if (refusal instanceof JoinLockHeld occupied) {
      wentBefore.add(occupied.holder());
    }
    boolean inShortQueue = !wentBefore.isEmpty() && wentBefore.size() < LONG_QUEUE;
    int patience = inShortQueue ? LONGEST_WAIT_IN_TIMEOUTS : LEAST_WAIT_IN_TIMEOUTS;
    return waitedNanos >= patience * settings.probeTimeout().toNanos();
  }

  private void keepRenewing(Peer grantor) {
    setTimer(
        settings.probeTimeout().dividedBy(2),
        () -> {
          rpc.tell(grantor, new AcquireJoinLock());
          keepRenewing(grantor);
        });
  }

  private void setTimer(Duration delay, Runnable task) {
    if (timer != null) {
      timer.cancel();
    }
    timer = scheduler.after(delay, task);
  }
}
