package chord.core.replication.leader;

import chord.core.clock.RingClock.Verdict;
import chord.core.id.Peer;
import chord.core.port.Event;
import chord.core.port.Message;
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
 * is. Otherwise another half-written record, with a higher stamp, could surface later. An expired
 * record is deleted before anyone hears that it is gone, so that no leader with a slower clock can
 * bring it back (rule 13). A record whose deadline cannot be judged yet is not settled.
 */
final class Settle {
  /**
   * How it ended.
   *
   * @param record null if the key has none, or if it was not settled
   * @param refusal the answer to give, if the size of the value is why it was not settled
   */
  record Result(boolean settled, @Nullable KeyRecord record, @Nullable Message refusal) {}

  private final Context context;
  private final Piece piece;
  private final Key key;
  private final List<Peer> including;
  private final Predicate<List<Peer>> enough;
  private final SizedRead sized;
  private final Consumer<Result> done;

  /** The result will be held by a quorum, and by every member in {@code including}. */
  Settle(
      Context context,
      Piece piece,
      Key key,
      List<Peer> including,
      SizedRead sized,
      Consumer<Result> done) {
    this.sized = sized;
    this.context = context;
    this.piece = piece;
    this.key = key;
    this.including = including;
    this.enough = Rounds.quorumWith(piece.group(), including);
    this.done = done;
  }

  /** One member, this node if it can, is asked for a large value; the others only for its stamp. */
  void start() {
    Peer source = context.source(context.answering(piece.group().old()));
    sized.start(() -> read(source, enough), this::refuse);
  }

  /** The value did not come, so this time the round waits for a member that has it. */
  private void readAgain(Newest newest) {
    Peer source = context.source(newest.holders());
    sized.retry(
        newest.omittedBytes(), () -> read(source, enough.and(source::isAmong)), this::refuse);
  }

  private void read(Peer source, Predicate<List<Peer>> goal) {
    int small = context.settings().smallRead();
    context
        .rounds()
        .read(
            piece,
            key.point(),
            new Tally(piece.group().members(), goal),
            peer -> new Read(piece.term(), key, source.is(peer) ? sized.limit() : small),
            Held.class,
            this::onRead);
  }

  private void onRead(Tally tally) {
    if (!tally.isReached()) {
      end(tally, null);
      return;
    }
    Newest newest = new Newest();
    tally.forEach(Held.class, newest::add);
    KeyRecord record = newest.record();
    Verdict deadline = context.judge(record);
    if (record == null) {
      end(tally, null);
    } else if (deadline == Verdict.UNKNOWN) {
      done.accept(new Result(false, null, null));
    } else if (deadline == Verdict.PASSED) {
      Stamp stamp = piece.tenure().nextStamp();
      context.report(Event.EXPIRY, key.point());
      write(new KeyRecord(key, stamp, stamp, null));
    } else if (!newest.isWhole()) {
      readAgain(newest);
    } else if (enough.test(newest.holders())) {
      end(tally, record);
    } else if (Group.isMajority(piece.group().old(), newest.holders())) {
      copy(record, newest.holders());
    } else {
      context.report(Event.RESTAMP, key.point());
      write(record.restamped(piece.tenure().nextStamp()));
    }
  }

  private void write(KeyRecord record) {
    context.rounds().write(piece, record, including, last -> end(last, record));
  }

  private void copy(KeyRecord record, List<Peer> holders) {
    List<Peer> lacking =
        piece.group().members().stream().filter(peer -> !peer.isAmong(holders)).toList();
    Tally tally =
        new Tally(
            lacking,
            copied -> enough.test(Stream.concat(holders.stream(), copied.stream()).toList()));
    Write write = Write.of(piece.term(), record);
    context.rounds().change(piece, key, tally, write, last -> end(last, record));
  }

  private void end(Tally last, @Nullable KeyRecord record) {
    sized.noteAnswer(record == null || record.value() == null ? 0 : record.value().bytes().size());
    done.accept(new Result(last.isReached(), last.isReached() ? record : null, null));
  }

  private void refuse(Message refusal) {
    done.accept(new Result(false, null, refusal));
  }
}
