package chord.sim.world;

import chord.core.port.Envelope;
import chord.core.port.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinTask;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One simulated run: a virtual clock, an event queue and a network. As a {@link Scheduler} it runs
 * the simulator's own events, on a clock with no skew.
 *
 * <p>An exception thrown by an event leaves through the method that runs the world, and ends the
 * run.
 */
public final class World implements Scheduler {
  private static final long FIRST_MILLI = 1_000_000_000_000L;

  private final SplittableRandom seeds;
  private final Network network;
  private EventQueue queue = new EventQueue();

  /** None, or two while the world is split. */
  private List<Lane> lanes = List.of();

  private long sequence;
  private long events;
  private long eventLimit = Long.MAX_VALUE;
  private long traceHash;

  public World(long seed, Latency latency) {
    seeds = new SplittableRandom(seed);
    network = new Network(this, latency, seeds.split());
  }

  public Network network() {
    return network;
  }

  /** A random generator for one component, so that its draws do not shift any other's. */
  public RandomGenerator forkRandom() {
    return seeds.split();
  }

  /** Starts a process at an address that has no live one. */
  public Host start(String address) {
    Host host = new Host(this, address, seeds.split());
    network.attach(host);
    host.lane = isSplit() ? lanes.get(Lane.of(address)) : null;
    return host;
  }

  /**
   * Runs the hosts in two {@link Lane}s, on two cores, until {@link #unite}. Meanwhile a message
   * takes 5 ms at least, there are no faults, connections are not kept open, and hosts touch shared
   * state only through {@link Host#report}. Does nothing in a world that has had a fault or an
   * observer.
   */
  public void split() {
    if (network.isPlain() && !isSplit()) {
      lanes =
          IntStream.range(0, 2)
              .mapToObj(i -> new Lane(i, nanoTime(), network, seeds.split()))
              .toList();
      network.hosts().forEach(host -> host.lane = lanes.get(Lane.of(host.address())));
      EventQueue all = queue;
      queue = new EventQueue();
      queue.next(all.now());
      all.drain(
          (task, delay) ->
              (task.host == null || task.host.lane == null ? queue : task.host.lane.queue)
                  .add(delay, task));
    }
  }

  public void unite() {
    if (isSplit()) {
      swapMessages();
      for (Lane lane : lanes) {
        lane.admit();
        lane.queue.drain((task, delay) -> queue.add(delay, task));
        events += lane.events;
        trace(lane.traceHash);
      }
      lanes = List.of();
      network.hosts().forEach(host -> host.lane = null);
    }
  }

  boolean isSplit() {
    return !lanes.isEmpty();
  }

  /** Nanoseconds since the run began. */
  @Override
  public long nanoTime() {
    return queue.now();
  }

  @Override
  public long wallMillis() {
    return FIRST_MILLI + nanoTime() / 1_000_000;
  }

  @Override
  public void execute(Runnable task) {
    schedule(null, 0, task);
  }

  @Override
  public Timer after(Duration delay, Runnable task) {
    return schedule(null, delay.toNanos(), task);
  }

  /** Runs the task for ever at random times, as a Poisson process with this mean rate. */
  public void atRandom(double perSecond, Runnable task) {
    atRandom(1e9 / perSecond, forkRandom(), task);
  }

  private void atRandom(double meanPause, RandomGenerator random, Runnable task) {
    schedule(
        null,
        drawExponential(meanPause, random),
        () -> {
          atRandom(meanPause, random, task);
          task.run();
        });
  }

  public void runFor(Duration time) {
    runUntil(() -> false, time);
  }

  /** Runs until the condition holds, asking after every event. False if time ran out first. */
  public boolean runUntil(BooleanSupplier condition, Duration limit) {
    long deadline = Math.addExact(nanoTime(), limit.toNanos());
    while (!condition.getAsBoolean()) {
      if (!(isSplit() ? runWindow(deadline) : runNext(deadline))) {
        return false;
      }
    }
    return true;
  }

  private boolean runNext(long deadline) {
    Task task = queue.next(deadline);
    if (task != null && (task.host == null || !task.host.defers(task))) {
      run(task);
    }
    return task != null;
  }

  /** Runs both lanes for a window, and then the simulator's own events of that time. */
  private boolean runWindow(long deadline) {
    long end = Math.min(deadline, nanoTime() + Lane.WINDOW);
    if (end == nanoTime()) {
      return false;
    }
    Lane first = lanes.get(0);
    Lane second = lanes.get(1);
    swapMessages();
    ForkJoinTask.invokeAll(
        ForkJoinTask.adapt(() -> first.runTo(end)), ForkJoinTask.adapt(() -> second.runTo(end)));
    for (Task task = queue.next(end); task != null; task = queue.next(end)) {
      run(task);
    }
    lanes.forEach(Lane::runReports);
    return true;
  }

  private void swapMessages() {
    lanes.get(0).takeFrom(lanes.get(1));
    lanes.get(1).takeFrom(lanes.get(0));
  }

  /** The same for a costly condition, which is asked only once in each step of time. */
  public boolean runUntil(BooleanSupplier condition, Duration step, Duration limit) {
    long deadline = Math.addExact(nanoTime(), limit.toNanos());
    while (!condition.getAsBoolean()) {
      if (nanoTime() >= deadline) {
        return false;
      }
      runFor(step);
    }
    return true;
  }

  /** Starts a request, and runs until it has given its answer. Empty if time ran out first. */
  public <T> Optional<T> await(Consumer<Consumer<T>> request, Duration limit) {
    List<T> answer = new ArrayList<>();
    request.accept(answer::add);
    runUntil(() -> !answer.isEmpty(), limit);
    return answer.stream().findFirst();
  }

  /** Ends the run with an exception after this many events, as time stands still in a livelock. */
  public void limitEvents(long limit) {
    eventLimit = limit;
  }

  /** How many events have run. */
  public long events() {
    return events;
  }

  /** A digest of every event and envelope so far. Two runs that differ anywhere differ here. */
  public long traceHash() {
    return traceHash;
  }

  /** Adds a fact, which must be the same in every JVM, to the trace hash. */
  public void trace(long fact) {
    traceHash = mix(traceHash, fact);
  }

  static long mix(long hash, long fact) {
    return Long.rotateLeft((hash ^ fact) * 0x9E3779B97F4A7C15L, 29);
  }

  /** By StrictMath, which gives the same bits on every JVM. */
  public static long drawExponential(double mean, RandomGenerator random) {
    return (long) (-mean * StrictMath.log(1 - random.nextDouble()));
  }

  Task schedule(@Nullable Host host, long delay, Runnable action) {
    if (host != null && host.lane != null) {
      return host.lane.schedule(host, delay, action);
    }
    Task task = new Task(sequence++, host, action);
    queue.add(delay, task);
    return task;
  }

  void deliver(Host host, long delay, Envelope envelope) {
    queue.add(delay, new Task(sequence++, host, envelope));
  }

  void run(Task task) {
    if (task.isLive()) {
      if (++events > eventLimit) {
        throw new IllegalStateException("livelock: more than " + eventLimit + " events");
      }
      trace(nanoTime());
      trace(task.sequence);
      task.run();
    }
  }
}
