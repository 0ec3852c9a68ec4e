package chord.sim.world;

import chord.core.port.Envelope;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Half of the hosts of a world that is {@link World#split}, with their own clock and queue.
 *
 * <p>This is conservative parallel simulation (Chandy, Misra and Bryant). No message between hosts
 * takes less than a {@link #WINDOW}, so within one the two lanes cannot affect each other, and may
 * run at the same time. They swap their messages between windows. What happens thus depends on no
 * thread's timing, nor on the number of cores.
 */
final class Lane {
  /** In nanoseconds. */
  static final long WINDOW = 5_000_000;

  private record Crossing(long arrival, Host to, Envelope envelope) {}

  final EventQueue queue = new EventQueue();
  private final int number;
  private final Network network;
  private final RandomGenerator random;
  private final List<Runnable> reports = new ArrayList<>();
  private List<Crossing> outgoing = new ArrayList<>();
  private List<Crossing> incoming = List.of();
  private long sequence;
  long events;
  long traceHash;

  Lane(int number, long now, Network network, RandomGenerator random) {
    this.number = number;
    this.network = network;
    this.random = random;
    queue.next(now);
  }

  /** The number of the lane that has the host at this address. */
  static int of(String address) {
    return address.hashCode() & 1;
  }

  Task schedule(Host host, long delay, Runnable action) {
    Task task = new Task(sequence++, host, action);
    queue.add(delay, task);
    return task;
  }

  void send(Host from, String to, Envelope envelope) {
    Host target = network.hostAt(to);
    if (target == null) {
      throw new IllegalStateException("a split world has nobody at " + to);
    }
    long delay = target.equals(from) ? 0 : Math.max(WINDOW, network.delay(from, to, random));
    if (of(to) == number) {
      deliver(delay, target, envelope);
    } else {
      outgoing.add(new Crossing(queue.now() + delay, target, envelope));
    }
  }

  void report(Runnable report) {
    reports.add(report);
  }

  /** Takes what the other lane has sent here. Neither may be running. */
  void takeFrom(Lane other) {
    incoming = other.outgoing;
    other.outgoing = new ArrayList<>(incoming.size());
  }

  /** Queues what it has taken from the other lane. */
  void admit() {
    for (Crossing crossing : incoming) {
      deliver(crossing.arrival() - queue.now(), crossing.to(), crossing.envelope());
    }
    incoming = List.of();
  }

  /** Runs up to this time, which is at most a window ahead. */
  void runTo(long time) {
    admit();
    for (Task task = queue.next(time); task != null; task = queue.next(time)) {
      if (task.isLive()) {
        events++;
        traceHash = World.mix(World.mix(traceHash, queue.now()), task.sequence);
        task.run();
      }
    }
  }

  /** Runs what its hosts have reported to the simulator. No lane may be running. */
  void runReports() {
    List<Runnable> due = List.copyOf(reports);
    reports.clear();
    due.forEach(Runnable::run);
  }

  private void deliver(long delay, Host to, Envelope envelope) {
    queue.add(delay, new Task(sequence++, to, envelope));
  }
}
