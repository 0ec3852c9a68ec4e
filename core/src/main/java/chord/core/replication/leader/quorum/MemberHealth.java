package chord.core.replication.leader.quorum;

import chord.core.clock.RingClock;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Group;
import chord.core.replication.OwnerMessage.NotLeader;
import chord.core.rpc.Rpc;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What this node believes of other members: who is silent, who is banned, and whose store is full.
 * It guides choices, and never decides a vote.
 */
public final class MemberHealth {
  private final Rpc rpc;
  private final RingClock clock;
  private final Set<NodeId> full = new HashSet<>();

  public MemberHealth(Rpc rpc, RingClock clock) {
    this.rpc = rpc;
    this.clock = clock;
  }

  /** Those of the peers that are not known to be silent. */
  public List<Peer> answering(List<Peer> peers) {
    for (Peer some : peers) {
      if (rpc.failureDetector().isSilent(some)) {
        return peers.stream().filter(peer -> !rpc.failureDetector().isSilent(peer)).toList();
      }
    }
    return peers;
  }

  /** Those of the peers that are silent, at their latest known addresses. */
  public List<Peer> silent(List<Peer> peers) {
    List<Peer> silent = new ArrayList<>();
    for (Peer peer : peers) {
      if (rpc.failureDetector().isSilent(peer)) {
        silent.add(rpc.addressBook().freshest(peer));
      }
    }
    return List.copyOf(silent);
  }

  /** The peers at their latest known addresses. */
  public List<Peer> freshest(List<Peer> peers) {
    return peers.stream().map(rpc.addressBook()::freshest).toList();
  }

  public boolean hasBeenSilentFor(Peer peer, Duration time) {
    return rpc.failureDetector().hasBeenSilentFor(peer, time);
  }

  public boolean hasQuorum(Group group) {
    return group.isQuorum(answering(group.members()));
  }

  /** Has the sender try again, and names the silent members if they leave the group no quorum. */
  public NotLeader notLeader(Group group) {
    return new NotLeader(null, hasQuorum(group) ? List.of() : silent(group.members()));
  }

  /** The answer to a request that did nothing, for lack of a quorum or of the ring's time. */
  public Message refusal(Group group) {
    return hasQuorum(group) && clock.isCutOff()
        ? new CommandOutcome.Unavailable(RingClock.CUT_OFF)
        : notLeader(group);
  }

  /** Whether so many of the members are banned that the rest make no quorum. */
  public boolean isBannedFromQuorum(Group group) {
    return !group.isQuorum(
        group.members().stream().filter(peer -> !rpc.recoveries().isBanned(peer)).toList());
  }

  public void noteFull(Peer peer, boolean isFull) {
    if (isFull) {
      full.add(peer.id());
    } else {
      full.remove(peer.id());
    }
  }

  /** Those of the peers whose stores were full when last heard. */
  public List<Peer> full(List<Peer> peers) {
    return full.isEmpty() ? List.of() : peers.stream().filter(p -> full.contains(p.id())).toList();
  }

  /** The member to ask for a large value: this node if it can be. */
  public Peer source(List<Peer> candidates) {
    return candidates.isEmpty() || rpc.self().isAmong(candidates) ? rpc.self() : candidates.get(0);
  }
}
