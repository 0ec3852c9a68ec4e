package chord.core.replication.leader;

import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.port.Message;
import chord.core.replication.Command;
import chord.core.replication.Command.Update;
import chord.core.replication.Condition;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Outcome;
import chord.core.replication.Outcome.Full;
import chord.core.replication.Outcome.Mismatch;
import chord.core.replication.Outcome.Unknown;
import chord.core.replication.Outcome.Written;
import chord.core.replication.OwnerMessage.Bounce;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gets and updates of one key that share a turn (rule 9): at most one settle, then all of them in
 * order, then at most one write. Nothing is answered before that write has its quorum.
 */
final class Batch implements KeyQueues.Turn {
  private record Request(Command command, Consumer<Message> reply) {
    boolean needsRoom() {
      return command instanceof Update update && update.value() != null;
    }

    boolean needsRead() {
      return !(command instanceof Update update && update.condition() instanceof Condition.Always);
    }
  }

  private final Context context;
  private final Key key;
  private final Function<Point, Bounce> notLeader;
  private final List<Request> requests = new ArrayList<>();

  private List<Peer> full = List.of();

  Batch(Context context, Key key, Function<Point, Bounce> notLeader) {
    this.context = context;
    this.key = key;
    this.notLeader = notLeader;
  }

  void add(Command command, Consumer<Message> reply) {
    requests.add(new Request(command, reply));
  }

  int size() {
    return requests.size();
  }

  @Override
  public void take(@Nullable Piece piece, Runnable end) {
    if (piece == null) {
      bounce(notLeader.apply(key.point()), end);
      return;
    }
    List<Peer> crowded = context.answering(context.room().lacking(piece.group().members()));
    if (crowded.isEmpty() || requests.stream().noneMatch(Request::needsRoom)) {
      read(piece, end);
    } else {
      context
          .room()
          .check(
              crowded,
              still -> {
                full = still;
                read(piece, end);
              });
    }
  }

  private void read(Piece piece, Runnable end) {
    // Where a quorum looks unlikely, reading first makes the failure "unavailable", not "unknown".
    Group group = piece.group();
    if (requests.stream().noneMatch(Request::needsRead)
        && group.isQuorum(context.answering(group.members()))) {
      apply(piece, null, end);
      return;
    }
    Consumer<Settle.Result> settled =
        result -> {
          if (result.settled()) {
            context.cache().put(piece, key, result.record());
            apply(piece, result.record(), end);
          } else {
            bounce(new Bounce(null, context.missing(group)), end);
          }
        };
    new Settle(context, piece, key, List.of(), settled).start();
  }

  private void apply(Piece piece, @Nullable KeyRecord settled, Runnable end) {
    List<Outcome> outcomes = new ArrayList<>();
    KeyRecord current = settled;
    KeyRecord written = null;
    for (Request request : requests) {
      Stamp version = current == null || current.isTombstone() ? null : current.version();
      if (!(request.command() instanceof Update update)) {
        outcomes.add(Outcome.of(current));
      } else if (request.needsRoom() && !full.isEmpty()) {
        outcomes.add(new Full(full));
      } else if (update.condition().holdsFor(version)) {
        Stamp stamp = piece.tenure().nextStamp();
        Value value = update.value();
        boolean stillborn = value != null && value.isExpired(context.wallMillis());
        written = new KeyRecord(key, stamp, stamp, stillborn ? null : value);
        current = written;
        outcomes.add(new Written(stamp));
      } else {
        outcomes.add(new Mismatch());
      }
    }
    if (written == null) {
      answer(outcomes, end);
    } else {
      write(piece, written, outcomes, end);
    }
  }

  private void write(Piece piece, KeyRecord record, List<Outcome> outcomes, Runnable end) {
    // A key that nobody reads is not worth caching.
    boolean wanted = context.cache().get(piece, key) != null;
    context
        .rounds()
        .write(
            piece,
            record,
            List.of(),
            tally -> {
              context.backlog().noteMortal(piece.range(), record);
              if (wanted && tally.isReached()) {
                context.cache().put(piece, key, record);
              }
              answer(tally.isReached() ? outcomes : failures(piece, outcomes, tally), end);
            });
  }

  /** An update that may have reached a replica must never run again. The rest had no effect. */
  private List<Message> failures(Piece piece, List<Outcome> outcomes, Tally tally) {
    Bounce bounce = new Bounce(null, context.missing(piece.group()));
    Unknown unknown = new Unknown("the write was not confirmed by " + tally.absent());
    return outcomes.stream()
        .<Message>map(
            outcome -> outcome instanceof Written && !tally.hadNoEffect() ? unknown : bounce)
        .toList();
  }

  private void bounce(Bounce bounce, Runnable end) {
    answer(Collections.nCopies(requests.size(), bounce), end);
  }

  private void answer(List<? extends Message> answers, Runnable end) {
    for (int i = 0; i < requests.size(); i++) {
      requests.get(i).reply().accept(answers.get(i));
    }
    end.run();
  }
}
