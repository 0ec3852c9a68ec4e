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
  private @Nullable KeyRecord record;
  private boolean whole;

  /** A copy is whole if it came with the bytes of its value. */
  void add(Peer peer, @Nullable KeyRecord copy, boolean isWhole) {
    if (copy == null || (record != null && record.stamp().isAfter(copy.stamp()))) {
      return;
    }
    if (record == null || copy.stamp().isAfter(record.stamp())) {
      holders.clear();
      whole = false;
    }
    holders.add(peer);
    if (!whole) {
      record = copy;
      whole = isWhole;
    }
  }

  @Nullable KeyRecord record() {
    return record;
  }

  boolean isWhole() {
    return whole;
  }

  List<Peer> holders() {
    return holders;
  }
}
