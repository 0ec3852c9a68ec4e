package chord.sim.chaos.fault;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Point;
import chord.sim.cluster.Cluster;
import chord.sim.cluster.Machine;
import chord.sim.world.Disk;
import chord.sim.world.Host;
import chord.sim.world.Host.Crash;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Starts the machines, and then injects the plan's faults at random times, as Jepsen's nemesis
 * does.
 */
public final class Nemesis extends Actor {
  private static final int MOST_MACHINES = 34;

  private final LostDisks losses;
  private final Trace trace;

  private final NetworkFaults networkFaults;
  private final WrongClocks clocks;
  private final StoreAccidents accidents;
  private boolean stopped;

  public Nemesis(
      Plan plan,
      Cluster cluster,
      LostDisks losses,
      Trace trace,
      NetworkFaults networkFaults,
      WrongClocks clocks) {
    super(plan, cluster);
    this.losses = losses;
    this.trace = trace;

    this.networkFaults = networkFaults;
    this.clocks = clocks;
    this.accidents = new StoreAccidents(plan, cluster, losses, networkFaults, trace);
  }

  public StoreAccidents accidents() {
    return accidents;
  }

  /** Founds the ring, lets the others join all at once, and sets the first fault. */
  public void begin() {
    Machine founder = place(cluster.add());

    founder.start(plan.settingsForStart(random, false), List.of());
    world.runUntil(() -> founder.node() != null, plan.beats(10));
    for (int i = 1; i < plan.nodes(); i++) {
      start(place(cluster.add()));
    }
    within(10, this::injectFault);
    for (int left = random.nextInt(1, 3); left > 0; left--) {
      world.after(plan.beats(random.nextDouble(5, plan.faultBeats() - 5)), this::startRivalry);
    }
  }

  /**
   * Only ballots keep two leaders of one key apart, and only a long rivalry over a hot key puts
   * that to the test. So every seed has one or two, whichever faults it has drawn.
   */
  private void startRivalry() {
    Machine owner = hotOwner();
    if (!stopped && !accidents.isAwaitingVerdict() && owner != null) {
      networkFaults.shun(owner.address(), plan.beats(random.nextDouble(4, 12)));
    }
  }

  /** Ends all faults, and starts whatever has a disk and is not serving. */
  public void stopFaults() {
    stopped = true;
    trace.add("chaos", "faults stop", "");
    networkFaults.clear();
    for (Machine machine : List.copyOf(cluster.machines())) {
      machine.disk().setFull(false);
      if (machine.host() != null && machine.node() == null) {
        machine.crash(Crash.PROCESS); // Its seeds may all have gone since it was started.
      } else if (machine.host() != null && machine.host().isPaused()) {
        machine.host().resume();
      }
      start(machine);
    }
  }

  /**
   * Adds machines as needed: a dead member leaves its group only when a node can take its place.
   */
  public void replaceLostDisks(int replicas) {
    while (losses.any()
        && cluster.machines().stream().filter(m -> !m.isDeparting() && !m.isRelay()).count()
            < replicas) {
      start(place(cluster.add()));
    }
  }

  private void injectFault() {
    if (stopped) {
      return;
    }
    within(2 * plan.faultGap(), this::injectFault);
    if (accidents.isAwaitingVerdict()) {
      return;
    }
    Fault fault = anyOf(plan.faults());
    Machine victim = pickVictim();
    switch (fault) {
      case CRASH -> crashTogether(failingWith(victim));
      case BLACKOUT -> List.copyOf(cluster.machines()).forEach(this::crash);
      case STOP -> stop(victim);
      case RELOCATION -> relocate(victim);
      case WIPE -> failingWith(victim).forEach(this::wipe);
      case RESTORE -> snapshot(victim);
      case CLONE -> accidents.startClone(victim);
      case DAMAGE -> damage(victim);
      case JOINS -> burst(this::join);
      case LEAVES -> burst(this::leave);
      case PAUSE -> pause(victim);
      case CLOCK_JUMP -> clocks.jump(victim, faultDuration());
      case WRONG_CLOCK -> clocks.makeWrong(victim);
      case FULL_DISK -> fill(victim);
      case PARTITION, ONE_WAY_PARTITION -> partition(fault, failingWith(victim));
      case PARTIAL_PARTITION -> networkFaults.partition(fault, faultDuration());
      case RIVALRY -> networkFaults.shun(victim.address(), faultDuration());
      case BAD_NETWORK -> networkFaults.degrade(faultDuration());
    }
  }

  /** Faults show best where the clients are, so half of them go to the owner of a hot key. */
  private Machine pickVictim() {
    Machine anyone = anyOf(cluster.machines());
    Machine owner = hotOwner();
    return owner == null || random.nextBoolean() ? anyone : owner;
  }

  private @Nullable Machine hotOwner() {
    Point hot = anyOf(plan.hot()).point();
    return cluster.machines().stream()
        .filter(machine -> machine.owns(hot))
        .findFirst()
        .orElse(null);
  }

  private Machine place(Machine machine) {
    machine.locate(plan.layout().place(random));
    return machine;
  }

  /** Half the time the victim alone, and else all the nodes of its zone or of its machine. */
  private List<Machine> failingWith(Machine victim) {
    if (random.nextBoolean()) {
      return List.of(victim);
    }
    Function<Machine, String> site =
        random.nextInt(3) > 0 ? Machine::zoneName : Machine::machineName;
    return cluster.machines().stream()
        .filter(m -> site.apply(m).equals(site.apply(victim)))
        .toList();
  }

  /** Several nodes go down as in a power cut, and come back at about the same time. */
  private void crashTogether(List<Machine> victims) {
    if (victims.size() == 1) {
      crash(victims.get(0));
      return;
    }
    trace.add("chaos", "power cut:", victims.toString());
    victims.forEach(machine -> machine.crash(Crash.MACHINE));
    world.after(faultDuration(), () -> victims.forEach(machine -> within(1, () -> start(machine))));
  }

  /** Cuts off a whole zone or machine, or else nodes at random. */
  private void partition(Fault kind, List<Machine> site) {
    if (site.size() == 1) {
      networkFaults.partition(kind, faultDuration());
    } else {
      networkFaults.cut(
          kind,
          site.stream().map(Machine::address).collect(Collectors.toCollection(TreeSet::new)),
          faultDuration());
    }
  }

  private void crash(Machine machine) {
    if (machine.host() != null) {
      Crash how = random.nextInt(3) == 0 ? Crash.MACHINE : Crash.PROCESS;
      trace.add(machine.address(), "crashes:", how);
      machine.crash(how);
      world.after(faultDuration(), () -> start(machine));
    }
  }

  private void stop(Machine machine) {
    if (cluster.serving().contains(machine)) {
      trace.add(machine.address(), "stops", "");
      machine.stop(
          () -> world.after(stopped ? Duration.ZERO : faultDuration(), () -> start(machine)));
    }
  }

  private void relocate(Machine machine) {
    crash(machine);
    String old = machine.address();
    machine.changeAddress();
    if (random.nextBoolean()) {
      place(machine);
    }
    trace.add(old, "moves to", machine.address());
  }

  private boolean mayLoseStore(Machine machine) {
    boolean othersRemain =
        cluster.machines().stream()
            .anyMatch(m -> m != machine && m.id() != null && !m.isDeparting() && !m.isRelay());
    return machine.id() != null && othersRemain && (plan.reckless() || losses.canSpare(machine));
  }

  private void snapshot(Machine machine) {
    NodeId id = machine.id();
    if (id != null) {
      Disk snapshot = machine.disk().snapshot();
      world.after(faultDuration(), () -> restore(machine, id, snapshot));
    }
  }

  private void restore(Machine machine, NodeId id, Disk snapshot) {
    if (!stopped
        && !accidents.isAwaitingVerdict()
        && cluster.machines().contains(machine)
        && mayLoseStore(machine)
        && accidents.restore(machine, id, snapshot)) {
      start(machine);
    }
  }

  private void damage(Machine machine) {
    if (mayLoseStore(machine)) {
      machine.crash(Crash.PROCESS);
      accidents.damage(machine);
      start(machine);
    }
  }

  private void wipe(Machine machine) {
    if (mayLoseStore(machine)) {
      crash(machine);
      trace.add(machine.address(), "loses its disk", "");
      losses.destroy(machine);
      if (random.nextBoolean()) {
        start(place(cluster.addAt(machine.address())));
      }
    }
  }

  private void burst(Runnable action) {
    for (int left = random.nextInt(1, 5); left > 0; left--) {
      action.run();
    }
  }

  private void join() {
    if (cluster.machines().size() < Math.min(MOST_MACHINES, plan.nodes() + 6)) {
      start(place(cluster.add()));
    }
  }

  private void leave() {
    List<Machine> serving = cluster.serving();
    if (!serving.isEmpty()) {
      Machine machine = anyOf(serving);
      trace.add(machine.address(), "leaves", "");
      machine.leave();
    }
  }

  private void pause(Machine machine) {
    Host host = machine.host();
    if (host != null && !host.isPaused()) {
      Duration time = faultDuration();
      trace.add(machine.address(), "pauses for", time);
      host.pause();
      world.after(time, host::resume);
    }
  }

  private void fill(Machine machine) {
    Duration time = faultDuration();
    trace.add(machine.address(), "has a full disk for", time);
    machine.disk().setFull(true);
    world.after(time, () -> machine.disk().setFull(false));
  }

  /** Does nothing if the machine is running, or has left the cluster. */
  private void start(Machine machine) {
    if (machine.host() == null && cluster.machines().contains(machine)) {
      // Relays alone are no ring.
      boolean mayRelay = cluster.serving().stream().anyMatch(other -> !other.isRelay());
      Settings settings = plan.settingsForStart(random, mayRelay);
      trace.add(
          machine.address(),
          "starts:",
          settings.positions() + " positions, " + settings.routing() + ", " + machine.location());
      if (!stopped && random.nextInt(8) == 0) {
        trace.add(machine.address(), "has a store of an older format", "");
        machine.loseIndexes();
      }
      boolean seeded = settings.isRelay() || needsSeeds(machine);
      machine.start(settings, seeded ? cluster.addresses() : List.of());
      clocks.onStart(machine);
    }
  }

  /** A member finds its way back by itself, unless everyone it remembers may be gone or moved. */
  private boolean needsSeeds(Machine machine) {
    return machine.id() == null
        || !Collections.disjoint(
            plan.faults(),
            List.of(Fault.RELOCATION, Fault.WIPE, Fault.RESTORE, Fault.DAMAGE, Fault.LEAVES));
  }

  /** Often less than a timeout, sometimes many. */
  private Duration faultDuration() {
    return plan.beats(random.nextDouble(random.nextBoolean() ? 2 : 15));
  }
}
