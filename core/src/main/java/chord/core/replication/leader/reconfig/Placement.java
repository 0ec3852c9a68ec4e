package chord.core.replication.leader.reconfig;

import chord.core.id.Peer;
import chord.core.placement.Spread;
import chord.core.replication.Group;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Says which move brings a group closer to the nodes that {@link Spread} wants for it. */
final class Placement {
  /** Whether a node can take or keep copies, as far as the leader can tell. */
  enum Readiness {
    ACTIVE,
    /** Answers, but was silent a moment ago, so the ring may not have taken it back yet. */
    JUST_BACK,
    /** Has no room for more copies. */
    FULL,
    LEAVING,
    /** Restarting, or silent for less than the repair delay. It is expected back. */
    AWAY,
    /** Silent for longer than the repair delay. */
    GONE,
    /** Declared gone for good by the operator. */
    LOST;

    boolean answers() {
      return this != AWAY && this != GONE && this != LOST;
    }

    boolean takesCopies() {
      return this == ACTIVE || this == JUST_BACK;
    }
  }

  /** Whom a newcomer replaces first. Among equals, the spread of the group decides. */
  private static final List<List<Readiness>> FIRST_TO_GO =
      List.of(
          List.of(Readiness.LOST),
          List.of(Readiness.GONE),
          List.of(Readiness.LEAVING),
          List.of(Readiness.FULL, Readiness.ACTIVE));

  private static final List<Readiness> NEVER_BACK = List.of(Readiness.LOST, Readiness.LEAVING);

  private Placement() {}

  /** The members after adding, removing or swapping one, if a move should start now. */
  static Optional<List<Peer>> next(
      List<Peer> members, List<Peer> wanted, int replicas, Function<Peer, Readiness> state) {
    if (members.stream().anyMatch(member -> state.apply(member) == Readiness.AWAY)) {
      return Optional.empty();
    }
    List<Peer> missing = Group.without(wanted, members);
    List<Peer> newcomers = missing.stream().filter(p -> state.apply(p).takesCopies()).toList();
    List<Peer> extra = Group.without(members, wanted);
    Optional<List<Peer>> next;
    if (newcomers.isEmpty() && members.size() > replicas && wanted.size() == replicas) {
      next = shrink(members, extra, replicas, state);
    } else if (newcomers.isEmpty()) {
      // Only a leave or a recovery takes a group below its size, if nobody can replace the member.
      List<Peer> rest = new ArrayList<>(members);
      boolean shrinks = missing.isEmpty() && removeFirst(rest, extra, NEVER_BACK, state);
      next = shrinks ? Optional.of(rest) : Optional.empty();
    } else if (members.size() < replicas) {
      next = bestSpread(newcomers.stream().map(newcomer -> with(members, newcomer)), replicas);
    } else {
      next = swap(members, extra, newcomers, replicas, state);
    }
    return next.filter(group -> isViable(group, members, state));
  }

  /**
   * A member that serves is never swapped for a worse spread. No way to the wanted nodes needs such
   * a step, so it could only come of a successor list that is not yet complete.
   */
  private static Optional<List<Peer>> swap(
      List<Peer> members,
      List<Peer> extra,
      List<Peer> newcomers,
      int replicas,
      Function<Peer, Readiness> state) {
    for (List<Readiness> kinds : FIRST_TO_GO) {
      List<List<Peer>> swaps = new ArrayList<>();
      for (Readiness kind : kinds) {
        for (Peer member : extra) {
          if (state.apply(member) == kind) {
            List<Peer> rest = Group.without(members, List.of(member));
            newcomers.forEach(newcomer -> swaps.add(with(rest, newcomer)));
          }
        }
      }
      if (!swaps.isEmpty()) {
        int worst =
            kinds.contains(Readiness.ACTIVE)
                ? Spread.crowding(members, replicas)
                : Integer.MAX_VALUE;
        return bestSpread(swaps.stream(), replicas)
            .filter(group -> Spread.crowding(group, replicas) <= worst);
      }
    }
    return Optional.empty();
  }

  /** Drops a member that is left over since the number of copies was lowered. */
  private static Optional<List<Peer>> shrink(
      List<Peer> members, List<Peer> extra, int replicas, Function<Peer, Readiness> state) {
    return FIRST_TO_GO.stream()
        .map(kinds -> extra.stream().filter(member -> kinds.contains(state.apply(member))))
        .map(going -> going.map(member -> Group.without(members, List.of(member))))
        .flatMap(groups -> bestSpread(groups, replicas).stream())
        .findFirst();
  }

  /** The first of the groups that are spread best. */
  private static Optional<List<Peer>> bestSpread(Stream<List<Peer>> groups, int replicas) {
    return groups.min(Comparator.comparingInt(group -> Spread.crowding(group, replicas)));
  }

  private static List<Peer> with(List<Peer> members, Peer newcomer) {
    return Stream.concat(members.stream(), Stream.of(newcomer)).toList();
  }

  /** Whether a move may go on: a majority of {@code next} answers, any newcomer among them. */
  static boolean isViable(List<Peer> next, List<Peer> old, Function<Peer, Readiness> state) {
    List<Peer> answering = next.stream().filter(peer -> state.apply(peer).answers()).toList();
    return Group.isMajority(next, answering)
        && next.stream().allMatch(peer -> peer.isAmong(old) || state.apply(peer).takesCopies());
  }

  private static boolean removeFirst(
      List<Peer> next, List<Peer> extra, List<Readiness> order, Function<Peer, Readiness> state) {
    for (Readiness kind : order) {
      for (Peer member : extra) {
        if (state.apply(member) == kind) {
          return next.remove(member);
        }
      }
    }
    return false;
  }
}
