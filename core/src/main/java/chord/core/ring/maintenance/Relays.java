package chord.core.ring.maintenance;

import chord.core.Settings;
import chord.core.id.Arc;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Position;
import chord.core.port.Scheduler;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The relays that have lately registered at this member. */
public final class Relays {
  private record Registration(Position place, long at) {}

  private static final int LIMIT = 1024;
  private static final int MISSED_RENEWALS = 10;

  private final Scheduler scheduler;
  private final long patience;
  private final Map<NodeId, Registration> registered = new LinkedHashMap<>();

  public Relays(Scheduler scheduler, Settings settings) {
    this.scheduler = scheduler;
    this.patience = MISSED_RENEWALS * settings.stabilizeEvery().toNanos();
  }

  public void register(Peer relay) {
    if (registered.containsKey(relay.id()) || recent().count() < LIMIT) {
      registered.put(relay.id(), new Registration(Position.of(relay, 0), scheduler.nanoTime()));
    }
  }

  public void drop(NodeId node) {
    registered.remove(node);
  }

  public List<Peer> all() {
    return recent().map(Position::peer).toList();
  }

  /** Those that copy their neighbours from the owner of this arc. */
  public List<Peer> within(Arc arc) {
    return registered.isEmpty()
        ? List.of()
        : recent().filter(place -> arc.contains(place.point())).map(Position::peer).toList();
  }

  private Stream<Position> recent() {
    long now = scheduler.nanoTime();
    registered.values().removeIf(relay -> now - relay.at() > patience);
    return registered.values().stream().map(Registration::place);
  }
}
