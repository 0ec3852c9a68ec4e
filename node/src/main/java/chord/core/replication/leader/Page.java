package chord.core.replication.leader;

import static java.util.Objects.requireNonNull;

import chord.core.id.Peer;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.Scan;
import chord.core.replication.ReplicaMessage.Scanned;
import chord.core.replication.Window;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The union of a quorum's replies to a scan (rule 9). It can vouch for a key only where a quorum
 * agrees; any other key it merely nominates, to be settled in its turn.
 *
 * @param rows every key that some reply holds, up to where the shortest reply ends
 * @param next where the following page starts; null at the end of the piece
 */
record Page(NavigableMap<Key, Newest> rows, @Nullable Key next) {
  /** Reads from a quorum that includes the given members. Hands over null if that failed. */
  static void read(
      Context context,
      Piece piece,
      Window window,
      boolean withValues,
      List<Peer> including,
      Consumer<@Nullable Page> done) {
    Scan scan = new Scan(piece.term(), window, withValues);
    Tally tally = new Tally(piece.group().members(), Rounds.quorumWith(piece.group(), including));
    context
        .rounds()
        .read(
            piece,
            window.from().point(),
            tally,
            peer -> scan,
            Scanned.class,
            same -> done.accept(tally.isReached() ? merge(tally) : null));
  }

  static Page merge(Tally tally) {
    NavigableMap<Key, Newest> rows = new TreeMap<>();
    TreeSet<Key> ends = new TreeSet<>();
    tally.forEach(
        Scanned.class,
        (peer, reply) -> {
          for (KeyRecord record : reply.records()) {
            rows.computeIfAbsent(record.key(), key -> new Newest()).add(peer, record, false);
          }
          if (reply.next() != null) {
            ends.add(reply.next());
          }
        });
    return ends.isEmpty()
        ? new Page(rows, null)
        : new Page(rows.headMap(ends.first(), false), ends.first());
  }

  /** The keys whose newest record is not held by enough members. */
  List<Key> nominees(Predicate<List<Peer>> enough) {
    return rows.entrySet().stream()
        .filter(row -> !enough.test(row.getValue().holders()))
        .map(Map.Entry::getKey)
        .toList();
  }

  List<KeyRecord> records() {
    return rows.values().stream().map(row -> requireNonNull(row.record())).toList();
  }
}
