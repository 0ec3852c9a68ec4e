package chord.core.replication.leader.quorum;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.port.Request;
import chord.core.port.Scheduler;
import chord.core.replication.ReplicaMessage.Refused;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.rpc.Rpc;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends rounds' requests to replicas. The writes for one replica that are ready at the same moment
 * travel as one call, and become one transaction there. {@link SharedWrites} has joined those with
 * the same members already, so this serves ranges whose groups only overlap.
 *
 * <p>A replica takes all of a call or none. So a refused bundle is sent again round by round, and a
 * round hears only of refusals that are its own.
 */
final class WriteBatcher {
  /** Small enough that the transport need not cut a bundle into chunks. */
  static final int BUNDLE_BYTES = 32 << 10;

  private static final class Bundle {
    final Peer to;
    final List<Write> writes = new ArrayList<>();
    final List<Consumer<Message>> waiters = new ArrayList<>();
    int bytes;

    Bundle(Peer to) {
      this.to = to;
    }

    Write asOne() {
      if (writes.size() == 1) {
        return writes.get(0);
      }
      List<Write.Entry> entries = new ArrayList<>();
      writes.forEach(write -> entries.addAll(write.entries()));
      return new Write(entries);
    }
  }

  private final Rpc rpc;
  private final Duration limit;
  private final WriteWindows windows;
  private final OpenBatches<Bundle> bundles;

  WriteBatcher(Rpc rpc, Scheduler scheduler, Settings settings) {
    this.rpc = rpc;
    this.bundles = new OpenBatches<>(scheduler, this::send);
    this.limit = settings.roundTimeout();
    this.windows = new WriteWindows(settings, this::bundle);
  }

  /**
   * Hands {@code done} the reply, or a failure, just as a call of its own would. For a write that
   * must wait for its replica's window, returns the way to withdraw it.
   */
  @Nullable Runnable call(Peer to, Request<?> request, Consumer<Message> done) {
    if (request instanceof Write write) {
      return windows.send(to, write, done);
    }
    rpc.call(to, request, limit, done, done);
    return null;
  }

  private void bundle(Peer to, Write write, Consumer<Message> done) {
    int weight = write.weight();
    Bundle bundle = bundles.latest(open -> open.to.is(to));
    if (bundle == null || bundle.bytes + weight > BUNDLE_BYTES) {
      bundle = bundles.open(new Bundle(to));
    }
    bundle.writes.add(write);
    bundle.waiters.add(done);
    bundle.bytes += weight;
  }

  private void send(Bundle bundle) {
    Consumer<Message> done = reply -> onReply(bundle, reply);
    rpc.call(bundle.to, bundle.asOne(), limit, done, done);
  }

  private void onReply(Bundle bundle, Message reply) {
    boolean unbundle = reply instanceof Refused && bundle.writes.size() > 1;
    for (int i = 0; i < bundle.writes.size(); i++) {
      Consumer<Message> done = bundle.waiters.get(i);
      if (unbundle) {
        rpc.call(bundle.to, bundle.writes.get(i), limit, done, done);
      } else {
        done.accept(reply);
      }
    }
  }
}
