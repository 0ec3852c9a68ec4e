package chord.sim.scenario;

import chord.core.id.Point;
import chord.core.replication.Key;
import chord.core.ring.state.LookupResult;
import chord.sim.cluster.Machine;
import chord.sim.scenario.ScenarioRun.Spectator;
import chord.sim.world.World;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Sends a scenario's requests and lookups at random times, and counts how they end. */
final class LoadGenerator {
  private final Scenario.Load load;
  private final World world;
  private final Fleet fleet;
  private final ScenarioClients clients;
  private final ApScenarioClients apClients;
  private final Consumer<Consumer<IntervalCounts>> count;
  private final RandomGenerator random;
  private final List<Key> keys;
  private final KeyPopularity plainKeys;
  private final KeyPopularity apKeys;
  private boolean running;

  /**
   * @param count applies a change to each set of counts that is being kept
   */
  LoadGenerator(
      Scenario.Load load,
      World world,
      Fleet fleet,
      ScenarioClients clients,
      ApScenarioClients apClients,
      Consumer<Consumer<IntervalCounts>> count) {
    this.load = load;
    this.world = world;
    this.fleet = fleet;
    this.clients = clients;
    this.apClients = apClients;
    this.count = count;
    this.random = world.forkRandom();
    this.keys = Stream.concat(clients.keys().stream(), apClients.keys().stream()).toList();
    this.plainKeys = new KeyPopularity(clients.keys(), load.skew());
    this.apKeys = new KeyPopularity(apClients.keys(), load.skew());
  }

  /** The plain keys, and then the always-writable ones. */
  List<Key> keys() {
    return keys;
  }

  void start(Spectator spectator) {
    running = true;
    repeat(load.requestsPerSecond(), this::request);
    repeat(load.lookupsPerSecond(), () -> lookUp(spectator));
  }

  void stop() {
    running = false;
  }

  private void repeat(double perSecond, Runnable task) {
    // A slower stream would never come round, and its pauses would overflow the clock.
    if (perSecond > 1e-8) {
      world.atRandom(
          perSecond,
          () -> {
            if (running) {
              task.run();
            }
          });
    }
  }

  private void request() {
    int plain = clients.keys().size();
    int pick = random.nextInt(keys.size());
    Key key = load.skew() == 0 ? keys.get(pick) : (pick < plain ? plainKeys : apKeys).draw(random);
    boolean write = random.nextDouble() >= load.reads();
    Duration timeout = load.timeout();
    Consumer<Ending> done = request -> count.accept(counts -> counts.addRequest(key, request));
    if (pick < plain) {
      clients.request(key, write, timeout, done);
    } else if (write) {
      apClients.update(key, timeout, done);
    } else {
      apClients.get(key, timeout, done);
    }
  }

  private void lookUp(Spectator spectator) {
    Point target = Point.random(random);
    Machine origin = fleet.any();
    if (origin != null) {
      Consumer<LookupResult> done =
          spectator
              .onLookup(origin, target)
              .andThen(end -> count.accept(counts -> counts.addLookup(end)));
      origin.call(node -> node.lookup(target, LookupResult.Mode.RECURSIVE, done));
    }
  }
}
