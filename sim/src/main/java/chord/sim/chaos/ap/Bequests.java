package chord.sim.chaos.ap;

import chord.core.ap.HintMessage.Hold;
import chord.core.id.NodeId;
import chord.core.port.Envelope;
import chord.core.replication.Key;
import chord.core.rpc.RpcMessage.Ack;
import chord.sim.cluster.Cluster;
import chord.sim.cluster.Machine;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Overhears the hints that leaving nodes pass on. Once an heir has acknowledged one, the giver may
 * delete its own, and cannot know if the heir's disk is lost while that answer is on its way.
 */
final class Bequests {
  private record Call(@Nullable NodeId caller, long number) {}

  private record Bequest(@Nullable NodeId giver, @Nullable NodeId heir, Key key) {}

  private final Cluster cluster;
  private final Map<Call, Key> offered = new HashMap<>();
  private final Set<Bequest> acknowledged = new HashSet<>();

  Bequests(Cluster cluster) {
    this.cluster = cluster;
    cluster.world().network().addObserver((from, to, envelope) -> overhear(envelope));
  }

  /** Whether the giver is leaving, and the heir has acknowledged its hint of the key. */
  boolean hasPassedOn(Machine giver, Machine heir, Key key) {
    return giver.isDeparting() && acknowledged.contains(new Bequest(giver.id(), heir.id(), key));
  }

  private void overhear(Envelope envelope) {
    if (envelope.message() instanceof Hold hold) {
      if (cluster.machines().stream().anyMatch(m -> m.is(envelope.from()) && m.isDeparting())) {
        offered.put(new Call(envelope.from().id(), envelope.call()), hold.key());
      }
    } else if (!offered.isEmpty() && envelope.isReply()) {
      Key key = offered.remove(new Call(envelope.to(), envelope.call()));
      if (key != null && envelope.message() instanceof Ack) {
        acknowledged.add(new Bequest(envelope.to(), envelope.from().id(), key));
      }
    }
  }
}
