package chord.core.rpc;

import chord.core.id.Peer;
import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.port.Scheduler;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;

/** The nodes of other rings that this node has run into lately: usually a mistake in --join. */
final class ForeignNodes {
  private record Meeting(String warning, long at) {}

  private static final int LIMIT = 16;
  private static final long REMEMBER_FOR = Duration.ofMinutes(5).toNanos();

  private final Scheduler scheduler;
  private final Events events;
  private final Map<String, Meeting> byAddress = new LinkedHashMap<>();
  private Consumer<String> listener = address -> {};

  /** Spares every message of a healthy ring a look into the map. */
  private boolean metAny;

  ForeignNodes(Scheduler scheduler, Events events) {
    this.scheduler = scheduler;
    this.events = events;
  }

  void meet(Peer peer, UUID ring) {
    metAny = true;
    forgetOld();
    String who = peer.address() + " belongs to another ring, " + ring;
    if ((byAddress.size() < LIMIT || byAddress.containsKey(peer.address()))
        && byAddress.put(peer.address(), new Meeting(who, scheduler.nanoTime())) == null) {
      events.report(Event.FOREIGN_RING, who);
    }
  }

  /** The address is now that of a member of this ring. */
  void forget(Peer member) {
    if (metAny) {
      byAddress.remove(member.address());
    }
  }

  void listen(Consumer<String> listener) {
    this.listener = listener;
  }

  /** A node of another ring has taken this one for a member. */
  void onStrayCall(String address) {
    listener.accept(address);
  }

  List<String> describe() {
    forgetOld();
    return byAddress.values().stream().map(Meeting::warning).toList();
  }

  private void forgetOld() {
    long now = scheduler.nanoTime();
    byAddress.values().removeIf(meeting -> now - meeting.at() > REMEMBER_FOR);
  }
}
