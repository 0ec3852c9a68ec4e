package chord.sim.chaos.fault;

import chord.core.Settings;
import chord.core.port.Envelope;
import chord.core.port.Scheduler;
import chord.core.replication.OwnerMessage;
import chord.core.ring.state.RingMessage;
import chord.core.rpc.RpcMessage;
import chord.core.transaction.TransactionCommand;
import chord.sim.cluster.Cluster;
import chord.sim.cluster.Machine;
import chord.sim.world.Faults;
import chord.sim.world.Host;
import chord.sim.world.Network;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Injects network faults. A new partition replaces the last, and so does a new period of loss and
 * delay.
 */
public final class NetworkFaults extends Actor implements Network.Rewriter {
  private final Trace trace;
  private final List<String> shunned = new ArrayList<>();
  private boolean delayingPrepares;
  private Scheduler.Timer healing = () -> {};
  private Scheduler.Timer recovering = () -> {};

  public NetworkFaults(Plan plan, Cluster cluster, Trace trace) {
    super(plan, cluster);
    this.trace = trace;
  }

  public void partition(Fault kind, Duration time) {
    double share = random.nextDouble(0.1, 0.6);
    Set<String> picked = new TreeSet<>();
    for (String address : cluster.addresses()) {
      for (String link : kind == Fault.PARTIAL_PARTITION ? links(address) : List.of(address)) {
        if (random.nextDouble() < share) {
          picked.add(link);
        }
      }
    }
    cut(kind, picked, time);
  }

  /** Cuts off these addresses, or for a partial partition these links. */
  void cut(Fault kind, Set<String> picked, Duration time) {
    trace.add("chaos", kind, picked);
    BiPredicate<String, String> cut =
        switch (kind) {
          case PARTIAL_PARTITION ->
              (from, to) -> picked.contains(from + "-" + to) || picked.contains(to + "-" + from);
          case ONE_WAY_PARTITION -> (from, to) -> picked.contains(from) && !picked.contains(to);
          default -> (from, to) -> picked.contains(from) != picked.contains(to);
        };
    world.network().partition(cut);
    healing.cancel();
    healing = world.after(time, this::heal);
  }

  void degrade(Duration time) {
    Faults faults =
        new Faults(
            chance(0.3), chance(0.3), chance(0.3), plan.beats(random.nextDouble(12)), chance(0.02));
    trace.add("chaos", "bad network:", faults);
    world.network().setFaults(faults);
    recovering.cancel();
    recovering = world.after(time.multipliedBy(2), this::recover);
  }

  /** Hides the node from the ring layer alone, so that it and its successor both lead its arcs. */
  void shun(String address, Duration time) {
    trace.add(address, "is shunned by the ring for", time);
    shunned.add(address);
    world.after(time, () -> shunned.remove(address));
  }

  /** Holds back some of the prepares of transactions, which leaves others time to meet intents. */
  public void setDelayingPrepares(boolean delaying) {
    delayingPrepares = delaying;
  }

  @Override
  public @Nullable Envelope rewrite(String from, String to, Envelope envelope) {
    if (delayingPrepares
        && envelope.message() instanceof OwnerMessage.Forward forward
        && forward.command() instanceof TransactionCommand.Prepare
        && !from.equals(to)
        && random.nextInt(4) == 0) {
      sendLate(from, to, envelope);
      return null;
    }
    if (shunned.isEmpty() || envelope.isReply()) {
      return envelope;
    }
    // A leader that holds a copy asks itself too, and would otherwise keep every rival off.
    if (envelope.message() instanceof OwnerMessage.Yield) {
      return envelope.carrying(new RpcMessage.Ping()); // Acked, just as by a leader that is done.
    }
    if (from.equals(to)) {
      return envelope;
    }
    if (envelope.message() instanceof RingMessage && shunned.contains(to)) {
      return envelope.carrying(new RingMessage.Check(Settings.MAX_POSITIONS)); // Answered "absent".
    }
    return envelope.message() instanceof RingMessage && shunned.contains(from) ? null : envelope;
  }

  public void clear() {
    shunned.clear();
    healing.cancel();
    recovering.cancel();
    heal();
    recover();
  }

  private void sendLate(String from, String to, Envelope envelope) {
    Duration delay = plan.beats(Math.min(2, plan.roundBeats() * random.nextDouble(4, 24)));
    for (Machine machine : cluster.machines()) {
      Host host = machine.host();
      if (host != null && machine.address().equals(from)) {
        host.after(delay, () -> host.send(to, envelope));
      }
    }
  }

  private void heal() {
    trace.add("chaos", "no partition", "");
    world.network().heal();
  }

  private void recover() {
    trace.add("chaos", "good network", "");
    world.network().setFaults(Faults.NONE);
  }

  private List<String> links(String from) {
    return cluster.addresses().stream()
        .filter(to -> to.compareTo(from) > 0)
        .map(to -> from + "-" + to)
        .toList();
  }

  private double chance(double most) {
    return random.nextBoolean() ? 0 : random.nextDouble(most);
  }
}
