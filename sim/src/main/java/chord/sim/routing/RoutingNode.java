package chord.sim.routing;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.port.Ports;
import chord.core.port.Store;
import chord.core.ring.Ring;
import chord.core.ring.maintenance.BootstrapPeers;
import chord.core.ring.maintenance.PositionIndices;
import chord.core.rpc.RingConfig;
import chord.core.rpc.Rpc;
import chord.sim.world.Host;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** One process that runs the ring layer and nothing above it. */
public record RoutingNode(Host host, Rpc rpc, Ring ring) {
  private static final Store NO_STORE =
      new Store() {
        @Override
        public boolean isFull() {
          return true;
        }

        @Override
        public <T> void submit(Function<Transaction, T> work, Consumer<T> done) {
          throw new AssertionError("routing stores nothing");
        }
      };

  /** Starts the process, not yet on the ring. */
  static RoutingNode start(
      Host host,
      RingConfig ringConfig,
      Peer self,
      Settings settings,
      PositionIndices indices,
      List<Peer> known) {
    Ports ports = host.ports(NO_STORE, (event, subject) -> {});
    Rpc rpc = new Rpc(self, settings, ports);
    rpc.belongTo(ringConfig);
    rpc.startServing();
    BootstrapPeers bootstrapPeers =
        new BootstrapPeers(rpc, List.of(), known, peers -> {}, List::of);
    return new RoutingNode(
        host, rpc, new Ring(rpc, ports, settings, bootstrapPeers, indices, () -> false));
  }

  Peer peer() {
    return rpc.self();
  }
}
