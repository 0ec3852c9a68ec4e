package chord.sim.routing;

import chord.core.id.Point;
import chord.core.port.Envelope;
import chord.core.port.Message;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.Neighbours;
import chord.core.ring.state.RingMessage.LookupStep;
import chord.core.ring.state.RingMessage.Next;
import chord.core.ring.state.RingMessage.Nudge;
import chord.core.ring.state.RingMessage.Owner;
import chord.core.ring.state.RingMessage.Route;
import chord.core.ring.state.RingMessage.Routed;
import chord.core.ring.state.RingMessage.Stabilize;
import chord.core.ring.state.RingMessage.Stabilized;
import chord.core.ring.state.RingMessage.Suggest;
import chord.sim.overlay.Traffic;
import chord.sim.overlay.Traffic.Purpose;
import chord.sim.world.Network;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/** Counts Chord's messages by the same rule as those of the other overlays. */
final class ChordMeter implements Network.Observer {
  private record Call(String caller, long number) {}

  private final Traffic traffic;
  private final Predicate<Point> isSought;
  private final Set<Call> lookupCalls = new HashSet<>();

  ChordMeter(Traffic traffic, Predicate<Point> isSought) {
    this.traffic = traffic;
    this.isSought = isSought;
  }

  @Override
  public void onSend(String from, String to, Envelope envelope) {
    if (!from.equals(to)) {
      Purpose purpose = servesLookup(from, to, envelope) ? Purpose.LOOKUP : Purpose.UPKEEP;
      traffic.count(purpose, ids(envelope.message()));
    }
  }

  /** Upkeep's own lookups are iterative, and are for other points. */
  private boolean servesLookup(String from, String to, Envelope envelope) {
    Message message = envelope.message();
    if (envelope.isReply()) {
      return lookupCalls.remove(new Call(to, envelope.call()));
    }
    if (message instanceof Route
        || (message instanceof LookupStep step && isSought.test(step.target()))) {
      lookupCalls.add(new Call(from, envelope.call()));
      return true;
    }
    return message instanceof Routed;
  }

  private static int ids(Message message) {
    if (message instanceof LookupStep step) {
      return 1 + step.avoid().size();
    } else if (message instanceof Route route) {
      return 1 + ids(route.step()) + route.path().size();
    } else if (message instanceof Routed routed) {
      return routed.result() instanceof LookupResult.Found found
          ? ids(found.owner()) + found.path().size()
          : 0;
    } else if (message instanceof Next) {
      return 2;
    } else if (message instanceof Owner owner) {
      return ids(owner.owner());
    } else if (message instanceof Stabilize stabilize) {
      return stabilize.askers().size();
    } else if (message instanceof Stabilized stabilized) {
      return stabilized.successors().stream().mapToInt(ChordMeter::ids).sum();
    }
    return message instanceof Nudge || message instanceof Suggest ? 1 : 0;
  }

  private static int ids(Neighbours neighbours) {
    return 2 + neighbours.successors().size();
  }
}
