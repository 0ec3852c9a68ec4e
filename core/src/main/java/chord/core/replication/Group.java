package chord.core.replication;

import chord.core.id.Peer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that hold a point's copies: Raft's configuration, which is joint during a move. Only
 * their ids count; the addresses are hints.
 *
 * @param next the members to be, during a move; otherwise empty
 */
public record Group(Term term, List<Peer> old, List<Peer> next) {
  public Group {
    if (old.isEmpty()) {
      throw new IllegalArgumentException("a group is never empty");
    }
    old = List.copyOf(old);
    next = List.copyOf(next);
  }

  public boolean isJoint() {
    return !next.isEmpty();
  }

  public List<Peer> members() {
    if (!isJoint()) {
      return old;
    }
    List<Peer> members = new ArrayList<>(old);
    members.addAll(newcomers());
    return List.copyOf(members);
  }

  public boolean includes(Peer peer) {
    return peer.isAmong(old) || peer.isAmong(next);
  }

  /** The member that a move adds, if it adds one. */
  public List<Peer> newcomers() {
    return without(next, old);
  }

  /** A majority of {@code old}, and during a move also a majority of {@code next}. */
  public boolean isQuorum(List<Peer> peers) {
    return isMajority(old, peers) && (!isJoint() || isMajority(next, peers));
  }

  /** Whether the peers make a quorum, and include all those named. */
  public boolean isQuorum(List<Peer> peers, List<Peer> including) {
    return isQuorum(peers) && areAllAmong(including, peers);
  }

  /** Whether both have the same quorums, whatever their terms. */
  public boolean hasSameMembers(Group other) {
    return areSame(old, other.old) && areSame(next, other.next);
  }

  /** Whichever is the newer of this group and the other. */
  public Group orNewer(@Nullable Group other) {
    return other == null || term.isAfter(other.term) ? this : other;
  }

  public static boolean isMajority(List<Peer> members, List<Peer> peers) {
    return 2 * countAmong(members, peers) > members.size();
  }

  public static boolean areAllAmong(List<Peer> members, List<Peer> peers) {
    return countAmong(members, peers) == members.size();
  }

  public static boolean areSame(List<Peer> some, List<Peer> others) {
    return some.size() == others.size() && areAllAmong(some, others);
  }

  public static List<Peer> without(List<Peer> peers, List<Peer> others) {
    List<Peer> rest = new ArrayList<>(peers.size());
    for (int i = 0; i < peers.size(); i++) {
      if (!peers.get(i).isAmong(others)) {
        rest.add(peers.get(i));
      }
    }
    return List.copyOf(rest);
  }

  private static int countAmong(List<Peer> members, List<Peer> peers) {
    int count = 0;
    for (int i = 0; i < members.size(); i++) {
      count += members.get(i).isAmong(peers) ? 1 : 0;
    }
    return count;
  }

  @Override
  public String toString() {
    return "term " + term + " " + old + (isJoint() ? " -> " + next : "");
  }
}
