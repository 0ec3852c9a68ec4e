package chord.core.replication.leader;

import chord.core.id.Peer;
import chord.core.replication.Group;
import chord.core.replication.ReplicaMessage.Install;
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

  /**
   * Installs these members under a new term. Hands over the new piece, or null.
   *
   * <p>A newcomer gets the install before anyone else. So no group that the others could find ever
   * counts on a node that does not know it is a member, and that might leave for good.
   */
  void change(Piece piece, List<Peer> old, List<Peer> next, Consumer<@Nullable Piece> done) {
    Group group = new Group(piece.tenure().nextTerm(), old, next);
    List<Peer> newcomers = next.stream().filter(peer -> !piece.group().includes(peer)).toList();
    if (newcomers.isEmpty()) {
      installOnQuorum(piece, group, done);
      return;
    }
    rounds.tell(
        newcomers,
        new Install(piece.range(), group),
        installed -> {
          if (installed) {
            installOnQuorum(piece, group, done);
          } else {
            giveUp(piece, done);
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
          Install install = new Install(renewed.range(), renewed.group());
          rounds.tell(including, install, all -> done.accept(all ? renewed : null));
        });
  }

  private void installOnQuorum(Piece piece, Group group, Consumer<@Nullable Piece> done) {
    Piece changed = new Piece(piece.range(), piece.tenure(), group);
    gate.hold(
        piece.range(),
        letGo -> {
          Consumer<@Nullable Piece> end =
              result -> {
                letGo.run();
                done.accept(result);
              };
          if (!leadership.holds(piece)) {
            giveUp(piece, end);
            return;
          }
          rounds.install(
              changed,
              installed -> {
                if (installed) {
                  leadership.advance(piece, group);
                  hearsay.learn(piece.range(), group);
                  end.accept(changed);
                } else {
                  giveUp(piece, end);
                }
              });
        });
  }

  /** Rule 6: an unfinished install may be followed only by a new takeover. */
  private void giveUp(Piece piece, Consumer<@Nullable Piece> done) {
    leadership.drop(piece);
    done.accept(null);
  }
}
