package chord.core.replication.leader;

import chord.core.id.Peer;
import chord.core.port.Event;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.Held;
import chord.core.replication.ReplicaMessage.Read;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Stamp;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a key so that what it finds can never be un-read (rule 8). Runs in the key's turn.
 *
 * <p>A record that no majority holds is written again under a fresh stamp rather than copied as it
 * is. Otherwise another half-written record, with a stamp between the two, could surface later.
 *
 * <p>An expired record is deleted before anyone hears that it is gone, so that no leader with a
 * slower clock can bring it back (rule 13).
 */
final class Settle {
  /**
   * How it ended.
   *
   * @param last the last round; unless that was reached, there is no result
   * @param record null if the key has none
   */
  record Result(Tally last, @Nullable KeyRecord record) {}

  private final Context context;
  private final Piece piece;
  private final Key key;
  private final List<Peer> including;
  private final Consumer<Result> done;

  /** The result will be held by a quorum, and by every member in {@code including}. */
  Settle(Context context, Piece piece, Key key, List<Peer> including, Consumer<Result> done) {
    this.context = context;
    this.piece = piece;
    this.key = key;
    this.including = including;
    this.done = done;
  }

  void start() {
    Peer self = context.rpc().self();
    read(self.isAmong(piece.group().old()) ? List.of(self) : List.of());
  }

  /**
   * Asks everyone for stamps, but for the value only the given source; everyone if there is none.
   */
  private void read(List<Peer> source) {
    Group group = piece.group();
    Predicate<Peer> sendsValue = peer -> source.isEmpty() || peer.isAmong(source);
    Tally tally =
        new Tally(group.members(), Rounds.quorumWith(group, including).and(Rounds.all(source)));
    context
        .rounds()
        .read(
            piece,
            key.point(),
            tally,
            peer -> new Read(piece.term(), key, sendsValue.test(peer)),
            Held.class,
            same -> onRead(tally, source));
  }

  private void onRead(Tally tally, List<Peer> source) {
    if (!tally.isReached()) {
      done.accept(new Result(tally, null));
      return;
    }
    Newest newest = new Newest();
    tally.forEach(Held.class, (peer, held) -> newest.add(peer, held.record()));
    KeyRecord record = source.isEmpty() ? newest.record() : newest.heldBy(source.get(0));
    if (record == null && newest.record() != null) {
      read(List.of());
    } else if (record != null && record.isExpired(context.wallMillis())) {
      Stamp stamp = piece.tenure().nextStamp();
      context.report(Event.EXPIRY, key.point());
      write(new KeyRecord(key, stamp, stamp, null));
    } else if (record == null
        || Rounds.quorumWith(piece.group(), including).test(newest.holders())) {
      done.accept(new Result(tally, record));
    } else if (Group.isMajority(piece.group().old(), newest.holders())) {
      copy(record, newest.holders());
    } else {
      context.report(Event.RESTAMP, key.point());
      write(record.restamped(piece.tenure().nextStamp()));
    }
  }

  private void write(KeyRecord record) {
    context.rounds().write(piece, record, including, last -> done.accept(new Result(last, record)));
  }

  private void copy(KeyRecord record, List<Peer> holders) {
    List<Peer> lacking =
        piece.group().members().stream().filter(peer -> !peer.isAmong(holders)).toList();
    Predicate<List<Peer>> enough = Rounds.quorumWith(piece.group(), including);
    Tally tally =
        new Tally(
            lacking,
            copied -> enough.test(Stream.concat(holders.stream(), copied.stream()).toList()));
    Write write = new Write(piece.term(), record);
    context
        .rounds()
        .change(piece, key, tally, write, last -> done.accept(new Result(last, record)));
  }
}
