package chord.core.replication.leader.reconfig;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.port.Scheduler;
import java.util.Set;

/**
 * Notices nodes that appear in this node's successor lists. The first begins a <em>wave</em> of
 * four probe timeouts, in which moves hold back for these reasons:
 *
 * <ul>
 *   <li>The nodes of a new ring join one after the other. A group that grew at each would be moved
 *       again at the next.
 *   <li>Nodes that restart together find each other a moment apart. Until then each takes arcs of
 *       the others for its own, and would move their copies.
 * </ul>
 *
 * <p>It also begins a longer <em>warm-up</em>. A node that has just started is slow until its code
 * is compiled, and clients need what speed it has.
 */
public final class Arrivals {
  private static final int TICKS_PER_TIMEOUT = 8;
  private static final int WAVE_TICKS = 4 * TICKS_PER_TIMEOUT;
  private static final int WARM_UP_TICKS = 12 * TICKS_PER_TIMEOUT;

  /** With no arrival for this long, no more are expected. */
  private static final int CALM_TICKS = 6;

  private final Scheduler scheduler;
  private final Settings settings;
  private final Runnable onChange;
  private Set<NodeId> nodes = Set.of();
  private int waveTicks = WAVE_TICKS;
  private int warmUpTicks = WARM_UP_TICKS;
  private int calmTicks;
  private long waves;

  /** Tells {@code onChange} whenever a move that had to wait may start. */
  public Arrivals(Scheduler scheduler, Settings settings, Runnable onChange) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.onChange = onChange;
  }

  /** Takes all the other nodes that the lists have now. */
  public void noteNodes(Set<NodeId> now) {
    if (!nodes.containsAll(now)) {
      calmTicks = 0;
      if (!isInWave()) {
        beginWave();
      }
    }
    nodes = now;
  }

  /** A warm-up runs to its end, or a node that comes and goes would keep moves at their slowest. */
  private void beginWave() {
    if (!isTicking()) {
      tickLater();
    }
    if (warmUpTicks == WARM_UP_TICKS) {
      warmUpTicks = 0;
    }
    waves++;
    waveTicks = 0;
  }

  /** Whether more nodes are likely to be on their way. */
  public boolean areUnderWay() {
    return isInWave() && calmTicks < CALM_TICKS;
  }

  /** Whether those are the first that this node has seen since its start. */
  public boolean areFirst() {
    return waves == 1;
  }

  /** Whether a wave began less than a probe timeout ago. */
  boolean haveJustBegun() {
    return waveTicks < TICKS_PER_TIMEOUT;
  }

  /** How much of the warm-up has passed, from 0 to 1. */
  double warmth() {
    return (double) warmUpTicks / WARM_UP_TICKS;
  }

  private boolean isInWave() {
    return waveTicks < WAVE_TICKS;
  }

  private void tickLater() {
    scheduler.after(settings.probeTimeout().dividedBy(TICKS_PER_TIMEOUT), this::tick);
  }

  private boolean isTicking() {
    return isInWave() || warmUpTicks < WARM_UP_TICKS;
  }

  private void tick() {
    waveTicks++;
    warmUpTicks = Math.min(WARM_UP_TICKS, warmUpTicks + 1);
    if (isTicking()) {
      tickLater();
    }
    if (++calmTicks == CALM_TICKS || waveTicks % TICKS_PER_TIMEOUT == 0 || !isTicking()) {
      onChange.run();
    }
  }
}
