package chord.sim.overlay;

import chord.sim.overlay.Traffic.Purpose;
import chord.sim.world.World;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.random.RandomGenerator;

/**
 * A node's place on the simulated network: its messages, timers and death. A message is the code
 * that its receiver runs when it arrives. Nothing runs at a dead node.
 */
public final class Endpoint {
  /** How long a caller waits for a dead node, as in the Chord paper. A live one always answers. */
  public static final Duration TIMEOUT = Duration.ofMillis(500);

  /** What all the endpoints of one overlay share. */
  static final class Shared {
    final World world;
    final RandomGenerator random;
    Traffic traffic = new Traffic();
    boolean frozen;

    Shared(World world) {
      this.world = world;
      this.random = world.forkRandom();
    }
  }

  private final Shared shared;
  private final String address;
  private boolean alive = true;

  Endpoint(Shared shared, String address) {
    this.shared = shared;
    this.address = address;
  }

  public RandomGenerator random() {
    return shared.random;
  }

  public long nanoTime() {
    return shared.world.nanoTime();
  }

  /** While this holds no table may change, not even by what a lookup teaches. */
  public boolean isFrozen() {
    return shared.frozen;
  }

  /** The nanoseconds of a round trip, as a ping would measure them. It costs no message. */
  public long distanceTo(Endpoint other) {
    return shared.world.network().roundTrip(address, other.address);
  }

  /** Sends a message that names this many nodes or keys. One to itself is free, and immediate. */
  public void send(Endpoint to, Purpose purpose, int ids, Runnable onArrival) {
    to.after(transmit(to, purpose, ids), onArrival);
  }

  /** Sends a request, which the receiver answers at once. A dead one makes it time out. */
  public <R> void call(
      Endpoint to,
      Purpose purpose,
      int ids,
      Supplier<R> answer,
      ToIntFunction<R> idsInReply,
      Consumer<R> onReply,
      Runnable onTimeout) {
    deliver(
        to,
        purpose,
        ids,
        () -> {
          R reply = answer.get();
          to.send(this, purpose, idsInReply.applyAsInt(reply), () -> onReply.accept(reply));
        },
        onTimeout);
  }

  /** Sends a message that the receiver acknowledges, so that the sender learns if it is dead. */
  public void sendAcked(
      Endpoint to, Purpose purpose, int ids, Runnable onArrival, Runnable onTimeout) {
    deliver(
        to,
        purpose,
        ids,
        () -> {
          to.count(this, purpose, 0);
          onArrival.run();
        },
        onTimeout);
  }

  public void after(Duration delay, Runnable task) {
    shared.world.after(
        delay,
        () -> {
          if (alive) {
            task.run();
          }
        });
  }

  /** Runs upkeep once in each period, from a random moment in the first, until tables freeze. */
  public void every(Duration period, Runnable task) {
    repeat(Duration.ofNanos(shared.random.nextLong(period.toNanos())), period, task);
  }

  boolean isAlive() {
    return alive;
  }

  void crash() {
    alive = false;
  }

  private void repeat(Duration delay, Duration period, Runnable task) {
    after(
        delay,
        () -> {
          if (!shared.frozen) {
            repeat(period, period, task);
            task.run();
          }
        });
  }

  /** No timer is set unless the receiver turns out to be dead, which keeps a large run light. */
  private void deliver(
      Endpoint to, Purpose purpose, int ids, Runnable onArrival, Runnable onTimeout) {
    Duration delay = transmit(to, purpose, ids);
    shared.world.after(
        delay,
        () -> {
          if (to.alive) {
            onArrival.run();
          } else {
            after(TIMEOUT.minus(delay), onTimeout);
          }
        });
  }

  private Duration transmit(Endpoint to, Purpose purpose, int ids) {
    count(to, purpose, ids);
    return to.equals(this)
        ? Duration.ZERO
        : Duration.ofNanos(shared.world.network().delay(address, to.address));
  }

  private void count(Endpoint to, Purpose purpose, int ids) {
    if (!to.equals(this)) {
      shared.traffic.count(purpose, ids);
    }
  }
}
