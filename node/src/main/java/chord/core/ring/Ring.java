package chord.core.ring;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.port.Scheduler;
import chord.core.ring.RingMessage.Absent;
import chord.core.ring.RingMessage.Check;
import chord.core.ring.RingMessage.Goodbye;
import chord.core.ring.RingMessage.Nudge;
import chord.core.ring.RingMessage.Route;
import chord.core.ring.RingMessage.Routed;
import chord.core.ring.RingMessage.Stabilize;
import chord.core.ring.RingMessage.Stabilized;
import chord.core.ring.RingMessage.Step;
import chord.core.ring.RingMessage.Suggest;
import chord.core.rpc.Contacts;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage.Ack;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node's part of the Chord ring: its positions, their upkeep, and lookups. */
public final class Ring {
  /** The chores that run while the node is on the ring, unless it is frozen. */
  private record Upkeep(Stabilization stabilization, FingerRefresh fingers, Merge merge) {}

  private final Rpc rpc;
  private final Ports ports;
  private final Settings settings;
  private final Acquaintances acquaintances;
  private final Tables tables;
  private final RecursiveLookups recursive;
  private final List<Runnable> listeners = new ArrayList<>();
  private @Nullable Upkeep upkeep;
  private boolean present;

  /**
   * The node must belong to a ring already. It is absent until {@link #join} or {@link #assume}.
   */
  public Ring(Rpc rpc, Ports ports, Settings settings, Acquaintances acquaintances) {
    this.rpc = rpc;
    this.ports = ports;
    this.settings = settings;
    this.acquaintances = acquaintances;
    int successors = Math.max(settings.successors(), rpc.charter().replicas() - 1);
    this.tables = new Tables(rpc.self(), settings.positions(), successors);
    this.recursive = new RecursiveLookups(rpc, ports.scheduler(), settings, tables, this::drop);
    rpc.serve(RingMessage.class, this::handle);
    rpc.contacts()
        .addListener(
            new Contacts.Listener() {
              @Override
              public void onSilent(Peer peer) {
                drop(peer.id());
              }

              @Override
              public void onBack(Peer peer) {
                if (upkeep != null) {
                  upkeep.merge().onBack(peer);
                }
              }
            });
  }

  /**
   * Takes this node's positions. If no acquaintance leads into the ring, a newcomer keeps trying,
   * while a founder or a restarted member starts alone and merges with the others as they appear.
   */
  public void join(boolean newcomer, Runnable done) {
    Consumer<Boolean> attempted =
        joined -> {
          if (joined || !newcomer) {
            resume();
            done.run();
          } else {
            ports.scheduler().after(settings.probeTimeout().dividedBy(4), () -> join(true, done));
          }
        };
    if (acquaintances.size() == 0) {
      ports.scheduler().execute(() -> attempted.accept(false));
    } else {
      new Join(rpc, tables, attempted).start(acquaintances);
    }
  }

  /** Takes this node's positions with tables that were worked out elsewhere, frozen. */
  public void assume(List<Table> given) {
    given.forEach(table -> tables.set(tables.atOrAfter(table.position().point()), table));
    present = true;
  }

  /** Goes on the ring with the tables as they stand, and starts their upkeep. */
  public void resume() {
    freeze();
    Scheduler scheduler = ports.scheduler();
    Stabilization stabilization =
        new Stabilization(rpc, scheduler, settings, tables, this::onChange);
    upkeep =
        new Upkeep(
            stabilization,
            new FingerRefresh(rpc, scheduler, settings, tables, this::drop),
            new Merge(rpc, ports, settings, tables, acquaintances, stabilization));
    present = true;
    tables.all().forEach(this::remember);
    listeners.forEach(Runnable::run);
  }

  /** Stops all upkeep. Lookups go on, over tables that no longer change. */
  public void freeze() {
    if (upkeep != null) {
      upkeep.stabilization().stop();
      upkeep.fingers().stop();
      upkeep.merge().stop();
      upkeep = null;
    }
  }

  /** Gives up all positions, and tells the neighbours. The node can still look points up. */
  public void withdraw() {
    freeze();
    present = false;
    tables.all().stream()
        .flatMap(table -> Stream.of(table.predecessor().peer(), table.successor().peer()))
        .distinct()
        .forEach(neighbour -> rpc.tell(neighbour, new Goodbye()));
    listeners.forEach(Runnable::run);
  }

  /** Calls the listener, inline, after each change to an arc or a successor list. */
  public void addListener(Runnable listener) {
    listeners.add(listener);
  }

  /** The tables of this node's positions in ring order; none while it is not on the ring. */
  public List<Table> tables() {
    return present ? tables.all() : List.of();
  }

  /** The table of the local position whose arc holds the point. */
  public @Nullable Table tableOwning(Point point) {
    return present && tables.owns(point) ? tables.get(tables.atOrAfter(point)) : null;
  }

  /** Other nodes that may be on the ring: old neighbours, and whoever has been in touch lately. */
  public List<Peer> knownPeers() {
    Map<NodeId, Peer> known = new LinkedHashMap<>();
    acquaintances.peers().forEach(peer -> known.put(peer.id(), peer));
    rpc.contacts().answering().forEach(peer -> known.put(peer.id(), peer));
    known.remove(rpc.self().id());
    return List.copyOf(known.values());
  }

  /** Finds the point's live owner, without the location cache. */
  public void lookup(Point target, Lookup.Mode mode, Consumer<Lookup> done) {
    if (!present) {
      Step step = new Step(target, List.of(rpc.self().id()), false);
      new IterativeLookup(rpc, step, this::drop, done).startAt(guide());
      return;
    }
    Step step = new Step(target, List.of(), tables.owns(target));
    switch (mode) {
      case RECURSIVE -> recursive.start(step, done);
      case ITERATIVE -> new IterativeLookup(rpc, step, this::drop, done).startAt(rpc.self());
    }
  }

  /** Someone to start a lookup at, while this node's own tables are going stale. */
  private Peer guide() {
    List<Peer> answering =
        knownPeers().stream().filter(peer -> !rpc.contacts().isSilent(peer)).toList();
    return answering.isEmpty()
        ? rpc.self()
        : answering.get(ports.random().nextInt(answering.size()));
  }

  private void handle(Peer from, RingMessage message, Consumer<Message> reply) {
    if (message instanceof Routed routed) {
      recursive.finish(routed);
    } else if (!present) {
      reply.accept(new Absent());
    } else if (message instanceof Step step) {
      reply.accept(tables.route(step));
    } else if (message instanceof Route route) {
      reply.accept(new Ack());
      recursive.pass(route);
    } else if (message instanceof Check check) {
      reply.accept(check.index() < tables.size() ? new Ack() : new Absent());
    } else if (message instanceof Stabilize stabilize) {
      reply.accept(new Stabilized(stabilize.askers().stream().map(this::onStabilize).toList()));
    } else if (message instanceof Goodbye) {
      drop(from.id());
    } else if (message instanceof Nudge nudge && upkeep != null) {
      upkeep.stabilization().onNudge(nudge.changed());
    } else if (message instanceof Suggest suggest && upkeep != null) {
      upkeep.merge().onSuggestion(suggest.candidate());
    }
  }

  private Neighbours onStabilize(Position asker) {
    if (upkeep != null) {
      upkeep.stabilization().onNotify(asker);
    }
    return Neighbours.of(tables.get(tables.atOrAfter(asker.point().next())));
  }

  private void drop(NodeId node) {
    if (upkeep != null && !node.equals(rpc.self().id())) {
      upkeep.stabilization().drop(node);
    }
  }

  private void onChange(Table before, Table after) {
    if (upkeep != null
        && (!after.successor().equals(before.successor())
            || !after.fingers().equals(before.fingers()))) {
      upkeep.fingers().hurry(tables.atOrAfter(after.position().point()));
    }
    if (!Neighbours.of(after).equals(Neighbours.of(before))) {
      remember(after);
      listeners.forEach(Runnable::run);
    }
  }

  private void remember(Table table) {
    List<Peer> neighbours = new ArrayList<>(table.nodes());
    neighbours.add(table.predecessor().peer());
    acquaintances.meet(neighbours);
  }
}
