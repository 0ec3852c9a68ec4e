package chord.core.node;

import chord.core.id.Peer;
import chord.core.id.Range;
import chord.core.node.NodeMessage.Bar;
import chord.core.node.NodeMessage.Handed;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.replication.replica.Pledges;
import chord.core.rpc.RecoveryState;
import chord.core.rpc.Rpc;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A node's part in recoveries: it takes in what one has decided, and hands in its map once that is
 * stored.
 */
final class Bars implements Rpc.Handler<Bar> {
  private final Rpc rpc;
  private final Ports ports;
  private final Pledges pledges;
  private final Supplier<List<Peer>> known;
  private final SetAsideStores setAside;

  Bars(Rpc rpc, Ports ports, Pledges pledges, Supplier<List<Peer>> known, SetAsideStores setAside) {
    this.known = known;
    this.setAside = setAside;
    this.rpc = rpc;
    this.ports = ports;
    this.pledges = pledges;
  }

  @Override
  public void handle(Peer from, Bar bar, Consumer<Message> reply) {
    rpc.recoveries().learn(bar.state());
    RecoveryState state = rpc.recoveries().state();
    Message handed =
        new Handed(pledges.within(Range.ALL), known.get(), state, setAside.describe(rpc.self()));
    ports.store().submit(store -> handed, reply);
  }
}
