package chord.core.ring.maintenance;

import chord.core.id.Peer;
import chord.core.ring.state.RingMessage.Check;
import chord.core.ring.state.RingMessage.Referral;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The nodes through which this one can find the ring without its successor lists: the seeds that it
 * was given, and its latest neighbours.
 *
 * <p>A silent peer stays, since it may be in the other half of a split ring. Only newer neighbours
 * displace it, and they leave up to half of the places to the silent.
 */
public final class BootstrapPeers {
  /** Where to dial: a seed's address, which has no peer, or a peer at its own. */
  record Target(String address, @Nullable Peer peer) {}

  private static final int LIMIT = 32;

  private final Rpc rpc;
  private final List<String> seeds;
  private final Consumer<List<Peer>> save;
  private final Supplier<List<Peer>> sharingCopies;
  private final List<Peer> oldestFirst = new ArrayList<>();

  /**
   * Hands {@code save} the peers to remember, whenever there is a new one among them.
   *
   * @param sharingCopies the nodes with which this one holds copies of some key at the moment
   */
  public BootstrapPeers(
      Rpc rpc,
      List<String> seeds,
      List<Peer> remembered,
      Consumer<List<Peer>> save,
      Supplier<List<Peer>> sharingCopies) {
    this.rpc = rpc;
    this.sharingCopies = sharingCopies;
    this.seeds = List.copyOf(seeds);
    this.save = save;
    for (Peer peer : remembered) {
      remove(peer);
      oldestFirst.add(peer);
    }
  }

  public List<Peer> peers() {
    return List.copyOf(oldestFirst);
  }

  /** Whether this node shares copies with others, but none with that peer. */
  boolean sharesCopiesOnlyWithOthers(Peer peer) {
    List<Peer> sharing = sharingCopies.get();
    return rpc.replicas().get() > 1 && !sharing.isEmpty() && sharing.stream().noneMatch(peer::is);
  }

  boolean isSeed(Peer peer) {
    return seeds.contains(peer.address());
  }

  List<String> addresses() {
    return Stream.concat(seeds.stream(), peers().stream().map(Peer::address)).distinct().toList();
  }

  public void meet(List<Peer> peers) {
    boolean changed = false;
    for (Peer peer : peers) {
      if (!peer.is(rpc.self())) {
        Peer known = remove(peer);
        Peer best = known != null && known.generation() >= peer.generation() ? known : peer;
        oldestFirst.add(best);
        changed |= !best.equals(known);
      }
    }
    while (oldestFirst.size() > LIMIT) {
      remove(leastUseful());
    }
    if (changed) {
      save.accept(peers());
    }
  }

  /** Returns the entry that the node had, if any. */
  private @Nullable Peer remove(Peer node) {
    for (int i = oldestFirst.size() - 1; i >= 0; i--) {
      if (oldestFirst.get(i).is(node)) {
        return oldestFirst.remove(i);
      }
    }
    return null;
  }

  private Peer leastUseful() {
    List<Peer> peers = peers();
    boolean tooManySilent =
        peers.stream().filter(rpc.failureDetector()::isSilent).count() > LIMIT / 2;
    return peers.stream()
        .filter(peer -> rpc.failureDetector().isSilent(peer) == tooManySilent)
        .findFirst()
        .orElseThrow();
  }

  List<Target> targets() {
    return Stream.concat(
            seeds.stream().map(seed -> new Target(seed, null)),
            peers().stream().map(peer -> new Target(peer.address(), peer)))
        .toList();
  }

  /** Tries them all, of which there must be some. Hands over the first member to answer, if any. */
  void findMember(Consumer<Optional<Peer>> done) {
    List<Target> targets = targets();
    Consumer<Optional<Peer>> first =
        new Consumer<>() {
          private int unanswered = targets.size();

          @Override
          public void accept(Optional<Peer> member) {
            if (unanswered > 0 && (member.isPresent() || --unanswered == 0)) {
              unanswered = 0;
              done.accept(member);
            }
          }
        };
    targets.forEach(target -> reach(target, first));
  }

  /**
   * Tries one of them. Hands over another node that is on this ring right now: that one or, if it
   * is a relay, the member it names.
   */
  void reach(Target target, Consumer<Optional<Peer>> done) {
    if (target.peer() != null) {
      check(target.peer(), done);
      return;
    }
    rpc.greet(
        target.address(),
        reply -> {
          if (reply instanceof RpcMessage.Welcome welcome
              && welcome.ringConfig().equals(rpc.ringConfig())
              && !welcome.peer().is(rpc.self())) {
            check(welcome.peer(), done);
          } else {
            done.accept(Optional.empty());
          }
        });
  }

  private void check(Peer peer, Consumer<Optional<Peer>> done) {
    rpc.call(
        peer,
        new Check(0),
        ack -> done.accept(Optional.of(peer)),
        refusal -> {
          if (refusal instanceof Referral referral && !referral.member().is(rpc.self())) {
            Peer member = referral.member();
            rpc.call(
                member,
                new Check(0),
                ack -> done.accept(Optional.of(member)),
                failure -> done.accept(Optional.empty()));
          } else {
            done.accept(Optional.empty());
          }
        });
  }
}
