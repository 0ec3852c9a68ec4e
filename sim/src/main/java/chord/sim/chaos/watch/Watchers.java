package chord.sim.chaos.watch;

import static java.util.Objects.requireNonNull;

import chord.core.port.Envelope;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Stamp;
import chord.core.watch.WatchTarget;
import chord.sim.chaos.fault.Actor;
import chord.sim.chaos.fault.Plan;
import chord.sim.chaos.workload.Sighting;
import chord.sim.cluster.Cluster;
import chord.sim.cluster.Machine;
import chord.sim.world.Host;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The workload for watches. Like the Java client, each of its clients has all its watches on one
 * node, and moves them when that ends. While the faults last, it also moves them for no reason, and
 * now and then is too slow to take changes.
 */
public final class Watchers extends Actor {
  private static final int CLIENTS = 2;

  /** How long a watch may take to catch up on a healed ring, in probe timeouts. */
  private static final int PATIENCE_BEATS = 60;

  private final List<Client> clients = new ArrayList<>();
  private final List<String> violations = new ArrayList<>();

  /** When a record with each version was first sent. Keys may share one, so it is a lower bound. */
  private final Map<Stamp, Long> firstWritten = new HashMap<>();

  private boolean calm;

  public Watchers(Plan plan, Cluster cluster) {
    super(plan, cluster);
    for (int i = 0; i < CLIENTS; i++) {
      clients.add(new Client());
    }
  }

  /** Has the target watched, sometimes twice. The observer gets each state that is shown. */
  public void follow(WatchTarget target, Consumer<Sighting> observer) {
    for (int i = random.nextInt(4) == 0 ? 2 : 1; i > 0; i--) {
      anyOf(clients)
          .followers
          .add(new Follower(target, world, this::firstWritten, observer, violations::add));
    }
  }

  /** Must be shown each envelope as it is sent. */
  public void overhear(Envelope envelope) {
    if (envelope.message() instanceof Write write) {
      for (Write.Entry entry : write.entries()) {
        KeyRecord record = entry.stored().decodeWithoutBytes();
        firstWritten.putIfAbsent(record.version(), world.nanoTime());
        if (record.intent() != null && record.intent().version() != null) {
          firstWritten.putIfAbsent(record.intent().version(), world.nanoTime());
        }
      }
    }
  }

  public void start() {
    clients.forEach(Client::act);
  }

  /** From now on the watches stay where they are, and keep up. */
  public void calmDown() {
    calm = true;
  }

  /** A recovery is about to put writes at risk. */
  public void startOver() {
    followers().forEach(Follower::startOver);
  }

  /** On a healed ring with no writer, every watch must come to have what a strong read finds. */
  public void checkAtRest() {
    LatestStates check = new LatestStates(plan, cluster);
    long deadline = world.nanoTime() + plan.beats(PATIENCE_BEATS).toNanos();
    List<Follower> behind = new ArrayList<>(followers());
    while (true) {
      behind.removeIf(follower -> check.lagOf(follower) == null);
      if (behind.isEmpty() || world.nanoTime() > deadline) {
        break;
      }
      world.runFor(plan.beats(2));
    }
    behind.stream().map(check::lagOf).filter(Objects::nonNull).forEach(violations::add);
  }

  public List<String> violations() {
    return violations;
  }

  private List<Follower> followers() {
    return clients.stream().flatMap(client -> client.followers.stream()).toList();
  }

  private long firstWritten(Stamp version) {
    Long time = firstWritten.get(version);
    if (time == null) {
      violations.add("a watch showed version " + version + ", which no leader has written");
    }
    return time == null ? 0 : time;
  }

  private final class Client {
    private final List<Follower> followers = new ArrayList<>();
    private @Nullable Machine machine;
    private @Nullable Host host;

    void act() {
      if (!isConnected() || (!calm && random.nextInt(12) == 0)) {
        connect();
      }
      Machine through = machine;
      for (Follower follower : followers) {
        follower.setSlow(!calm && random.nextInt(8) == 0);
        if (through != null && (!follower.isOpen() || (!calm && random.nextInt(20) == 0))) {
          follower.open(through, this::isConnected);
        }
      }
      within(4, this::act);
    }

    /** A machine that the operator has taken for lost is no longer among the cluster's. */
    private boolean isConnected() {
      return machine != null
          && Objects.equals(machine.host(), host)
          && machine.node() != null
          && cluster.machines().contains(machine);
    }

    private void connect() {
      followers.forEach(Follower::close);
      List<Machine> up = cluster.machines().stream().filter(m -> m.node() != null).toList();
      machine = up.isEmpty() ? null : anyOf(up);
      host = machine == null ? null : requireNonNull(machine.host());
    }
  }
}
