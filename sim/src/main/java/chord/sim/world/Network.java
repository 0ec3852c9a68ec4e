package chord.sim.world;

import chord.core.port.Envelope;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Carries envelopes between hosts, with delay, loss, duplication and partitions. All that is
 * decided when an envelope is sent, so its copies go to the process that had the address then. One
 * to the sender's own address meets no fault.
 */
public final class Network {
  /** Sees every envelope as it is sent, before any fault applies. */
  @FunctionalInterface
  public interface Observer {
    void onSend(String from, String to, Envelope envelope);
  }

  /** Breaks the protocol on purpose: returns the envelope to carry instead, or null for none. */
  @FunctionalInterface
  public interface Rewriter {
    @Nullable Envelope rewrite(String from, String to, Envelope envelope);
  }

  private record Connection(Host from, String to) {}

  private final World world;
  private final RandomGenerator random;
  private final RandomGenerator estimates = new SplittableRandom(0);
  private final Map<String, Host> hosts = new HashMap<>();
  private final IdentityHashMap<String, Host> byOwnString = new IdentityHashMap<>();
  private final Set<String> deadMachines = new HashSet<>();
  private final Map<Connection, List<Envelope>> beingRefused = new HashMap<>();
  private final List<Observer> observers = new ArrayList<>();
  private Rewriter rewriter = (from, to, envelope) -> envelope;
  private BiPredicate<String, String> cut = (from, to) -> false;
  private Faults faults = Faults.NONE;
  private Latency latency;

  /** Whether it has only ever delayed envelopes, with nobody watching and no process ended. */
  private boolean plain = true;

  Network(World world, Latency latency, RandomGenerator random) {
    this.world = world;
    this.latency = latency;
    this.random = random;
  }

  public void setLatency(Latency latency) {
    this.latency = latency;
  }

  public void setFaults(Faults faults) {
    complicate();
    this.faults = faults;
  }

  /** From now on, drops whatever goes from the first address to the second where this holds. */
  public void partition(BiPredicate<String, String> cut) {
    complicate();
    this.cut = cut;
  }

  /** Ends the partition. The faults stay as they are. */
  public void heal() {
    partition((from, to) -> false);
  }

  /**
   * Breaks every connection to a machine that has died, as a real transport's keepalives soon do.
   */
  public void timeOutDeadMachines() {
    for (Host host : new TreeMap<>(hosts).values()) {
      new TreeSet<>(deadMachines).forEach(dead -> host.hear(0, receiver -> receiver.broken(dead)));
    }
  }

  /**
   * How long a message and its answer might take. It has its own random generator, so asking
   * changes no trace.
   */
  public long roundTrip(String from, String to) {
    return latency.nanos(from, to, estimates) + latency.nanos(to, from, estimates);
  }

  /** Draws the delay of one message that is carried by other means than an envelope. */
  public long delay(String from, String to) {
    return latency.nanos(from, to, random);
  }

  public void addObserver(Observer observer) {
    complicate();
    observers.add(observer);
  }

  public void setRewriter(Rewriter rewriter) {
    complicate();
    this.rewriter = rewriter;
  }

  boolean isPlain() {
    return plain;
  }

  /** Called before any change that a {@link Lane} would not heed. */
  void complicate() {
    if (world.isSplit()) {
      throw new IllegalStateException("a split world has no faults and no observers");
    }
    plain = false;
  }

  /** In no fixed order. */
  Collection<Host> hosts() {
    return hosts.values();
  }

  long delay(Host from, String to, RandomGenerator random) {
    return latency.nanos(from.address(), to, random);
  }

  void attach(Host host) {
    if (hosts.putIfAbsent(host.address(), host) != null) {
      throw new IllegalStateException("address in use: " + host.address());
    }
    byOwnString.put(host.address(), host);
    deadMachines.remove(host.address());
  }

  void detach(Host host, Host.Crash how, List<Host> callers) {
    complicate();
    hosts.remove(host.address());
    byOwnString.remove(host.address());
    switch (how) {
      case PROCESS -> callers.forEach(caller -> breakConnection(caller, host.address()));
      case MACHINE -> deadMachines.add(host.address());
    }
  }

  void send(Host from, String to, Envelope sent) {
    world.trace(sent.call());
    world.trace(to.hashCode());
    world.trace(
        ((31 + from.addressHash) * 31 + Boolean.hashCode(sent.isReply())) * 31
            + Boolean.hashCode(sent.message().isUrgent()));
    for (Observer observer : observers) {
      observer.onSend(from.address(), to, sent);
    }
    Envelope envelope = rewriter.rewrite(from.address(), to, sent);
    if (envelope == null) {
      return;
    }
    if (to.hashCode() == from.addressHash && to.equals(from.address())) {
      world.deliver(from, 0, envelope);
    } else if (!cut.test(from.address(), to)) {
      Host target = hostAt(to);
      if (target != null) {
        carry(from, target, envelope);
      } else if (!deadMachines.contains(to) && !cut.test(to, from.address())) {
        refuse(new Connection(from, to), envelope);
      }
    }
  }

  /**
   * Nodes mostly pass on the very string that a host was started with, which is quicker to find.
   */
  @Nullable Host hostAt(String address) {
    Host host = byOwnString.get(address);
    return host != null ? host : hosts.get(address);
  }

  private void carry(Host from, Host to, Envelope envelope) {
    to.calledBy(from);
    int copies = happens(faults.loss()) ? 0 : happens(faults.duplication()) ? 2 : 1;
    for (int copy = 0; copy < copies; copy++) {
      long delay = latency.nanos(from.address(), to.address(), random);
      if (happens(faults.straggling())) {
        delay += (long) (faults.longestStraggle().toNanos() * random.nextDouble());
      }
      world.deliver(to, delay, envelope);
    }
    if (happens(faults.falseBreak())) {
      breakConnection(from, to.address());
    }
  }

  /** All that is sent while a connection is being tried waits for it, and is unsent with it. */
  private void refuse(Connection connection, Envelope envelope) {
    List<Envelope> waiting = beingRefused.computeIfAbsent(connection, c -> new ArrayList<>());
    waiting.add(envelope);
    if (waiting.size() == 1) {
      Host from = connection.from();
      String to = connection.to();
      long roundTrip =
          latency.nanos(from.address(), to, random) + latency.nanos(to, from.address(), random);
      world.schedule(
          null,
          roundTrip,
          () -> {
            beingRefused.remove(connection);
            waiting.forEach(unsent -> from.hear(0, receiver -> receiver.unsent(unsent)));
            from.hear(0, receiver -> receiver.broken(to));
          });
    }
  }

  private void breakConnection(Host from, String to) {
    if (!cut.test(to, from.address())) {
      from.hear(latency.nanos(to, from.address(), random), receiver -> receiver.broken(to));
    }
  }

  private boolean happens(double chance) {
    return chance > 0 && random.nextDouble() < chance;
  }
}
