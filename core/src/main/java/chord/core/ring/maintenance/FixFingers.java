package chord.core.ring.maintenance;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.ring.lookup.Lookups;
import chord.core.ring.routing.RingProbe;
import chord.core.ring.routing.RoutingTable;
import chord.core.ring.state.LookupPhase;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.RingMessage.AskFingers;
import chord.core.ring.state.RingMessage.LookupStep;
import chord.core.ring.state.RingMessage.Owner;
import chord.core.ring.state.VirtualNode;
import chord.core.ring.state.VirtualNodes;
import chord.core.rpc.Rpc;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Has the routing table fix its entries from time to time, and sends the messages that this takes.
 */
public final class FixFingers implements RingProbe {
  /**
   * An old finger is followed back over this many newer positions. Past that a lookup is shorter.
   */
  private static final int MOST_STEPS_BACK = 8;

  private final Rpc rpc;
  private final VirtualNodes vnodes;
  private final Scheduler scheduler;
  private final RoutingTable routing;
  private final Lookups lookups;
  private final MaintenanceTimer schedule;
  private final BitSet fixing = new BitSet();
  private boolean stopped;

  public FixFingers(
      Rpc rpc,
      Scheduler scheduler,
      Settings settings,
      VirtualNodes vnodes,
      RoutingTable routing,
      Lookups lookups) {
    this.rpc = rpc;
    this.scheduler = scheduler;
    this.vnodes = vnodes;
    this.routing = routing;
    this.lookups = lookups;
    this.schedule =
        new MaintenanceTimer(
            scheduler,
            vnodes.size(),
            settings.probeTimeout(),
            settings.fingersEvery(),
            this::fixFingers);
  }

  /**
   * Has each new position copy its successor's fingers, as the paper suggests. They lie just past
   * its own, which the first pass then finds in a step or two each, and not by a lookup each. A
   * ring that the successor list spans has no use for that.
   */
  public void startFromSuccessors() {
    for (int i = 0; i < vnodes.size(); i++) {
      int local = i;
      VirtualNode vnode = vnodes.get(local);
      Position successor = vnode.successor();
      if (vnode.nodes().size() > vnodes.successorLimit() && !successor.peer().is(rpc.self())) {
        rpc.call(
            successor.peer(),
            new AskFingers(successor.point()),
            answer -> {
              if (!stopped && vnodes.get(local).fingers().isEmpty()) {
                vnodes.set(local, vnodes.get(local).withGuessedFingers(answer.fingers()));
              }
            },
            failure -> {});
      }
    }
  }

  public void hurry(int local) {
    schedule.hurry(local);
  }

  public void stop() {
    stopped = true;
    schedule.stop();
  }

  @Override
  public void findSuccessor(
      Point point, @Nullable Position likely, Consumer<Optional<Position>> done) {
    Consumer<LookupResult> onResult =
        result -> {
          if (stopped) {
            return;
          }
          if (result instanceof LookupResult.Found found) {
            done.accept(Optional.of(found.owner().position()));
          } else if (likely != null) {
            findSuccessor(point, null, done);
          } else {
            done.accept(Optional.empty());
          }
        };
    if (likely == null) {
      lookups.iterate(lookups.firstStep(point, LookupPhase.OPEN), rpc.self(), onResult);
    } else {
      lookups.walkBack(point, likely.peer(), MOST_STEPS_BACK, onResult);
    }
  }

  @Override
  public void visit(Position position, Consumer<Visit> done, Runnable ifGone) {
    long sent = scheduler.nanoTime();
    Consumer<Message> onOutcome =
        outcome -> {
          if (stopped) {
            return;
          }
          if (outcome instanceof Owner it
              && it.owner().position().point().equals(position.point())) {
            done.accept(new Visit(it.owner(), scheduler.nanoTime() - sent));
          } else {
            ifGone.run();
          }
        };
    LookupStep step = new LookupStep(position.point(), List.of(), LookupPhase.OWNER);
    rpc.call(position.peer(), step, onOutcome, onOutcome);
  }

  /**
   * The paper's fix_fingers, for these positions. The paper fixes one finger at a steady rate. This
   * fixes them all: soon after a change, and then ever more rarely.
   */
  private void fixFingers(List<Integer> due) {
    List<Integer> locals = due.stream().filter(local -> !fixing.get(local)).toList();
    locals.forEach(fixing::set);
    Consumer<RingProbe> fix =
        probe -> {
          if (!stopped) {
            locals.forEach(local -> routing.fixFingers(local, probe, () -> fixing.clear(local)));
          }
        };
    List<Peer> nodes = vnodes.size() > 1 && !locals.isEmpty() ? allNodesIfFew() : List.of();
    if (nodes.isEmpty()) {
      fix.accept(this);
    } else {
      SmallRing.survey(rpc, nodes, this, fix);
    }
  }

  /**
   * Every node that any pointer leads to, if a successor list would have room to spare with them
   * all, and so would show any other; otherwise none.
   */
  private List<Peer> allNodesIfFew() {
    Map<NodeId, Peer> nodes = new LinkedHashMap<>();
    nodes.put(rpc.self().id(), rpc.self());
    for (int local = 0; local < vnodes.size(); local++) {
      VirtualNode vnode = vnodes.get(local);
      Stream.of(List.of(vnode.predecessor()), vnode.successors(), routing.entries(local))
          .flatMap(List::stream)
          .forEach(known -> nodes.putIfAbsent(known.node(), known.peer()));
      if (nodes.size() > vnodes.successorLimit()) {
        return List.of();
      }
    }
    return List.copyOf(nodes.values());
  }
}
