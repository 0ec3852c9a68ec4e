package chord.sim.world;

import chord.core.port.Envelope;
import chord.core.port.Events;
import chord.core.port.Ports;
import chord.core.port.Scheduler;
import chord.core.port.Store;
import chord.core.port.Transport;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** One simulated process, with its clock, scheduler and transport. A restart is a new host. */
public final class Host implements Scheduler, Transport {
  /** What the others see of a crash. */
  public enum Crash {
    /** Only the process died: its connections break, and new ones are refused. */
    PROCESS,
    /** The machine died: nothing comes back from its address at all. */
    MACHINE
  }

  private static final int CALLERS_REMEMBERED = 32;

  private final World world;
  private final String address;
  final int addressHash;
  private final RandomGenerator random;
  private final List<Runnable> crashListeners = new ArrayList<>();
  private final List<Host> callers = new ArrayList<>();

  /** Null unless the world is split. */
  @Nullable Lane lane;

  private @Nullable Receiver receiver;
  private @Nullable Class<?> receiverClass;
  private @Nullable ArrayDeque<Task> backlog;
  private long clockOffset;
  private long wallSkew;
  private boolean paused;
  private boolean alive = true;

  Host(World world, String address, RandomGenerator random) {
    this.world = world;
    this.address = address;
    this.addressHash = address.hashCode();
    this.random = random;
    // Like System.nanoTime, the clock may well be negative.
    this.clockOffset = random.nextLong() >> 8;
  }

  String address() {
    return address;
  }

  public boolean isAlive() {
    return alive;
  }

  public boolean isPaused() {
    return paused;
  }

  /** The ports for the node that this process runs. */
  public Ports ports(Store store, Events events) {
    return new Ports(this, this, store, random, events);
  }

  @Override
  public long nanoTime() {
    return (lane == null ? world.nanoTime() : lane.queue.now()) + clockOffset;
  }

  @Override
  public long wallMillis() {
    return world.wallMillis() + wallSkew;
  }

  @Override
  public void execute(Runnable task) {
    world.schedule(this, 0, task);
  }

  @Override
  public Timer after(Duration delay, Runnable task) {
    return world.schedule(this, delay.toNanos(), task);
  }

  @Override
  public void listen(Receiver receiver) {
    this.receiver = receiver;
    this.receiverClass = receiver.getClass();
  }

  @Override
  public void send(String to, Envelope envelope) {
    if (lane != null) {
      lane.send(this, to, envelope);
    } else if (alive) {
      world.network().send(this, to, envelope);
    }
  }

  /** Runs something that touches the simulator's own state: at once, or when a split world may. */
  public void report(Runnable report) {
    if (lane == null) {
      report.run();
    } else {
      lane.report(report);
    }
  }

  /** Puts this process's clock forward. Timers that are set keep their true time. */
  public void jumpClock(Duration forward) {
    if (forward.isNegative()) {
      throw new IllegalArgumentException("a process's clock never goes back");
    }
    clockOffset += forward.toNanos();
  }

  /** Sets how far this machine's wall clock is ahead of true time, or if negative behind. */
  public void skewWallClock(Duration skew) {
    wallSkew = skew.toMillis();
  }

  /** Holds back every event of this process, in order, until {@link #resume}. */
  public void pause() {
    world.network().complicate();
    paused = true;
    if (backlog == null) {
      backlog = new ArrayDeque<>();
    }
  }

  public void resume() {
    paused = false;
    world.execute(this::catchUp);
  }

  /** Ends the process: none of its events will run. What it has sent may still arrive. */
  public void crash(Crash how) {
    if (alive) {
      alive = false;
      receiver = null;
      backlog = null;
      world.network().detach(this, how, callers);
      crashListeners.forEach(Runnable::run);
      crashListeners.clear();
      callers.clear();
    }
  }

  /** Calls the listener, inline, when this process crashes. */
  public void onCrash(Runnable listener) {
    crashListeners.add(listener);
  }

  /** Keeps the task for later if this process is paused or has not caught up since. */
  boolean defers(Task task) {
    return backlog != null && backlog.add(task);
  }

  /** Notes who has a connection to this process, and so would see it break. */
  void calledBy(Host caller) {
    if (!callers.contains(caller)) {
      if (callers.size() == CALLERS_REMEMBERED) {
        callers.remove(0);
      }
      callers.add(caller);
    }
  }

  void receive(Envelope envelope) {
    if (receiver != null) {
      receiver.receive(envelope);
    }
  }

  /** See {@link Task#prefetch}. Asking for an object's class reads its first bytes. */
  int prefetch() {
    return alive && receiver != null && receiver.getClass() == receiverClass ? 1 : 0;
  }

  /** Passes an event from the network to the process, if it is listening by then. */
  void hear(long delay, Consumer<Receiver> event) {
    world.schedule(
        this,
        delay,
        () -> {
          if (receiver != null) {
            event.accept(receiver);
          }
        });
  }

  private void catchUp() {
    while (backlog != null && !paused) {
      Task task = backlog.poll();
      if (task == null) {
        backlog = null;
      } else {
        world.run(task);
      }
    }
  }

  @Override
  public String toString() {
    return address;
  }
}
