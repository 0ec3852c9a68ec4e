package chord.core.node;

import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Range;
import chord.core.node.NodeMessage.Bar;
import chord.core.node.NodeMessage.Handed;
import chord.core.port.Event;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.port.Store.Transaction;
import chord.core.replication.replica.Pledges;
import chord.core.replication.replica.StoreFormat;
import chord.core.ring.Ring;
import chord.core.rpc.Contacts;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A remaining node's part in a recovery: it bars the lost nodes for good, and hands in its map. */
final class Bars implements Rpc.Handler<Bar> {
  private static final byte[] KEY = {StoreFormat.BARRED};

  private final Rpc rpc;
  private final Contacts contacts;
  private final Ports ports;
  private final Pledges pledges;
  private final Ring ring;
  private final Runnable onBar;

  Bars(Rpc rpc, Ports ports, Pledges pledges, Ring ring, Runnable onBar) {
    this.onBar = onBar;
    this.ring = ring;
    this.rpc = rpc;
    this.contacts = rpc.contacts();
    this.ports = ports;
    this.pledges = pledges;
  }

  static List<NodeId> load(Transaction store) {
    byte[] bytes = store.get(KEY);
    List<NodeId> ids = new ArrayList<>();
    for (ByteBuffer in = ByteBuffer.wrap(bytes == null ? new byte[0] : bytes);
        in.hasRemaining(); ) {
      ids.add(new NodeId(in.getLong()));
    }
    return ids;
  }

  static void save(Transaction store, List<NodeId> ids) {
    ByteBuffer out = ByteBuffer.allocate(Long.BYTES * ids.size());
    ids.forEach(id -> out.putLong(id.bits()));
    store.put(KEY, out.array());
  }

  /** A recovery does not wait for a relay that is down, yet joiners take their bars from it. */
  void catchUpAsRelay() {
    ring.attached().stream()
        .limit(1)
        .forEach(member -> rpc.greet(member.address(), this::onGreeted));
  }

  private void onGreeted(Message reply) {
    if (reply instanceof RpcMessage.Welcome welcome
        && welcome.charter().equals(rpc.charter())
        && !contacts.barred().containsAll(welcome.barred())) {
      handle(welcome.peer(), new Bar(welcome.barred()), handed -> {});
    }
  }

  @Override
  public void handle(Peer from, Bar bar, Consumer<Message> reply) {
    if (!contacts.barred().containsAll(bar.lost())) {
      contacts.bar(bar.lost());
      ports.events().report(Event.BAR, bar.lost());
      onBar.run();
    }
    List<NodeId> barred = contacts.barred();
    Message handed = new Handed(pledges.within(Range.ALL), ring.knownPeers());
    ports
        .store()
        .submit(
            store -> {
              save(store, barred);
              return handed;
            },
            reply);
  }
}
