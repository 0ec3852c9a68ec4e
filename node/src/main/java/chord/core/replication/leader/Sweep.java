package chord.core.replication.leader;

import chord.core.id.Peer;
import chord.core.replication.Key;
import chord.core.replication.Window;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Brings every key of a piece, tombstones too, onto a quorum and onto the named members. */
final class Sweep {
  /** A page that fails is tried this often, half a probe timeout apart, before all is given up. */
  private static final int ATTEMPTS = 4;

  private final Context context;
  private final KeyQueues keys;
  private final Piece piece;
  private final List<Peer> including;

  Sweep(Context context, KeyQueues keys, Piece piece, List<Peer> including) {
    this.context = context;
    this.keys = keys;
    this.piece = piece;
    this.including = including;
  }

  /** Tells {@code done} whether every page was swept, all under the piece's term. */
  void all(Consumer<Boolean> done) {
    from(Key.firstAt(piece.range().first()), 1, done);
  }

  /** Sweeps one page, and hands it over as it was read; null if anything failed. */
  void page(Window window, Consumer<@Nullable Page> done) {
    Page.read(
        context,
        piece,
        window,
        including,
        page -> {
          if (page == null) {
            done.accept(null);
            return;
          }
          AllOf.run(
              page.nominees(Rounds.quorumWith(piece.group(), including)),
              (key, settled) ->
                  keys.settlePaced(piece, key, including, result -> settled.accept(result != null)),
              all -> done.accept(all ? page : null));
        });
  }

  private void from(Key from, int attempt, Consumer<Boolean> done) {
    if (!context.leadership().holds(piece) || !context.room().lacking(including).isEmpty()) {
      done.accept(false);
      return;
    }
    Consumer<Runnable> pace = keys.pace().page();
    page(
        context.window(from, piece.range()),
        page -> {
          if (page == null) {
            retry(from, attempt, done);
          } else if (page.next() == null) {
            done.accept(true);
          } else {
            Key next = page.next();
            pace.accept(() -> from(next, 1, done));
          }
        });
  }

  /** Waiting is worth it only while clients can be served meanwhile. */
  private void retry(Key from, int attempt, Consumer<Boolean> done) {
    if (attempt < ATTEMPTS && context.missing(piece.group()).isEmpty()) {
      Duration pause = context.settings().probeTimeout().dividedBy(2);
      context.ports().scheduler().after(pause, () -> from(from, attempt + 1, done));
    } else {
      done.accept(false);
    }
  }
}
