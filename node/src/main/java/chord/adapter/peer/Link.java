package chord.adapter.peer;

import chord.adapter.loop.Loop;
import chord.core.port.Envelope;
import chord.core.port.Transport.Receiver;
import chord.tls.Handshakes;
import io.grpc.Status;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sending side for one address: an outbox, and a connection whenever there is something to
 * send.
 *
 * <p>Each connection has an outbox to itself. When it ends, what is left there is reported as
 * unsent, and nothing is ever sent again, so no envelope can reach two processes.
 */
final class Link {
  private static final Logger LOG = LoggerFactory.getLogger(Link.class);

  /** The least time between the starts of two attempts. Envelopes wait for the next one. */
  private static final Duration ATTEMPT_SPACING = Duration.ofMillis(25);

  private final Loop loop;
  private final Dialer dialer;
  private final String address;
  private final Receiver receiver;
  private final CompletableFuture<Void> closed = new CompletableFuture<>();
  private final SendBudget budget;
  private Outbox outbox;
  private @Nullable PeerConnection connection;
  private final Map<String, Long> faults = new HashMap<>();
  private long nextAttemptAt;
  private boolean flushScheduled;
  private boolean used;

  /**
   * Whether the last connection broke or was refused. One that timed out does not count, since a
   * bare socket to that peer would hold a thread as long.
   */
  private boolean likelyDown;

  private boolean closing;

  Link(Loop loop, Dialer dialer, SendBudget budget, String address, Receiver receiver) {
    this.loop = loop;
    this.dialer = dialer;
    this.budget = budget;
    this.outbox = new Outbox(budget);
    this.address = address;
    this.receiver = receiver;
    this.nextAttemptAt = loop.nanoTime();
  }

  /** All that is sent before the loop is next idle leaves together. */
  void send(Envelope envelope) {
    used = true;
    if (!outbox.offer(envelope)) {
      loop.execute(() -> receiver.unsent(envelope));
    } else if (!flushScheduled) {
      flushScheduled = true;
      long wait = connection == null ? nextAttemptAt - loop.nanoTime() : 0;
      if (wait > 0) {
        loop.after(Duration.ofNanos(wait), this::flush);
      } else {
        loop.whenIdle(this::flush);
      }
    }
  }

  /** Whether the link has had nothing to do since this was last asked. */
  boolean stayedIdle() {
    boolean idle = !used;
    used = !outbox.isEmpty();
    return idle;
  }

  /** Sends what is waiting, for at most this long, and ends without a word to the receiver. */
  CompletableFuture<Void> close(Duration grace) {
    closing = true;
    if (connection == null && outbox.isEmpty()) {
      closed.complete(null);
    } else {
      loop.after(grace, this::abort);
      write();
    }
    return closed;
  }

  private void flush() {
    flushScheduled = false;
    if (connection == null && !outbox.isEmpty()) {
      nextAttemptAt = loop.nanoTime() + ATTEMPT_SPACING.toNanos();
      var channel = likelyDown ? dialer.redial(address) : dialer.dial(address);
      connection = new PeerConnection(loop, channel, this::write, this::onEnd);
    }
    write();
  }

  private void write() {
    if (connection == null) {
      return;
    }
    while (!outbox.isEmpty() && connection.isReady()) {
      connection.send(outbox.nextFrame());
    }
    if (closing && outbox.isEmpty()) {
      connection.finish();
    }
  }

  private void abort() {
    if (connection != null) {
      connection.end(Status.CANCELLED);
    } else {
      onEnd(Status.CANCELLED);
    }
  }

  /**
   * Attempts follow each other quickly, so each fault is told once until one of them succeeds. It
   * is told when it repeats: a peer that hangs up just once was stopping, not misconfigured.
   */
  private void explainHandshake(PeerConnection ended, Status status) {
    if (ended.wasEverOpen()) {
      faults.clear();
    } else {
      PeerProtocol.explain(status)
          .or(() -> Handshakes.explain(status))
          .filter(fault -> faults.merge(fault, 1L, Long::sum) == 2)
          .ifPresent(fault -> LOG.warn("cannot connect to {}: {}", address.strip(), fault));
    }
  }

  private void onEnd(Status status) {
    if (connection != null && !closing) {
      explainHandshake(connection, status);
    }
    List<Envelope> unsent = outbox.unsent();
    outbox.discard();
    outbox = new Outbox(budget);
    connection = null;
    likelyDown = status.getCode() != Status.Code.DEADLINE_EXCEEDED;
    if (closing) {
      closed.complete(null);
      return;
    }
    LOG.debug("The stream to {} ended: {}", address, status);
    // A task, so that it follows the reports of envelopes that found the outbox full.
    loop.execute(
        () -> {
          unsent.forEach(receiver::unsent);
          receiver.broken(address);
        });
  }
}
