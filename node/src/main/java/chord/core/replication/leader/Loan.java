package chord.core.replication.leader;

import chord.core.id.Range;
import chord.core.replication.Key;
import chord.core.replication.Outcome.Listing;
import chord.core.replication.Span;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A stable piece that a layer has to itself among chores, under a term that every member has. */
public final class Loan {
  private final Context context;
  private final KeyQueues keys;
  private final Runnable end;
  private Piece piece;

  private Loan(Context context, KeyQueues keys, Piece piece, Runnable end) {
    this.context = context;
    this.keys = keys;
    this.piece = piece;
    this.end = end;
  }

  static void open(
      Context context, KeyQueues keys, Piece piece, Runnable end, Consumer<@Nullable Loan> done) {
    context
        .installs()
        .renew(
            piece,
            piece.group().members(),
            renewed -> {
              if (renewed == null) {
                end.run();
              }
              done.accept(renewed == null ? null : new Loan(context, keys, renewed, end));
            });
  }

  public Range range() {
    return piece.range();
  }

  /** As {@link Seam#nominate}, for a span that starts in this piece. */
  public void nominate(Span span, Consumer<@Nullable Listing> done) {
    Page.nominate(context, piece, span, done);
  }

  /**
   * Tells {@code done} whether a quorum says that no other leader has come since the loan began.
   */
  public void confirm(Consumer<Boolean> done) {
    Seam.confirm(context, piece, done);
  }

  /** Removes records from every member, with no tombstone. Nothing may ever write them again. */
  public void erase(List<Key> garbage, Consumer<Boolean> done) {
    Consumer<@Nullable Piece> purged =
        renewed -> {
          piece = renewed == null ? piece : renewed;
          done.accept(renewed != null);
        };
    new Purge(context, keys, piece, record -> true, purged).start(garbage);
  }

  /** Gives the piece back. */
  public void end() {
    end.run();
  }
}
