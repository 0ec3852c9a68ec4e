package chord.core.replication.leader.register;

import static java.util.Objects.requireNonNull;

import chord.core.id.Peer;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.Scanned;
import chord.core.replication.ReplicaMessage.Selected;
import chord.core.replication.ReplicaMessage.TooLarge;
import chord.core.replication.leader.quorum.QuorumTracker;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The union of several replicas' pages. A key's newest record can be trusted only if enough of them
 * hold it; any other key must be settled by a {@link QuorumRead}.
 *
 * @param rows every key that some reply holds, up to where the shortest reply ends
 * @param next where the following page starts; null if there is none
 */
public record QuorumPage(NavigableMap<Key, NewestRecord> rows, @Nullable Key next) {
  /** The size of the largest page that a replica held back for being over the limit. */
  public static OptionalInt largestOverLimit(QuorumTracker<Selected> tracker) {
    return tracker.replies().stream()
        .filter(TooLarge.class::isInstance)
        .mapToInt(reply -> ((TooLarge) reply).bytes())
        .max();
  }

  public static QuorumPage merge(QuorumTracker<? extends Selected> tracker) {
    return merge(tracker, Comparator.naturalOrder(), null);
  }

  /** If every reply reaches its end, the following page starts at {@code beyond}. */
  static QuorumPage merge(
      QuorumTracker<? extends Selected> tracker, Comparator<Key> order, @Nullable Key beyond) {
    NavigableMap<Key, NewestRecord> rows = new TreeMap<>(order);
    TreeSet<Key> ends = new TreeSet<>(order);
    tracker.forEach(
        (peer, reply) -> {
          Scanned page = (Scanned) reply;
          for (KeyRecord record : page.records()) {
            rows.computeIfAbsent(record.key(), key -> new NewestRecord()).add(peer, record, false);
          }
          if (page.next() != null) {
            ends.add(page.next());
          }
        });
    return ends.isEmpty()
        ? new QuorumPage(rows, beyond)
        : new QuorumPage(rows.headMap(ends.first(), false), ends.first());
  }

  /** If it reaches the end of its span, the following page starts at {@code beyond}. */
  QuorumPage followedBy(@Nullable Key beyond) {
    return next == null ? new QuorumPage(rows, beyond) : this;
  }

  /** The keys whose newest record is not held by enough members. */
  public List<Key> unsettled(Predicate<List<Peer>> enough) {
    return rows.keySet().stream().filter(key -> !enough.test(row(key).holders())).toList();
  }

  /** The members known to hold this very record. None if its key has a newer one. */
  public List<Peer> holdersOf(KeyRecord record) {
    NewestRecord row = rows.get(record.key());
    return row != null && requireNonNull(row.record()).stamp().equals(record.stamp())
        ? row.holders()
        : List.of();
  }

  public KeyRecord newest(Key key) {
    return requireNonNull(row(key).record());
  }

  /** The newest record of each key. */
  public List<KeyRecord> records() {
    return rows.values().stream().map(row -> requireNonNull(row.record())).toList();
  }

  private NewestRecord row(Key key) {
    return requireNonNull(rows.get(key));
  }
}
