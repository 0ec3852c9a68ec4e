package chord.core.rpc;

import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The latest address of each node that this one has dealt with lately. A node may restart at
 * another address, so of two addresses for one id, the one from the later start wins.
 *
 * <p>Lookups take a node to ever new peers of a large ring. So once the book has a few entries, a
 * peer that is only met in passing is kept just while a call to it is open, or if one has failed.
 */
public final class AddressBook {
  private static final long FORGET_AFTER = Duration.ofMinutes(10).toNanos();
  private static final int FIRST_CLEANING = 64;

  /** A book with fewer entries than this takes every peer. */
  static final int FEW = 16;

  private final Scheduler scheduler;
  private final Map<NodeId, Contact> contacts = new LinkedHashMap<>();
  private int cleanAtSize = FIRST_CLEANING;

  AddressBook(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Records the peer's address, and returns the same node at the latest one that is known. */
  public Peer freshest(Peer hint) {
    return of(hint).peer;
  }

  /** The peer's entry, which is made or updated if need be, and kept. */
  Contact of(Peer hint) {
    Contact contact = borrow(hint);
    contact.inPassing = false;
    return contact;
  }

  /** The same for a call in passing. The entry is kept only until {@link #onAnswered}. */
  Contact borrow(Peer hint) {
    Contact contact = contacts.get(hint.id());
    if (contact == null) {
      forgetUnused();
      contact = new Contact(hint);
      contacts.put(hint.id(), contact);
    }
    return use(contact, hint);
  }

  /** The entry of a message's other end; null only if the message is in passing. */
  @Nullable Contact meet(Peer hint, Message message) {
    return message.isInPassing() ? meet(hint) : of(hint);
  }

  /** The entry of a peer that is met in passing; null if it has none, and there is no room. */
  @Nullable Contact meet(Peer hint) {
    if (contacts.size() < FEW) {
      return borrow(hint);
    }
    Contact contact = contacts.get(hint.id());
    return contact == null ? null : use(contact, hint);
  }

  /** The peer has answered a call. Forgets it if nothing else calls for its entry. */
  void onAnswered(Contact contact) {
    if (contact.inPassing && contact.openCalls == 0 && contacts.size() > FEW) {
      contacts.remove(contact.peer.id(), contact);
    }
  }

  private Contact use(Contact contact, Peer hint) {
    if (hint.generation() > contact.peer.generation()) {
      contact.peer = hint;
    }
    contact.usedAt = scheduler.nanoTime();
    return contact;
  }

  @Nullable Contact find(Peer peer) {
    return contacts.get(peer.id());
  }

  Collection<Contact> all() {
    return contacts.values();
  }

  private void forgetUnused() {
    if (contacts.size() >= cleanAtSize) {
      long now = scheduler.nanoTime();
      contacts.values().removeIf(contact -> now - contact.usedAt > FORGET_AFTER);
      cleanAtSize = Math.max(FIRST_CLEANING, 2 * contacts.size());
    }
  }
}
