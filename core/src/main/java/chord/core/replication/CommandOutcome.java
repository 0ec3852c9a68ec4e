package chord.core.replication;

import chord.core.id.Bytes;
import chord.core.id.Peer;
import chord.core.id.Range;
import chord.core.port.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a {@link Command} ended. Any may end as unavailable, overloaded, full or unknown. */
public sealed interface CommandOutcome extends Message {
  /** The answer to a read that found this record, or none. */
  static CommandOutcome of(@Nullable KeyRecord record) {
    return record == null || record.value() == null
        ? new NotFound()
        : new Found(record.value(), record.version());
  }

  /** The bytes that it has fetched from the store, as a read's limit counts them. */
  default int fetchedBytes() {
    if (this instanceof Found found) {
      return found.value().bytes().size();
    } else if (this instanceof Edited edited) {
      return edited.value().bytes().size();
    }
    return this instanceof Listing listing
        ? listing.records().stream().mapToInt(KeyRecord::weight).sum()
        : 0;
  }

  /** What a layer above replication has to say to a {@link Command.LayerCommand}. */
  non-sealed interface Answer extends CommandOutcome {}

  /** The key has this value. */
  record Found(Value value, Stamp version) implements CommandOutcome {}

  /** The key has no value. */
  record NotFound() implements CommandOutcome {}

  /** The update is on the disks of a quorum. */
  record Written(Stamp version) implements CommandOutcome {}

  /**
   * The edit is on the disks of a quorum, and gave this value.
   *
   * @param formerExpiresAt the deadline before the edit; of a new value, its own
   */
  record Edited(Value value, Stamp version, long formerExpiresAt) implements CommandOutcome {}

  /** The edit cannot be applied to the key's value, and nothing was written. */
  record Unfit() implements CommandOutcome {}

  /** The condition did not hold, and nothing was written. */
  record Mismatch(CurrentValue<Value> present) implements CommandOutcome {}

  /** Another attempt's intent is on the key, and nothing was written. */
  record Conflict() implements CommandOutcome {}

  /** How far an attempt has come. */
  record LookedUp(Attempt.State state) implements CommandOutcome {}

  /** Live records, perhaps none, and the key to go on from; null at the end of the ring. */
  record Listing(List<KeyRecord> records, @Nullable Key next) implements CommandOutcome {}

  /**
   * Live records without their values, perhaps none, in the order of their names.
   *
   * @param through the last name that the page covers; null if it covers all
   * @param ranges the points that it covers
   */
  record Names(List<KeyRecord> records, @Nullable Bytes through, List<Range> ranges)
      implements CommandOutcome {
    /** The answer instead, until the members have built their indexes. */
    public static final Unavailable UNINDEXED =
        new Unavailable("a node is still indexing its store, which an earlier version wrote");
  }

  /** The members of the key's group. */
  record Copies(List<Peer> members) implements CommandOutcome {}

  /** Nothing was written. */
  record Unavailable(String reason) implements CommandOutcome {}

  /** Too many requests are waiting. Nothing was written. */
  record Overloaded() implements CommandOutcome {}

  /** The stores of these nodes have no room for the value. Nothing was written. */
  record Full(List<Peer> nodes) implements CommandOutcome {}

  /** The update may have happened, or may yet. */
  record Unknown(String reason) implements CommandOutcome {}
}
