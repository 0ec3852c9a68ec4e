package chord.core.replication.leader;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.port.Message;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Pledge;
import chord.core.replication.ReplicaMessage.Install;
import chord.core.replication.ReplicaMessage.Refused;
import chord.core.replication.ReplicaMessage.Release;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Term;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage.Ack;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Starts rounds, and draws the lessons from what goes wrong in them. */
final class Rounds {
  private final Rpc rpc;
  private final Duration limit;
  private final Events events;
  private final Leadership leadership;
  private final Hearsay hearsay;
  private final Backlog backlog;

  Rounds(
      Rpc rpc,
      Settings settings,
      Events events,
      Leadership leadership,
      Hearsay hearsay,
      Backlog backlog) {
    this.rpc = rpc;
    this.limit = settings.roundTimeout();
    this.events = events;
    this.leadership = leadership;
    this.hearsay = hearsay;
    this.backlog = backlog;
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
    new Round(rpc, limit, peer -> request, reply, new Lessons(null, null), tally, done).start();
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
    new Round(
            rpc, limit, request, reply, new Lessons(new At(point, piece.term()), null), tally, done)
        .start();
  }

  /** A round that changes a record at the piece's term. A member that misses it lags. */
  void change(Piece piece, Key key, Tally tally, Message request, Consumer<Tally> done) {
    Lessons lessons = new Lessons(new At(key.point(), piece.term()), piece.range());
    new Round(rpc, limit, peer -> request, Ack.class, lessons, tally, done).start();
  }

  /** Rule 7: sends a record to every member, and waits for a quorum that includes those named. */
  void write(Piece piece, KeyRecord record, List<Peer> including, Consumer<Tally> done) {
    Tally tally = new Tally(piece.group().members(), quorumWith(piece.group(), including));
    change(piece, record.key(), tally, new Write(piece.term(), record), done);
  }

  /**
   * Sends the piece's group to all its members, and waits for a quorum. One that misses it lags.
   */
  void install(Piece piece, Consumer<Boolean> done) {
    Install install = new Install(piece.range(), piece.group());
    Tally tally = new Tally(piece.group().members(), piece.group()::isQuorum);
    Consumer<Tally> end = same -> done.accept(tally.isReached());
    new Round(rpc, limit, peer -> install, Ack.class, new Lessons(null, piece.range()), tally, end)
        .start();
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
          events.report(Event.DEPOSED, piece);
          leadership.drop(piece.range());
        }
      }
    }
  }

  private record At(Point point, Term term) {}

  private final class Lessons implements Round.Setbacks {
    private final @Nullable At at;
    private final @Nullable Range changes;

    Lessons(@Nullable At at, @Nullable Range changes) {
      this.at = at;
      this.changes = changes;
    }

    /** A member that has only missed the install is given it, since it already has its quorum. */
    @Override
    public void onRefused(Peer peer, Refused refusal, Consumer<Boolean> retry) {
      heed(refusal.pledges());
      Piece piece = at == null ? null : leadership.at(at.point());
      if (at == null || piece == null || !piece.term().equals(at.term())) {
        retry.accept(false);
        return;
      }
      tell(List.of(peer), new Install(piece.range(), piece.group()), retry);
    }

    @Override
    public void onMissed(Peer peer) {
      // What a silent member misses is noted once, when it is back.
      if (changes != null && !rpc.contacts().isSilent(peer)) {
        backlog.noteLag(changes);
      }
    }
  }
}
