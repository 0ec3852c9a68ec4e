package chord.core.replication.leader;

import chord.core.id.Peer;
import chord.core.replication.Group;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Changes the group of a piece that this node leads, between the rounds of its keys. */
final class Installs {
  private final Gate gate;
  private final Leadership leadership;
  private final Hearsay hearsay;
  private final Rounds rounds;

  Installs(Gate gate, Leadership leadership, Hearsay hearsay, Rounds rounds) {
    this.gate = gate;
    this.leadership = leadership;
    this.hearsay = hearsay;
    this.rounds = rounds;
  }

  /** Installs these members under a new term. Hands over the new piece, or null. */
  void change(Piece piece, List<Peer> old, List<Peer> next, Consumer<@Nullable Piece> done) {
    gate.hold(
        piece.range(),
        letGo -> {
          Consumer<@Nullable Piece> end =
              result -> {
                letGo.run();
                done.accept(result);
              };
          if (leadership.holds(piece)) {
            install(piece, new Group(piece.tenure().nextTerm(), old, next), end);
          } else {
            end.accept(null);
          }
        });
  }

  /** Installs the same members under a new term, on a quorum and on all those named. */
  void renew(Piece piece, List<Peer> including, Consumer<@Nullable Piece> done) {
    change(
        piece,
        piece.group().old(),
        piece.group().next(),
        renewed -> {
          if (renewed == null) {
            done.accept(null);
            return;
          }
          // The gate is open again, so clients do not wait for the slowest member.
          rounds.install(
              renewed,
              Rounds.all(including),
              tally -> done.accept(tally.isReached() ? renewed : null));
        });
  }

  private void install(Piece piece, Group group, Consumer<@Nullable Piece> done) {
    Piece changed = new Piece(piece.range(), piece.tenure(), group);
    rounds.install(
        changed,
        group::isQuorum,
        tally -> {
          if (tally.isReached()) {
            leadership.advance(piece, group);
            hearsay.learn(piece.range(), group);
            done.accept(changed);
          } else {
            // Rule 6: an unfinished install may be followed only by a new takeover.
            leadership.drop(piece.range());
            done.accept(null);
          }
        });
  }
}
