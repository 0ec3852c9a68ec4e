package chord.sim.scenario;

import chord.core.id.Point;
import chord.sim.cluster.Cluster;
import chord.sim.cluster.Machine;
import chord.sim.scenario.Scenario.Churn;
import chord.sim.scenario.Scenario.Cue;
import chord.sim.scenario.Targets.Amount;
import chord.sim.world.Faults;
import chord.sim.world.Host;
import chord.sim.world.Network;
import chord.sim.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies a scenario's actions and churn to the machines and their network. */
final class Fleet {
  /** A newcomer knows a few members, since any one may go before it answers. */
  private static final int SEEDS = 5;

  private static final int BLIND_PICKS = 16;

  private final Scenario scenario;
  private final Cluster cluster;
  private final World world;
  private final Network network;
  private final RandomGenerator random;
  private final Set<String> cutOff = new HashSet<>();
  private final List<Machine> down = new ArrayList<>();
  private final List<Machine> dead = new ArrayList<>();
  private @Nullable Churn churn;

  Fleet(Scenario scenario, Cluster cluster) {
    this.scenario = scenario;
    this.cluster = cluster;
    this.world = cluster.world();
    this.network = world.network();
    this.random = world.forkRandom();
  }

  /** Starts a node on a new machine. The first founds the ring. */
  void join() {
    List<String> seeds = cluster.machines().isEmpty() && dead.isEmpty() ? List.of() : seeds();
    Machine machine = cluster.add();
    machine.start(scenario.settings(), seeds);
    drawLifetime(machine);
  }

  /** Starts message loss and churn, and schedules the actions. */
  void begin(Runnable afterEachAction) {
    network.setFaults(Faults.losing(scenario.loss()));
    churn = scenario.churn();
    cluster.machines().forEach(this::drawLifetime);
    scenario.cues().forEach(cue -> world.after(cue.time(), () -> perform(cue, afterEachAction)));
  }

  /** Ends the churn and heals the network. Machines that are down stay down for good. */
  void stopFaults() {
    churn = null;
    heal();
    network.setFaults(Faults.NONE);
    network.setLatency(scenario.latency());
    for (Machine machine : down) {
      cutStopShort(machine);
      removeForGood(machine);
    }
    down.clear();
  }

  /** Whether the machine is among those that the present partition has cut off. */
  boolean isCutOff(Machine machine) {
    return cutOff.contains(machine.address());
  }

  /** The machines that went down and will never be back. */
  List<Machine> dead() {
    return dead;
  }

  /** A serving machine chosen at random, if there is one. */
  @Nullable Machine any() {
    List<Machine> machines = cluster.machines();
    for (int pick = 0; pick < BLIND_PICKS && !machines.isEmpty(); pick++) {
      Machine machine = machines.get(random.nextInt(machines.size()));
      if (machine.isServing()) {
        return machine;
      }
    }
    return choose(new Amount(1, 0), cluster.serving()).stream().findFirst().orElse(null);
  }

  private void perform(Cue cue, Runnable then) {
    try {
      perform(cue.action());
    } catch (ScenarioException mistake) {
      throw mistake.atLine(cue.line());
    }
    then.run();
  }

  private void perform(Action action) {
    if (action instanceof Action.Kill kill) {
      for (Machine machine : serving(kill.targets())) {
        machine.crash(Host.Crash.MACHINE);
        down.add(machine);
      }
    } else if (action instanceof Action.Stop stop) {
      for (Machine machine : serving(stop.targets())) {
        machine.stop(() -> {});
        down.add(machine);
      }
    } else if (action instanceof Action.Restart restart) {
      List<Machine> chosen = find(restart.targets(), down, "killed or stopped");
      down.removeAll(new HashSet<>(chosen));
      chosen.forEach(Fleet::cutStopShort);
      chosen.forEach(machine -> machine.start(scenario.settings(), seeds()));
    } else if (action instanceof Action.Join join) {
      for (int left = join.amount().of(cluster.serving().size()); left > 0; left--) {
        join();
      }
    } else if (action instanceof Action.Leave leave) {
      serving(leave.targets()).forEach(Machine::leave);
    } else if (action instanceof Action.Partition partition) {
      cutOff.clear();
      serving(partition.targets()).forEach(machine -> cutOff.add(machine.address()));
      network.partition((from, to) -> cutOff.contains(from) != cutOff.contains(to));
    } else if (action instanceof Action.Heal) {
      heal();
    } else if (action instanceof Action.SetLoss change) {
      network.setFaults(Faults.losing(change.loss()));
    } else if (action instanceof Action.SetLatency change) {
      network.setLatency(change.latency());
    }
  }

  private void heal() {
    cutOff.clear();
    network.heal();
  }

  /** Ends a process that was told to stop and is not done yet. */
  private static void cutStopShort(Machine machine) {
    machine.crash(Host.Crash.PROCESS);
  }

  private void drawLifetime(Machine machine) {
    if (churn != null) {
      long life = World.drawExponential((double) churn.meanLifetime().toNanos(), random);
      world.after(Duration.ofNanos(life), () -> endLife(machine));
    }
  }

  private void endLife(Machine machine) {
    if (churn == null) {
      return;
    }
    if (!machine.isServing()) {
      drawLifetime(machine);
      return;
    }
    if (random.nextDouble() < churn.crashes()) {
      machine.crash(Host.Crash.MACHINE);
      removeForGood(machine);
    } else {
      machine.leave();
    }
    join();
  }

  private void removeForGood(Machine machine) {
    cluster.remove(machine);
    dead.add(machine);
  }

  /** Never empty, or a newcomer would found a second ring. With nobody up, it waits for anybody. */
  private List<String> seeds() {
    List<Machine> up = Stream.generate(this::any).limit(SEEDS).filter(Objects::nonNull).toList();
    Stream<Machine> seeds =
        up.isEmpty() ? Stream.concat(cluster.machines().stream(), dead.stream()) : up.stream();
    return seeds.limit(SEEDS).map(Machine::address).distinct().toList();
  }

  private List<Machine> serving(Targets targets) {
    return find(targets, cluster.serving(), "serving");
  }

  /** An amount takes what there is. A name that fits none of the machines is a mistake. */
  private List<Machine> find(Targets targets, List<Machine> among, String state) {
    if (targets instanceof Targets.Named named) {
      Map<String, Machine> byName = new HashMap<>();
      among.forEach(machine -> byName.put(machine.address(), machine));
      List<Machine> found = new ArrayList<>();
      for (int number : named.numbers().stream().toArray()) {
        Machine machine = byName.get("n" + number);
        if (machine == null) {
          throw new ScenarioException("n" + number + " is not " + state + " at that time");
        }
        found.add(machine);
      }
      return found;
    }
    if (targets instanceof Targets.OwnerOf owner) {
      Point point = ScenarioClients.key(owner.key()).point();
      List<Machine> owners = among.stream().filter(machine -> machine.owns(point)).toList();
      if (owners.isEmpty()) {
        throw new ScenarioException("no node owns k" + owner.key() + " at that time; try later");
      }
      return owners;
    }
    return choose((Amount) targets, among);
  }

  private List<Machine> choose(Amount amount, List<Machine> among) {
    List<Machine> pool = new ArrayList<>(among);
    int count = Math.min(amount.of(pool.size()), pool.size());
    for (int i = 0; i < count; i++) {
      Collections.swap(pool, i, random.nextInt(i, pool.size()));
    }
    return pool.subList(0, count);
  }
}
