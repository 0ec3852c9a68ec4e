package chord.core.replication.leader;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.port.Event;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Pledge;
import chord.core.replication.ReplicaMessage.Install;
import chord.core.replication.ReplicaMessage.Refused;
import chord.core.replication.ReplicaMessage.Release;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.leader.Backlog.Need;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage.Ack;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Starts rounds, and draws the lessons from what goes wrong in them. */
final class Rounds {
  private final Rpc rpc;
  private final Ports ports;
  private final Settings settings;
  private final Leadership leadership;
  private final Hearsay hearsay;
  private final Backlog backlog;
  private final ReadCache cache;
  private final Courier courier;

  Rounds(
      Rpc rpc,
      Ports ports,
      Settings settings,
      Leadership leadership,
      Hearsay hearsay,
      Backlog backlog,
      ReadCache cache) {
    this.rpc = rpc;
    this.ports = ports;
    this.settings = settings;
    this.leadership = leadership;
    this.hearsay = hearsay;
    this.backlog = backlog;
    this.cache = cache;
    this.courier = new Courier(rpc, ports.scheduler(), settings);
  }

  static Predicate<List<Peer>> all(List<Peer> peers) {
    return accepted -> Group.areAllAmong(peers, accepted);
  }

  /** A quorum that includes the given members. */
  static Predicate<List<Peer>> quorumWith(Group group, List<Peer> members) {
    return accepted -> group.isQuorum(accepted) && Group.areAllAmong(members, accepted);
  }

  /** A round that does not rest on any term of this leader's. */
  void ask(Tally tally, Message request, Class<? extends Message> reply, Consumer<Tally> done) {
    askEach(tally, peer -> request, reply, done);
  }

  /** The same with a request of its own for each peer. */
  void askEach(
      Tally tally,
      Function<Peer, Message> request,
      Class<? extends Message> reply,
      Consumer<Tally> done) {
    start(request, reply, new Lessons(null, null, false), tally, done);
  }

  /** The same for a few peers that must all ack. */
  void tell(List<Peer> peers, Message request, Consumer<Boolean> done) {
    ask(new Tally(peers, all(peers)), request, Ack.class, tally -> done.accept(tally.isReached()));
  }

  /** A round that reads at the piece's term, starting at the point. */
  void read(
      Piece piece,
      Point point,
      Tally tally,
      Function<Peer, Message> request,
      Class<? extends Message> reply,
      Consumer<Tally> done) {
    start(request, reply, new Lessons(piece, point, false), tally, done);
  }

  /** A round that changes a record at the piece's term. A member that misses it lags. */
  void change(Piece piece, Key key, Tally tally, Message request, Consumer<Tally> done) {
    start(peer -> request, Ack.class, new Lessons(piece, key.point(), true), tally, done);
  }

  /**
   * Rule 7: sends a record to every member, and waits for a quorum that includes those named.
   *
   * <p>A write that ends in doubt ends the term. Otherwise a copy still on its way could complete a
   * quorum after a later write had been based on the key without it, and both could be read.
   */
  void write(Piece piece, KeyRecord record, List<Peer> including, Consumer<Tally> done) {
    cache.drop(record.key());
    Tally tally = new Tally(piece.group().members(), quorumWith(piece.group(), including));
    change(
        piece,
        record.key(),
        tally,
        Write.of(piece.term(), record),
        same -> {
          if (!piece.group().isQuorum(tally.accepted()) && !tally.hadNoEffect()) {
            leadership.drop(piece);
          }
          done.accept(tally);
        });
  }

  /**
   * Sends the piece's group to all its members, and waits for a quorum. One that misses it lags.
   */
  void install(Piece piece, Consumer<Boolean> done) {
    Install install = new Install(piece.range(), piece.group());
    Tally tally = new Tally(piece.group().members(), piece.group()::isQuorum);
    Consumer<Tally> end = same -> done.accept(tally.isReached());
    start(peer -> install, Ack.class, new Lessons(piece, null, true), tally, end);
  }

  /**
   * Tells a node that is not in the piece's group to drop its records. It reports if it misses
   * this.
   */
  void release(Piece piece, Peer former) {
    tell(List.of(former), new Release(piece.range(), piece.group()), released -> {});
  }

  /** Takes in a replica's pledges, and gives up any piece that they show promised to a rival. */
  void heed(List<Run<Pledge>> pledges) {
    hearsay.learn(pledges);
    for (Run<Pledge> run : pledges) {
      for (Piece piece : leadership.overlapping(run.range())) {
        if (run.value().promise().excludes(piece.term().ballot())) {
          ports.events().report(Event.DEPOSED, piece);
          leadership.drop(piece.range());
        }
      }
    }
  }

  private void start(
      Function<Peer, Message> request,
      Class<? extends Message> reply,
      Lessons lessons,
      Tally tally,
      Consumer<Tally> done) {
    new Round(courier, rpc.contacts(), ports.scheduler(), settings, reply, lessons, tally, done)
        .start(request);
  }

  private final class Lessons implements Round.Setbacks {
    private final @Nullable Piece piece;
    private final @Nullable Point point;
    private final boolean changes;

    /** The point is given if the round reads or writes records there, at the piece's term. */
    Lessons(@Nullable Piece piece, @Nullable Point point, boolean changes) {
      this.piece = piece;
      this.point = point;
      this.changes = changes;
    }

    /** A member that has only missed the install is given it, since it already has its quorum. */
    @Override
    public void onRefused(Peer peer, Refused refusal, Consumer<Boolean> retry) {
      heed(refusal.pledges());
      Piece now = point == null ? null : leadership.at(point);
      if (piece == null || now == null || !now.term().equals(piece.term())) {
        retry.accept(false);
        return;
      }
      tell(List.of(peer), new Install(now.range(), now.group()), retry);
    }

    @Override
    public void onMissed(Peer peer) {
      if (changes && piece != null) {
        Need need = rpc.contacts().isSilent(peer) ? Need.ABSENCE : Need.LAG;
        backlog.note(need, point == null ? piece.range() : Range.of(point), piece.range());
      }
    }
  }
}
