package chord.core.replication.leader.quorum;

import chord.core.id.Peer;
import chord.core.replication.Group;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Counts the answers to one round, against a goal that says which sets of nodes are enough.
 *
 * @param <R> the reply of a node that accepts the request
 */
public final class QuorumTracker<R> {
  private final Predicate<List<Peer>> goal;
  private final List<Peer> targets;
  private final List<Peer> pending;
  private final List<Peer> accepted;
  private final List<R> replies;
  private boolean doubt;

  /** Remembered, since each write of a shared round asks. */
  private boolean reached;

  public QuorumTracker(List<Peer> targets, Predicate<List<Peer>> goal) {
    this.goal = goal;
    this.targets = targets;
    this.pending = new ArrayList<>(targets);
    this.accepted = new ArrayList<>(targets.size());
    this.replies = new ArrayList<>(targets.size());
  }

  /** Asks the peers, and needs every one. */
  public static <R> QuorumTracker<R> all(List<Peer> peers) {
    return new QuorumTracker<>(peers, accepted -> Group.areAllAmong(peers, accepted));
  }

  public static <R> QuorumTracker<R> quorum(Group group) {
    return quorum(group, List.of());
  }

  /** Asks all the members, and needs a quorum that includes those named. */
  public static <R> QuorumTracker<R> quorum(Group group, List<Peer> including) {
    return new QuorumTracker<>(group.members(), accepted -> group.isQuorum(accepted, including));
  }

  /** A round's callback that runs {@code then} if the goal was reached, and else {@code failed}. */
  public static <R> Consumer<QuorumTracker<R>> ifReached(Runnable then, Runnable failed) {
    return tracker -> (tracker.isReached() ? then : failed).run();
  }

  public void accept(Peer peer, R reply) {
    strike(peer);
    accepted.add(peer);
    replies.add(reply);
  }

  void miss(Peer peer) {
    strike(peer);
  }

  private void strike(Peer peer) {
    for (int i = 0; i < pending.size(); i++) {
      if (pending.get(i).is(peer)) {
        pending.remove(i);
        return;
      }
    }
  }

  /** A request went out and no answer came, so it may have taken effect. */
  void doubt() {
    doubt = true;
  }

  public boolean isReached() {
    reached = reached || goal.test(accepted);
    return reached;
  }

  /** Whether the goal cannot be reached even if everyone still pending accepts. */
  boolean isHopeless() {
    boolean noneMissed = accepted.size() + pending.size() == targets.size();
    return !goal.test(
        noneMissed ? targets : Stream.concat(accepted.stream(), pending.stream()).toList());
  }

  /** Whether the request is known to have changed nothing anywhere. */
  public boolean hadNoEffect() {
    return !doubt && accepted.isEmpty() && pending.isEmpty();
  }

  List<Peer> pending() {
    return pending;
  }

  public List<Peer> accepted() {
    return accepted;
  }

  public List<R> replies() {
    return replies;
  }

  /** Those that refused, failed or have yet to answer. */
  public List<Peer> absent() {
    return Group.without(targets, accepted);
  }

  /** Shows the action each accepting peer with its reply, in order of arrival. */
  public void forEach(BiConsumer<Peer, R> action) {
    for (int i = 0; i < accepted.size(); i++) {
      action.accept(accepted.get(i), replies.get(i));
    }
  }
}
