package chord.core.replication.leader;

import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Runs this node's moves and repairs: a few at once, moves first, one at a time for any point. */
final class Chores {
  /** A layer that waits for the piece around a point. */
  private record Borrower(Point point, BiConsumer<Piece, Runnable> work, Runnable refuse) {}

  private static final int AT_ONCE = 4;

  private final Context context;
  private final KeyQueues keys;
  private final Consumer<Range> replan;

  /** Apart, so that a move that keeps failing, as to a full store, does not keep repairs out. */
  private final Backoff moveBackoff;

  private final Backoff repairBackoff;
  private final List<Range> running = new ArrayList<>();
  private final List<Borrower> borrowers = new ArrayList<>();
  private final Set<Range> waitingToMove = new LinkedHashSet<>();
  private final Set<Range> waitingForRepair = new LinkedHashSet<>();

  Chores(Context context, KeyQueues keys, Consumer<Range> replan) {
    this.context = context;
    this.keys = keys;
    this.replan = replan;
    this.moveBackoff = new Backoff(context.ports(), context.settings(), replan);
    this.repairBackoff = new Backoff(context.ports(), context.settings(), replan);
  }

  boolean isBusyWith(Range range) {
    for (Range busy : running) {
      if (busy.overlaps(range)) {
        return true;
      }
    }
    return false;
  }

  /** Moves the piece towards the wanted members, if that is possible. */
  void move(Piece piece, List<Peer> wanted) {
    Move move = new Move(context, keys, piece, wanted);
    if (isFree(piece, moveBackoff) && move.isPossible()) {
      startOrWait(piece.range(), hasRoom(), waitingToMove, moveBackoff, move::start);
    }
  }

  /** Repairs the piece, if it needs that. */
  void repair(Piece piece) {
    Repair repair = new Repair(context, keys, piece);
    if (isFree(piece, repairBackoff) && repair.isDue()) {
      startOrWait(
          piece.range(),
          hasRoom() && waitingToMove.isEmpty(),
          waitingForRepair,
          repairBackoff,
          repair::start);
    }
  }

  /**
   * Lends a layer the piece around the point, and the way to give it back. It comes next after a
   * chore that is running there, unless that lasts longer than a probe timeout.
   */
  void lend(Point point, BiConsumer<Piece, Runnable> work, Runnable refuse) {
    Borrower borrower = new Borrower(point, work, refuse);
    if (!serve(borrower)) {
      borrowers.add(borrower);
      Runnable giveUp =
          () -> {
            if (borrowers.remove(borrower)) {
              refuse.run();
            }
          };
      context.ports().scheduler().after(context.settings().probeTimeout(), giveUp);
    }
  }

  private boolean serve(Borrower borrower) {
    Piece piece = context.leadership().at(borrower.point());
    if (piece == null) {
      borrower.refuse().run();
    } else if (isBusyWith(piece.range())) {
      return false;
    } else {
      running.add(piece.range());
      borrower
          .work()
          .accept(
              piece,
              () -> {
                running.remove(piece.range());
                replan.accept(piece.range());
                // Behind the plan, so that moves and repairs take turns with loans.
                context.ports().scheduler().execute(this::serveBorrowers);
              });
    }
    return true;
  }

  private void serveBorrowers() {
    for (Borrower borrower : List.copyOf(borrowers)) {
      if (serve(borrower)) {
        borrowers.remove(borrower);
      }
    }
  }

  /** If there is room, has the range that has waited longest looked at again. */
  void callNext() {
    Iterator<Range> waiting =
        (waitingToMove.isEmpty() ? waitingForRepair : waitingToMove).iterator();
    if (hasRoom() && waiting.hasNext()) {
      replan.accept(waiting.next());
      waiting.remove();
    }
  }

  void reset(Range range) {
    moveBackoff.reset(range);
    repairBackoff.reset(range);
  }

  private boolean hasRoom() {
    return running.size() < AT_ONCE;
  }

  private boolean isFree(Piece piece, Backoff backoff) {
    return !isBusyWith(piece.range()) && !backoff.isResting(piece.range());
  }

  private void startOrWait(
      Range range,
      boolean now,
      Set<Range> queue,
      Backoff backoff,
      Consumer<Consumer<Boolean>> chore) {
    if (!now) {
      queue.add(range);
      return;
    }
    queue.remove(range);
    running.add(range);
    chore.accept(
        succeeded -> {
          running.remove(range);
          if (succeeded) {
            backoff.reset(range);
          } else {
            backoff.fail(range);
          }
          serveBorrowers();
          replan.accept(range);
        });
  }
}
