package chord.core.node;

import chord.core.id.Peer;
import chord.core.id.Range;
import chord.core.node.NodeMessage.Bar;
import chord.core.node.NodeMessage.Handed;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.replication.replica.Pledges;
import chord.core.ring.Ring;
import chord.core.rpc.Rpc;
import java.util.function.Consumer;

/**
 * A node's part in recoveries: it takes in what one has decided, and hands in its map once that is
 * stored.
 */
final class Bars implements Rpc.Handler<Bar> {
  private final Rpc rpc;
  private final Ports ports;
  private final Pledges pledges;
  private final Ring ring;

  Bars(Rpc rpc, Ports ports, Pledges pledges, Ring ring) {
    this.ring = ring;
    this.rpc = rpc;
    this.ports = ports;
    this.pledges = pledges;
  }

  @Override
  public void handle(Peer from, Bar bar, Consumer<Message> reply) {
    rpc.recoveries().learn(bar.state());
    Message handed =
        new Handed(pledges.within(Range.ALL), ring.knownPeers(), rpc.recoveries().state());
    ports.store().submit(store -> handed, reply);
  }
}
