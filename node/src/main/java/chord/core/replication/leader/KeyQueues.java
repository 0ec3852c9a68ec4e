package chord.core.replication.leader;

import static java.util.Objects.requireNonNull;

import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.port.Message;
import chord.core.replication.Command;
import chord.core.replication.Key;
import chord.core.replication.OwnerMessage.Bounce;
import chord.core.replication.ReadBudget;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives each key to one piece of work at a time, in order of arrival (rule 9). */
final class KeyQueues {
  /** Work that needs the key to itself. The piece is null if this node does not lead the key. */
  interface Turn {
    void take(@Nullable Piece piece, Runnable end);
  }

  private final Context context;
  private final Function<Point, Bounce> notLeader;

  /** A key is here while it has a turn running; the queue holds those behind that one. */
  private final Map<Key, Deque<Turn>> queues = new HashMap<>();

  private final Pace pace;

  KeyQueues(Context context, Function<Point, Bounce> notLeader) {
    this.context = context;
    this.pace = new Pace(context.ports().scheduler(), context.settings());
    this.notLeader = notLeader;
  }

  /** Queues a get, an update or an edit. Those that wait side by side share a turn. */
  void submit(Command command, int limit, Consumer<Message> reply) {
    Deque<Turn> queue = queues.get(command.key());
    if (queue != null
        && queue.peekLast() instanceof Batch batch
        && batch.size() < context.settings().batchLimit()) {
      batch.add(command, limit, reply);
      return;
    }
    Batch batch = new Batch(context, command.key(), notLeader);
    batch.add(command, limit, reply);
    queue(command.key(), batch);
  }

  /** Runs background work in the key's turn, or {@code stale} if the piece's term has ended. */
  void withKey(Piece piece, Key key, Consumer<Runnable> work, Runnable stale) {
    queue(
        key,
        (current, end) -> {
          if (current != null && current.term().equals(piece.term())) {
            work.accept(end);
          } else {
            end.run();
            context.ports().scheduler().execute(stale);
          }
        });
  }

  /** Settles a key in its turn. Hands over null if that failed. */
  void settle(Piece piece, Key key, List<Peer> including, Consumer<Settle.@Nullable Result> done) {
    withKey(
        piece,
        key,
        end -> {
          SizedRead sized = context.valueRead(ReadBudget.NO_LIMIT);
          Consumer<Settle.Result> settled =
              result -> {
                sized.end();
                end.run();
                done.accept(result.settled() ? result : null);
              };
          new Settle(context, piece, key, including, sized, settled).start();
        },
        () -> done.accept(null));
  }

  /** The same for a chore, which waits for room among all the background work. */
  void settlePaced(
      Piece piece, Key key, List<Peer> including, Consumer<Settle.@Nullable Result> done) {
    pace.key(
        ended ->
            settle(
                piece,
                key,
                including,
                result -> {
                  ended.run();
                  done.accept(result);
                }));
  }

  Pace pace() {
    return pace;
  }

  void queue(Key key, Turn turn) {
    Deque<Turn> queue = queues.get(key);
    if (queue == null) {
      queues.put(key, new ArrayDeque<>(0));
      run(key, turn);
    } else {
      queue.add(turn);
    }
  }

  private void run(Key key, Turn turn) {
    Point point = key.point();
    context.gate().enter(point, () -> turn.take(context.leadership().at(point), () -> end(key)));
  }

  private void end(Key key) {
    context.gate().leave(key.point());
    Turn next = requireNonNull(queues.get(key)).poll();
    if (next == null) {
      queues.remove(key);
    } else {
      context.ports().scheduler().execute(() -> run(key, next));
    }
  }
}
