package chord.core.replication.leader;

import static java.util.Objects.requireNonNull;

import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.port.Message;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Outcome.Listing;
import chord.core.replication.ReplicaMessage.Scan;
import chord.core.replication.ReplicaMessage.Scanned;
import chord.core.replication.ReplicaMessage.Select;
import chord.core.replication.ReplicaMessage.Selected;
import chord.core.replication.ReplicaMessage.TooLarge;
import chord.core.replication.Span;
import chord.core.replication.Window;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The union of a quorum's replies to a scan (rule 9). It can vouch for a key only where a quorum
 * agrees; any other key it merely nominates, to be settled in its turn.
 *
 * @param rows every key that some reply holds, up to where the shortest reply ends
 * @param next where the following page starts; null at the end of the piece
 */
record Page(NavigableMap<Key, Newest> rows, @Nullable Key next) {
  /** Reads keys and stamps from a quorum that includes these members. Null if that failed. */
  static void read(
      Context context,
      Piece piece,
      Window window,
      List<Peer> including,
      Consumer<@Nullable Page> done) {
    Scan scan = new Scan(piece.term(), window, false);
    ask(
        context,
        piece,
        scan,
        Scanned.class,
        window.from(),
        including,
        tally -> done.accept(tally.isReached() ? merge(tally) : null));
  }

  /**
   * The same for what the piece has of a span. Its {@code next} may lie in the following piece.
   *
   * @param limit the most bytes that a reply may weigh; 0 to leave the values out
   * @param tooLarge hears the size of the largest reply instead, if that is over the limit
   */
  static void select(
      Context context,
      Piece piece,
      Span span,
      int limit,
      List<Peer> including,
      IntConsumer tooLarge,
      Consumer<@Nullable Page> done) {
    Point last = piece.range().last();
    Select select = new Select(piece.term(), span.upTo(last), limit);
    ask(
        context,
        piece,
        select,
        Selected.class,
        span.low(),
        including,
        tally -> {
          OptionalInt size = largestOverLimit(tally);
          if (size.isEmpty()) {
            done.accept(tally.isReached() ? merge(tally, span.order(), span.beyond(last)) : null);
          } else {
            tooLarge.accept(size.getAsInt());
          }
        });
  }

  /**
   * Lists every member's keys, but for the tombstones that all of them hold. Null if that failed.
   */
  static void nominate(Context context, Piece piece, Span span, Consumer<@Nullable Listing> done) {
    List<Peer> everyone = piece.group().members();
    Predicate<Newest> buried =
        row ->
            requireNonNull(row.record()).isTombstone() && row.holders().size() == everyone.size();
    select(
        context,
        piece,
        span,
        0,
        everyone,
        size -> done.accept(null),
        page -> {
          if (page != null) {
            page.rows().values().removeIf(buried);
          }
          done.accept(page == null ? null : new Listing(page.records(), page.next()));
        });
  }

  private static void ask(
      Context context,
      Piece piece,
      Message request,
      Class<? extends Message> reply,
      Key from,
      List<Peer> including,
      Consumer<Tally> done) {
    Tally tally = new Tally(piece.group().members(), Rounds.quorumWith(piece.group(), including));
    context.rounds().read(piece, from.point(), tally, peer -> request, reply, done);
  }

  /** The size of the largest page that a replica held back for being over the limit. */
  static OptionalInt largestOverLimit(Tally tally) {
    IntStream.Builder sizes = IntStream.builder();
    tally.forEach(
        Selected.class,
        (peer, reply) -> {
          if (reply instanceof TooLarge large) {
            sizes.add(large.bytes());
          }
        });
    return sizes.build().max();
  }

  static Page merge(Tally tally) {
    return merge(tally, Comparator.naturalOrder(), null);
  }

  private static Page merge(Tally tally, Comparator<Key> order, @Nullable Key beyond) {
    NavigableMap<Key, Newest> rows = new TreeMap<>(order);
    TreeSet<Key> ends = new TreeSet<>(order);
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
        ? new Page(rows, beyond)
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
