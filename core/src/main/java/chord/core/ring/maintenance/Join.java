package chord.core.ring.maintenance;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.id.Position;
import chord.core.port.Event;
import chord.core.port.Ports;
import chord.core.ring.lookup.IterativeLookup;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.VirtualNode;
import chord.core.ring.state.VirtualNodes;
import chord.core.rpc.Rpc;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Chord's create and join: chooses any positions that the node still lacks, and finds the
 * neighbours of each.
 */
public final class Join {
  private static final int ATTEMPTS_BEFORE_NOTICE = 20;

  /** Positions are kept for good, so a choice made on a poor view of the ring is made again. */
  private static final int MOST_CHOICES = 4;

  private final Rpc rpc;
  private final Ports ports;
  private final Settings settings;
  private final VirtualNodes vnodes;
  private final BootstrapPeers bootstrapPeers;
  private final JoinLock joinLock;
  private final Runnable onGrowth;
  private final Map<Position, LookupResult.Found> places =
      new TreeMap<>(Comparator.comparing(Position::point));
  private PositionIndices indices;
  private boolean mustJoin;
  private boolean ringIsBusy;
  private Runnable done = () -> {};
  private int attempts;
  private int choices;
  private int lookups;

  /** Tells {@code onGrowth} of the positions that a {@link SlowStart} adds later. */
  public Join(
      Rpc rpc,
      Ports ports,
      Settings settings,
      VirtualNodes vnodes,
      BootstrapPeers bootstrapPeers,
      PositionIndices indices,
      JoinLock joinLock,
      Runnable onGrowth) {
    this.rpc = rpc;
    this.ports = ports;
    this.settings = settings;
    this.vnodes = vnodes;
    this.bootstrapPeers = bootstrapPeers;
    this.indices = indices;
    this.joinLock = joinLock;
    this.onGrowth = onGrowth;
  }

  /** A node that finds no member keeps trying if it {@code mustJoin}, and else creates a ring. */
  public void start(boolean mustJoin, Runnable done) {
    this.mustJoin = mustJoin;
    this.done = done;
    attempt();
  }

  private void attempt() {
    Runnable ifNone = mustJoin ? this::retry : this::create;
    if (bootstrapPeers.targets().isEmpty()) {
      ports.scheduler().execute(ifNone);
    } else {
      bootstrapPeers.findMember(member -> member.ifPresentOrElse(this::join, ifNone));
    }
  }

  /**
   * The paper's create. There a lone node is its own successor. Here its positions form a ring,
   * which {@link RingMerge} joins to any other part that appears.
   */
  private void create() {
    take(PositionIndices.fill(kept(), settings.positions()), done);
  }

  /**
   * The paper's join, through any member of the ring. There the joiner learns only its successor.
   * Here it first chooses its positions, and each starts with a predecessor and a whole successor
   * list, as in Zave's protocol.
   */
  private void join(Peer member) {
    choose(member, () -> findPlaces(member));
  }

  private void retry() {
    if (++attempts == ATTEMPTS_BEFORE_NOTICE) {
      ports
          .events()
          .report(Event.WAITING_FOR_SEEDS, "no answer yet from " + bootstrapPeers.addresses());
    }
    attemptLater();
  }

  private void attemptLater() {
    ports.scheduler().after(settings.probeTimeout().dividedBy(4), this::attempt);
  }

  private void choose(Peer member, Runnable then) {
    int count = settings.positions();
    List<Integer> lowest = PositionIndices.fill(kept(), count);
    if (kept().size() >= count) {
      take(lowest, then);
      return;
    }
    Consumer<PositionChoice.Result> onChoice =
        choice -> {
          ringIsBusy = choice.ringIsBusy();
          if (choice.informed() || ++choices >= MOST_CHOICES) {
            take(choice.indices(), then);
          } else {
            joinLock.release();
            attemptLater();
          }
        };
    joinLock.acquire(
        member,
        result -> {
          if (result instanceof JoinLock.Granted lock) {
            new PositionChoice(rpc, member, kept(), count, onChoice)
                .start(lock.grantor(), settings.successors());
          } else if (result == JoinLock.Denied.UNREACHABLE) {
            onChoice.accept(new PositionChoice.Result(lowest, false, false));
          } else {
            // Many joiners that choose from one view of the ring do worse than chance.
            take(lowest, then);
          }
        });
  }

  private List<Integer> kept() {
    return indices.chosen().isEmpty() ? List.of(0) : indices.chosen();
  }

  /** Stores the indices and takes their positions, unless the node has enough already. */
  private void take(List<Integer> chosen, Runnable then) {
    if (indices.chosen().size() >= chosen.size()) {
      then.run();
      return;
    }
    indices = new PositionIndices(chosen, indices.save());
    vnodes.reset(rpc.self(), chosen);
    indices.save().accept(chosen, then);
  }

  private void findPlaces(Peer member) {
    places.clear();
    lookups = 0;
    for (VirtualNode vnode : vnodes.all()) {
      Position position = vnode.position();
      IterativeLookup.fromOutside(rpc, position.point(), member, found -> onPlace(position, found));
    }
  }

  private void onPlace(Position position, LookupResult result) {
    if (result instanceof LookupResult.Found found) {
      places.put(position, found);
    }
    if (++lookups < vnodes.size()) {
      return;
    }
    boolean joined = places.size() == vnodes.size();
    if (!joined) {
      joinLock.release();
    } else if (startsSlowly()) {
      ports.events().report(Event.SLOW_START, places.size() + " positions");
      new SlowStart(rpc, ports.scheduler(), settings, vnodes, joinLock, places, onGrowth).start();
    } else {
      places.forEach(vnodes::enter);
      joinLock.releaseWhenLinked(places.keySet());
    }
    if (joined || !mustJoin) {
      done.run();
    } else {
      retry();
    }
  }

  /**
   * A member that restarts has copies, which fewer positions would move away. A joiner that has
   * queued for the lock is likely to have others behind it, whom it must not hold up.
   */
  private boolean startsSlowly() {
    return mustJoin && ringIsBusy && joinLock.isHeldWithoutWait();
  }
}
