package chord.core.replication.leader;

import chord.core.id.Peer;
import chord.core.replication.Key;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Brings every key of a piece, tombstones too, onto a quorum and onto the named members. */
final class Sweep {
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
    from(Key.firstAt(piece.range().first()), done);
  }

  /** Sweeps one page, and hands it over as it was read; null if anything failed. */
  void page(Key from, Consumer<@Nullable Page> done) {
    Page.read(
        context,
        piece,
        from,
        false,
        including,
        page -> {
          if (page == null) {
            done.accept(null);
            return;
          }
          AllOf.run(
              page.nominees(Rounds.quorumWith(piece.group(), including)),
              (key, settled) ->
                  keys.settle(piece, key, including, result -> settled.accept(result != null)),
              all -> done.accept(all ? page : null));
        });
  }

  private void from(Key from, Consumer<Boolean> done) {
    Consumer<Runnable> pace = keys.pace();
    page(
        from,
        page -> {
          Key next = page == null ? null : page.next();
          boolean overflowing = !context.room().lacking(including).isEmpty();
          if (next == null || overflowing || !context.leadership().holds(piece)) {
            done.accept(page != null && next == null);
          } else {
            pace.accept(() -> from(next, done));
          }
        });
  }
}
