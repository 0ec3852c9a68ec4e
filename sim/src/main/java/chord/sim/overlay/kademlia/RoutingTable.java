package chord.sim.overlay.kademlia;

import chord.sim.overlay.prefix.Digits;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/** A node's k-buckets. Bucket i is for the ids that share exactly i leading bits with its own. */
final class RoutingTable {
  private final long ownId;
  private final int k;
  private final List<KBucket> buckets = new ArrayList<>();

  RoutingTable(long ownId, int k) {
    this.ownId = ownId;
    this.k = k;
  }

  /** The number of buckets up to that of the closest contact there has been. */
  int depth() {
    return buckets.size();
  }

  int indexOf(long id) {
    return Digits.BINARY.shared(ownId, id);
  }

  KBucket bucket(int index) {
    while (buckets.size() <= index) {
      buckets.add(new KBucket(k));
    }
    return buckets.get(index);
  }

  KBucket bucketOf(long id) {
    return bucket(indexOf(id));
  }

  void update(KademliaNode node) {
    bucketOf(node.id).update(node);
  }

  long randomIdIn(int index, RandomGenerator random) {
    return ownId ^ ((random.nextLong() | Long.MIN_VALUE) >>> index);
  }

  List<KademliaNode> contacts() {
    return buckets.stream().flatMap(bucket -> bucket.contacts().stream()).toList();
  }

  /** Up to this many contacts that are closest to the key, in no order. */
  List<KademliaNode> closest(long key, int count) {
    List<KademliaNode> found = new ArrayList<>(count);
    // On the way down, a bucket is closer than all later ones if the key differs from us at its
    // bit. The others are farther than all later ones, and are taken on the way back up.
    for (int index = 0; index < depth() && found.size() < count; index++) {
      if (Digits.BINARY.digit(key ^ ownId, index) == 1) {
        take(index, key, count, found);
      }
    }
    for (int index = depth() - 1; index >= 0 && found.size() < count; index--) {
      if (Digits.BINARY.digit(key ^ ownId, index) == 0) {
        take(index, key, count, found);
      }
    }
    return found;
  }

  private void take(int index, long key, int count, List<KademliaNode> found) {
    List<KademliaNode> contacts = buckets.get(index).contacts();
    int room = count - found.size();
    if (contacts.size() > room) {
      contacts = new ArrayList<>(contacts);
      contacts.sort(KademliaNode.byDistanceTo(key));
      contacts = contacts.subList(0, room);
    }
    found.addAll(contacts);
  }
}
