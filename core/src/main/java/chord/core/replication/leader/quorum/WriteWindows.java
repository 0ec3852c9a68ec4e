package chord.core.replication.leader.quorum;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.replication.Allowance;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.rpc.Failure;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Flow control: bounds the bytes of the writes that each replica has not answered yet.
 *
 * <p>A write that finds a replica's window full waits, in order. If its round reaches a quorum
 * meanwhile, it is withdrawn, and the replica lags until a repair. So a slow minority holds up no
 * write and pins no more than its windows. A slow majority keeps rounds open, which fills the
 * leader's {@link Allowance}, and then clients are refused.
 */
final class WriteWindows {
  /** Sends a write, and hands over the reply or a failure. */
  interface Sender {
    void send(Peer to, Write write, Consumer<Message> done);
  }

  /** Roughly the heap that a write's round and call take. */
  private static final int OVERHEAD = 1024;

  /** Roughly the heap that each record of a write takes, beyond its bytes. */
  private static final int ENTRY_OVERHEAD = 192;

  /** All the windows together hold no more than this many full ones. */
  private static final int FULL_WINDOWS = 3;

  /** Up to this many windows are kept when empty, since a busy replica's empties all the time. */
  private static final int IDLE_WINDOWS_KEPT = 64;

  private static final class Window {
    final Set<Waiting> waiting = new LinkedHashSet<>(0);
    long bytes;
  }

  private static final class Waiting {
    final Write write;
    final Consumer<Message> done;

    Waiting(Write write, Consumer<Message> done) {
      this.write = write;
      this.done = done;
    }
  }

  private final Sender sender;
  private final long windowBytes;
  private final Map<NodeId, Window> windows = new HashMap<>();
  private long totalBytes;

  WriteWindows(Settings settings, Sender sender) {
    this.sender = sender;
    this.windowBytes = settings.byteLimit();
  }

  /** Null if the write has left. Otherwise the way to withdraw it, which ends it as unsent. */
  @Nullable Runnable send(Peer to, Write write, Consumer<Message> done) {
    Window window = windows.computeIfAbsent(to.id(), id -> new Window());
    if (window.waiting.isEmpty() && fits(window, write)) {
      start(to, window, write, done);
      return null;
    }
    Waiting waiting = new Waiting(write, done);
    window.waiting.add(waiting);
    return () -> {
      if (window.waiting.remove(waiting)) {
        done.accept(Failure.UNSENT);
      }
    };
  }

  /** An empty window takes any write, so one that waits always has a reply to wait for. */
  private boolean fits(Window window, Write write) {
    long cost = cost(write);
    return window.bytes == 0
        || (window.bytes + cost <= windowBytes && totalBytes + cost <= FULL_WINDOWS * windowBytes);
  }

  private void start(Peer to, Window window, Write write, Consumer<Message> done) {
    long cost = cost(write);
    window.bytes += cost;
    totalBytes += cost;
    sender.send(
        to,
        write,
        reply -> {
          window.bytes -= cost;
          totalBytes -= cost;
          startWaiting(to, window);
          done.accept(reply);
        });
  }

  private void startWaiting(Peer to, Window window) {
    while (!window.waiting.isEmpty()) {
      Waiting first = window.waiting.iterator().next();
      if (!fits(window, first.write)) {
        return;
      }
      window.waiting.remove(first);
      start(to, window, first.write, first.done);
    }
    if (window.bytes == 0 && windows.size() > IDLE_WINDOWS_KEPT) {
      windows.remove(to.id());
    }
  }

  private static long cost(Write write) {
    return write.weight() + OVERHEAD + (long) ENTRY_OVERHEAD * write.entries().size();
  }
}
