package chord.core.node;

import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.port.Store.Transaction;
import chord.core.replication.replica.StoreFormat;
import chord.core.rpc.Charter;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Who a store belongs to.
 *
 * @param generation how often a node has started on it
 * @param charter its ring; null until it has founded one or been let in
 */
record Identity(NodeId id, int generation, @Nullable Charter charter) {
  private static final byte[] KEY = {StoreFormat.IDENTITY};

  static @Nullable Identity load(Transaction store) {
    byte[] bytes = store.get(KEY);
    if (bytes == null) {
      return null;
    }
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return new Identity(
        new NodeId(in.getLong()), in.getInt(), in.hasRemaining() ? readCharter(in) : null);
  }

  /** Before format 4 a ring's age was not stored. Such a ring is older than any other. */
  private static Charter readCharter(ByteBuffer in) {
    return new Charter(
        new UUID(in.getLong(), in.getLong()), in.get(), in.hasRemaining() ? in.getLong() : 0);
  }

  Identity restarted() {
    return new Identity(id, generation + 1, charter);
  }

  Peer at(String address) {
    return new Peer(id, address, generation);
  }

  void save(Transaction store) {
    ByteBuffer out = ByteBuffer.allocate(charter == null ? 12 : 37);
    out.putLong(id.bits()).putInt(generation);
    if (charter != null) {
      out.putLong(charter.ring().getMostSignificantBits());
      out.putLong(charter.ring().getLeastSignificantBits()).put((byte) charter.replicas());
      out.putLong(charter.foundedAt());
    }
    store.put(KEY, out.array());
  }
}
