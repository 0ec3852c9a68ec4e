package chord.core.replication.leader;

import chord.core.id.Peer;
import chord.core.replication.KeyRecord;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The record with the highest stamp among several replicas' answers for one key, and who has it.
 */
final class Newest {
  private final List<Peer> holders = new ArrayList<>();
  private final List<KeyRecord> copies = new ArrayList<>();

  void add(Peer peer, @Nullable KeyRecord record) {
    KeyRecord best = record();
    if (record == null || (best != null && best.stamp().isAfter(record.stamp()))) {
      return;
    }
    if (best != null && record.stamp().isAfter(best.stamp())) {
      holders.clear();
      copies.clear();
    }
    holders.add(peer);
    copies.add(record);
  }

  @Nullable KeyRecord record() {
    return copies.isEmpty() ? null : copies.get(0);
  }

  /** The peer's own copy, if it is of the newest record. */
  @Nullable KeyRecord heldBy(Peer peer) {
    for (int i = 0; i < holders.size(); i++) {
      if (holders.get(i).is(peer)) {
        return copies.get(i);
      }
    }
    return null;
  }

  List<Peer> holders() {
    return holders;
  }
}
