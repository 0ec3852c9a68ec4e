package chord.core.shared;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.ring.Ring;
import chord.core.ring.state.VirtualNode;
import chord.core.rpc.DispatchTable;
import chord.core.rpc.FailureDetector;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage.Welcome;
import chord.core.shared.SharedMessage.Announce;
import chord.core.shared.SharedMessage.Compare;
import chord.core.shared.SharedMessage.Compared;
import chord.core.shared.SharedMessage.FetchNewer;
import chord.core.shared.SharedMessage.Newer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Spreads shared records. A node that learns a new version announces it to all its neighbours, who
 * fetch it and do the same. In case that was missed, it also announces its versions to one
 * neighbour after another, and to any peer that is back from silence.
 */
public final class Gossip implements FailureDetector.Listener {
  private static final DispatchTable<Gossip> HANDLERS =
      DispatchTable.<Gossip>of(SharedMessage.class)
          .onOneWay(Announce.class, Gossip::onAnnounce)
          .answer(Compare.class, Gossip::onCompare)
          .answer(FetchNewer.class, Gossip::onFetch)
          .build();

  private final Rpc rpc;
  private final Scheduler scheduler;
  private final Settings settings;
  private final LocalCopies copies;

  /** The latest announcement of something newer that came during a fetch. */
  private @Nullable Runnable deferred;

  private @Nullable Ring ring;
  private boolean fetching;
  private int turn;

  /** It answers fetches from now on, and announces once it is {@link #start}ed. */
  public Gossip(Rpc rpc, Scheduler scheduler, Settings settings, LocalCopies copies) {
    this.rpc = rpc;
    this.scheduler = scheduler;
    this.settings = settings;
    this.copies = copies;
    rpc.serve(HANDLERS, this);
  }

  /**
   * Fetches what a starting node has missed, from the peers that it remembers and, since all of
   * those may be gone, from whichever members its seeds are. It goes on once a node that serves has
   * answered, or else once all have answered or failed to. With nobody to ask, {@code done} runs
   * inline.
   */
  public void catchUp(List<Peer> peers, List<String> seeds, Runnable done) {
    Set<Peer> distinctPeers = new LinkedHashSet<>(peers);
    Set<String> distinctSeeds = new LinkedHashSet<>(seeds);
    int asked = distinctPeers.size() + distinctSeeds.size();
    if (asked == 0) {
      done.run();
      return;
    }
    CatchUp catchUp = new CatchUp(asked, done);
    distinctPeers.forEach(peer -> fetchAtStart(peer, catchUp::onAnswer));
    distinctSeeds.forEach(seed -> fetchFromSeed(seed, catchUp::onAnswer));
  }

  /** The wait of {@link #catchUp}. It also learns from answers that come after its end. */
  private final class CatchUp {
    private final Runnable done;
    private int awaited;

    CatchUp(int asked, Runnable done) {
      this.awaited = asked;
      this.done = done;
    }

    void onAnswer(Message answer) {
      boolean enough = learnFrom(answer);
      if (awaited > 0) {
        awaited = enough ? 0 : awaited - 1;
        if (awaited == 0) {
          done.run();
        }
      }
    }
  }

  private void fetchFromSeed(String address, Consumer<Message> done) {
    rpc.greet(
        address,
        answer -> {
          if (answer instanceof Welcome welcome && welcome.ringConfig().equals(rpc.ringConfig())) {
            fetchAtStart(welcome.peer(), done);
          } else {
            done.accept(answer);
          }
        });
  }

  private void fetchAtStart(Peer peer, Consumer<Message> done) {
    rpc.handshake(peer, new FetchNewer(copies.held()), done, done);
  }

  /** Asks a peer whether it has the versions that this node has now. */
  public Compare comparison() {
    return new Compare(copies.held());
  }

  LocalCopies copies() {
    return copies;
  }

  void start(Ring ring) {
    this.ring = ring;
    copies.addListener(copy -> neighbours().forEach(this::announceTo));
    rpc.failureDetector().addListener(this);
    announceLater();
  }

  @Override
  public void onBack(Peer peer) {
    announceTo(peer);
  }

  /** The nodes next to this one that answer. One that has left the ring takes any that it knows. */
  List<Peer> neighbours() {
    if (ring == null) {
      return List.of();
    }
    Set<Peer> near = new LinkedHashSet<>(ring.attached());
    for (VirtualNode vnode : ring.vnodes()) {
      near.add(vnode.predecessor().peer());
      near.addAll(vnode.nodes());
    }
    return (near.isEmpty() ? ring.knownPeers() : near)
        .stream()
            .filter(peer -> !peer.is(rpc.self()) && !rpc.failureDetector().isSilent(peer))
            .toList();
  }

  private void announceLater() {
    scheduler.after(
        settings.stabilizeEvery().multipliedBy(2),
        () -> {
          List<Peer> neighbours = neighbours();
          if (!neighbours.isEmpty()) {
            announceTo(neighbours.get(Math.floorMod(turn++, neighbours.size())));
          }
          announceLater();
        });
  }

  private void announceTo(Peer peer) {
    rpc.tell(peer, new Announce(copies.held()));
  }

  private void onAnnounce(Peer from, Announce announce) {
    if (announce.held().stream().noneMatch(copies::lacks)) {
      if (!copies.newerThan(announce.held()).isEmpty()) {
        announceTo(from);
      }
    } else if (fetching) {
      deferred = () -> onAnnounce(from, announce);
    } else {
      fetching = true;
      FetchNewer fetch = new FetchNewer(copies.held());
      rpc.call(from, fetch, settings.roundTimeout(), this::onFetched, this::onFetched);
    }
  }

  private Compared onCompare(Peer from, Compare compare) {
    onAnnounce(from, new Announce(compare.held()));
    return new Compared(compare.held().stream().anyMatch(copies::lacks));
  }

  private void onFetched(Message answer) {
    fetching = false;
    learnFrom(answer);
    Runnable next = deferred;
    deferred = null;
    if (next != null) {
      next.run();
    }
  }

  /** Says whether the answer came from a node that serves. */
  private boolean learnFrom(Message answer) {
    if (answer instanceof Newer newer) {
      newer.copies().forEach(copies::learn);
      return newer.serving();
    }
    return false;
  }

  private Newer onFetch(Peer from, FetchNewer fetch) {
    return new Newer(copies.newerThan(fetch.held()), ring != null);
  }
}
