package chord.core.node;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.node.NodeMessage.Report;
import chord.core.port.Scheduler;
import chord.core.ring.Ring;
import chord.core.rpc.Rpc;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that this one has heard of, from its ring or its set-aside stores, and their health.
 */
final class KnownMembers {
  private static final int REUSE_IN_TIMEOUTS = 2;

  private final Rpc rpc;
  private final Scheduler scheduler;
  private final Settings settings;
  private final Ring ring;
  private final SetAsideStores setAside;
  private final BooleanSupplier busy;

  /** The last survey's result, for as long as it may stand in for another. */
  private @Nullable Health recent;

  /** The node is {@code busy} while it has a steady load from clients. */
  KnownMembers(
      Rpc rpc,
      Scheduler scheduler,
      Settings settings,
      Ring ring,
      SetAsideStores setAside,
      BooleanSupplier busy) {
    this.rpc = rpc;
    this.scheduler = scheduler;
    this.settings = settings;
    this.ring = ring;
    this.setAside = setAside;
    this.busy = busy;
  }

  List<Peer> all() {
    return Stream.concat(
            ring.knownPeers().stream(), setAside.knownPeers(rpc.self().address()).stream())
        .toList();
  }

  /** Asks every node of the ring for its state, and names those of these that do not answer. */
  void survey(Consumer<Health> done) {
    int replicas = rpc.replicas().get();
    String retired = rpc.whyRetired();
    if (retired != null) {
      scheduler.execute(() -> done.accept(Health.unknown(replicas, retired)));
      return;
    }
    Health reused = recent;
    if (reused != null && reused.replicas() == replicas && allAnswer(reused)) {
      scheduler.execute(() -> done.accept(reused));
      return;
    }
    // This node's earlier ids stay listed once banned, so that an interrupted recovery can be run
    // again.
    List<Peer> former = setAside.formerSelves(rpc.self().address());
    List<Peer> known =
        all().stream()
            .filter(peer -> !rpc.recoveries().isBanned(peer) || peer.isAmong(former))
            .map(rpc.addressBook()::freshest)
            .toList();
    Consumer<List<Report>> judge =
        all -> {
          Health health = new Diagnosis(replicas, all, known).health();
          keepIfSettling(health);
          done.accept(health);
        };
    new Survey(rpc, settings, judge).start(List.of());
  }

  /**
   * Whoever waits for a rebalance asks again and again, and each survey takes time from clients on
   * every node. A healthy verdict is never reused, nor one that reports a fault.
   */
  private void keepIfSettling(Health health) {
    boolean settling =
        !health.isHealthy()
            && health.service() == Health.Service.AVAILABLE
            && health.silent().isEmpty()
            && health.members().stream().noneMatch(each -> each.report().load().diskStalled());
    if (settling && busy.getAsBoolean() && recent == null) {
      recent = health;
      scheduler.after(settings.probeTimeout().multipliedBy(REUSE_IN_TIMEOUTS), () -> recent = null);
    }
  }

  private boolean allAnswer(Health health) {
    return health.members().stream().noneMatch(each -> rpc.failureDetector().isSilent(each.peer()));
  }
}
