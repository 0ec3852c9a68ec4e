package chord.core.replication.leader;

import chord.core.id.Peer;
import chord.core.id.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Runs this node's moves and repairs: a few at once, and one at a time for any point. */
final class Chores {
  private static final int AT_ONCE = 4;

  private final Context context;
  private final KeyQueues keys;
  private final Runnable replan;
  private final Backoff backoff;
  private final List<Range> running = new ArrayList<>();

  Chores(Context context, KeyQueues keys, Runnable replan) {
    this.context = context;
    this.keys = keys;
    this.replan = replan;
    this.backoff = new Backoff(context.ports(), context.settings(), replan);
  }

  boolean isBusyWith(Range range) {
    return running.stream().anyMatch(range::overlaps);
  }

  /** Starts a move towards the wanted members, if one is possible and there is room. */
  void move(Piece piece, List<Peer> wanted) {
    Move move = new Move(context, keys, piece, wanted);
    if (mayStart(piece) && move.isPossible()) {
      move.start(begin(piece));
    }
  }

  /** Starts a repair, if one is needed and there is room. */
  void repair(Piece piece) {
    Repair repair = new Repair(context, keys, piece);
    if (repair.isDue() && mayStart(piece)) {
      repair.start(begin(piece));
    }
  }

  void reset(Range range) {
    backoff.reset(range);
  }

  private boolean mayStart(Piece piece) {
    return running.size() < AT_ONCE
        && !isBusyWith(piece.range())
        && !backoff.isResting(piece.range());
  }

  private Consumer<Boolean> begin(Piece piece) {
    Range range = piece.range();
    running.add(range);
    return succeeded -> {
      running.remove(range);
      if (succeeded) {

        backoff.reset(range);
      } else {
        backoff.fail(range);
      }
      replan.run();
    };
  }
}
