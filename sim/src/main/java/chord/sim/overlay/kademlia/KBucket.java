package chord.sim.overlay.kademlia;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Up to k contacts from one range of distances. A live contact is never pushed out: while the
 * bucket is full, other nodes wait in its replacement cache.
 */
final class KBucket {
  private final int k;
  private final List<KademliaNode> contacts = new ArrayList<>();
  private final List<KademliaNode> replacements = new ArrayList<>();

  /** How many pings are under way to nodes that may become contacts. */
  private int invited;

  KBucket(int k) {
    this.k = k;
  }

  /** A view, with the least recently seen first. */
  List<KademliaNode> contacts() {
    return Collections.unmodifiableList(contacts);
  }

  /** A message from this node has arrived. */
  void update(KademliaNode node) {
    if (contacts.remove(node) || contacts.size() < k) {
      contacts.add(node);
      return;
    }
    if (!replacements.remove(node) && replacements.size() == k) {
      replacements.remove(0);
    }
    replacements.add(node);
  }

  /** Keeps a place for a node while it is pinged. False if there is none, or it has one. */
  boolean invite(KademliaNode node) {
    boolean isWanted = contacts.size() + invited < k && !contacts.contains(node);
    invited += isWanted ? 1 : 0;
    return isWanted;
  }

  void endInvitation() {
    invited--;
  }

  /** The replacement that was seen last takes a dead contact's place. */
  void evict(KademliaNode node) {
    replacements.remove(node);
    if (contacts.remove(node) && !replacements.isEmpty()) {
      contacts.add(replacements.remove(replacements.size() - 1));
    }
  }
}
