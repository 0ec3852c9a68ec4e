package chord.core.rpc;

import chord.core.id.Peer;
import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.port.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Says which peers are <em>silent</em>: suspected of having failed. {@link Calls} times the replies
 * that it goes by. A silent peer may only be slow or cut off, so safety must never rest on this.
 */
public final class FailureDetector {
  /** Hears when a peer stops or starts answering. */
  public interface Listener {
    /** Called each time the peer fails to answer, not only the first. */
    default void onSilent(Peer peer) {}

    default void onBack(Peer peer) {}

    /** A call has waited half a probe timeout, and the peer has said nothing meanwhile. */
    default void onQuiet(Peer peer) {}
  }

  private final Scheduler scheduler;
  private final Events events;
  private final AddressBook addresses;
  private final List<Listener> listeners = new ArrayList<>();

  FailureDetector(AddressBook addresses, Scheduler scheduler, Events events) {
    this.addresses = addresses;
    this.scheduler = scheduler;
    this.events = events;
  }

  public void addListener(Listener listener) {
    listeners.add(listener);
  }

  public boolean isSilent(Peer peer) {
    Contact contact = addresses.find(peer);
    return contact != null && contact.isSilent();
  }

  public boolean hasBeenSilentFor(Peer peer, Duration time) {
    Contact contact = addresses.find(peer);
    return contact != null && contact.isSilent() && elapsed(contact.silentSince, time);
  }

  /** Whether the peer is silent, or came back from silence less than this long ago. */
  public boolean wasSilentWithin(Peer peer, Duration time) {
    Contact contact = addresses.find(peer);
    return contact != null
        && (contact.isSilent()
            || (contact.backSince != Contact.NEVER && !elapsed(contact.backSince, time)));
  }

  /** Every peer that this node has dealt with lately, and has not found silent. */
  public List<Peer> answering() {
    return addresses.all().stream().filter(c -> !c.isSilent()).map(c -> c.peer).toList();
  }

  boolean wasHeardWithin(Contact contact, Duration time) {
    return contact.heardAt != Contact.NEVER && !elapsed(contact.heardAt, time);
  }

  void markHeard(Contact contact, long tick) {
    boolean wasKnown = contact.heardAtTick != Contact.NEVER;
    contact.heardAt = scheduler.nanoTime();
    contact.heardAtTick = tick;
    contact.quiet = false;
    contact.suspectedSinceTick = Contact.NEVER;
    if (contact.isSilent() && contact.closedGeneration != contact.peer.generation()) {
      contact.silentSince = Contact.NEVER;
      contact.backSince = scheduler.nanoTime();
      if (wasKnown) {
        events.report(Event.PEER_BACK, contact.peer);
      }
      listeners.forEach(listener -> listener.onBack(contact.peer));
    }
  }

  void markQuiet(Contact contact) {
    if (!contact.quiet && !contact.isSilent()) {
      contact.quiet = true;
      listeners.forEach(listener -> listener.onQuiet(contact.peer));
    }
  }

  void markSilent(Contact contact) {
    if (!contact.isSilent()) {
      contact.silentSince = scheduler.nanoTime();
      contact.inPassing = false;
      if (contact.heardAtTick != Contact.NEVER) {
        boolean closed = contact.closedGeneration == contact.peer.generation();
        events.report(closed ? Event.PEER_STOPPED : Event.PEER_SILENT, contact.peer);
      }
    }
    listeners.forEach(listener -> listener.onSilent(contact.peer));
  }

  private boolean elapsed(long since, Duration time) {
    return scheduler.nanoTime() - since >= time.toNanos();
  }
}
