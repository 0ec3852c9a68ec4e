package chord.client;

import io.grpc.Deadline;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** What a client's calls share: its peers, which of them to try first, and how long to wait. */
final class Peers {
  private static final Duration MAX_PATIENCE = Duration.ofSeconds(1);

  private final List<Peer> all;
  private final Duration timeout;
  private final long patienceNanos;
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, Peers::daemon, new ThreadPoolExecutor.DiscardPolicy());
  private volatile int first;

  Peers(ClientSettings settings) {
    all = settings.peers().stream().map(peer -> new Peer(peer, settings.credentials())).toList();
    timeout = settings.timeout();
    // Every peer gets its turn within the first half of the timeout.
    patienceNanos = Math.min(MAX_PATIENCE.toNanos(), timeout.toNanos() / (2L * all.size()));
    timer.setRemoveOnCancelPolicy(true);
  }

  int size() {
    return all.size();
  }

  Queue<Peer> inOrder() {
    int start = first;
    Queue<Peer> order = new ArrayDeque<>(all.size());
    for (int i = 0; i < all.size(); i++) {
      order.add(all.get((start + i) % all.size()));
    }
    return order;
  }

  void prefer(Peer peer) {
    first = all.indexOf(peer);
  }

  void avoid(Peer peer) {
    first = (all.indexOf(peer) + 1) % all.size();
  }

  Deadline newDeadline() {
    return Deadline.after(timeout.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** Whether enough time is left for another peer to have a fair chance of answering. */
  boolean allowsAnotherTry(Deadline deadline) {
    return deadline.timeRemaining(TimeUnit.NANOSECONDS) > patienceNanos;
  }

  /** Runs {@code task} once a peer asked now has been silent for too long. */
  Future<?> afterPatience(Runnable task) {
    return timer.schedule(task, patienceNanos, TimeUnit.NANOSECONDS);
  }

  void close() {
    timer.shutdownNow();
    all.forEach(Peer::close);
  }

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "chord-client-timer");
    thread.setDaemon(true);
    return thread;
  }
}
