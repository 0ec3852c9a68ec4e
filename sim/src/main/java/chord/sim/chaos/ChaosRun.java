package chord.sim.chaos;

import static java.util.Objects.requireNonNull;

import chord.core.id.Peer;
import chord.core.id.Range;
import chord.core.node.Recovery;
import chord.core.port.Event;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.sim.chaos.ap.ApClients;
import chord.sim.chaos.ap.ApTally;
import chord.sim.chaos.fault.Break;
import chord.sim.chaos.fault.LostDisks;
import chord.sim.chaos.fault.Nemesis;
import chord.sim.chaos.fault.NetworkFaults;
import chord.sim.chaos.fault.Plan;
import chord.sim.chaos.fault.ReplicaChanges;
import chord.sim.chaos.fault.Saboteur;
import chord.sim.chaos.fault.Trace;
import chord.sim.chaos.fault.WrongClocks;
import chord.sim.chaos.transactions.Tally;
import chord.sim.chaos.transactions.TransactionClients;
import chord.sim.chaos.watch.Watchers;
import chord.sim.chaos.workload.ExpiringItemClient;
import chord.sim.chaos.workload.FlushClient;
import chord.sim.chaos.workload.KeyClients;
import chord.sim.chaos.workload.KeyRecorder;
import chord.sim.chaos.workload.TableCheck;
import chord.sim.chaos.workload.TableClients;
import chord.sim.chaos.workload.TableRecorder;
import chord.sim.cluster.Audit;
import chord.sim.cluster.Cluster;
import chord.sim.history.Operation;
import chord.sim.world.Latency;
import chord.sim.world.Network;
import chord.sim.world.World;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs one seed: founds a ring, runs clients through faults, lets the ring heal, and checks it. */
public final class ChaosRun {
  /**
   * How a seed went.
   *
   * @param violations empty if it passed
   * @param lostMajority whether wiped disks or a partition put some range beyond saving, so that
   *     the ring had to be recovered
   * @param faults the plan, then every fault
   * @param trace the same, with every event of every node
   */
  public record Result(
      long seed,
      List<String> violations,
      List<Operation> history,
      long indexQueries,
      Map<Tally, Long> transactions,
      Map<ApTally, Long> alwaysWritable,
      Map<Event, Long> events,
      boolean lostMajority,
      long traceHash,
      Supplier<List<String>> faults,
      Supplier<List<String>> trace) {}

  /** The bound on healing, in probe timeouts. */
  private static final int HEALING_BEATS = 400;

  private static final int SEEDS_PER_MISTAKE = 12;

  private static final long MOST_EVENTS = 20_000_000;

  private final Plan plan;
  private final World world;
  private final Cluster cluster;
  private final Trace trace;
  private final LostDisks losses;
  private final KeyRecorder recorder;
  private final KeyClients clients;
  private final TableRecorder tableRecorder;
  private final TableClients tables;
  private final TransactionClients transactions;
  private final FlushClient flushes;
  private final ExpiringItemClient expiring;
  private final ApClients alwaysWritable;
  private final Watchers watchers;
  private final Nemesis nemesis;
  private final ReplicaChanges replicaChanges;
  private final List<String> violations = new ArrayList<>();

  private final NetworkFaults networkFaults;

  private Runnable onHealed = () -> {};
  private boolean lostMajority;

  private ChaosRun(long seed, @Nullable Break rule) {
    plan = Plan.draw(new SplittableRandom(~seed));
    world =
        new World(
            seed, Latency.uniform(plan.longestLatency().dividedBy(10), plan.longestLatency()));
    world.limitEvents(MOST_EVENTS);
    cluster = new Cluster(world, plan.replicas(), plan.longestSync());
    trace = new Trace(world);
    losses = new LostDisks(cluster);
    WrongClocks clocks = new WrongClocks(plan, cluster, trace);
    recorder = new KeyRecorder(world, clocks);
    clients = new KeyClients(plan, cluster, recorder);
    tableRecorder = new TableRecorder(world);
    tables = new TableClients(plan, cluster, tableRecorder);
    transactions = new TransactionClients(plan, cluster, clocks, clients, tables);
    flushes = new FlushClient(plan, cluster, clocks);
    expiring = new ExpiringItemClient(plan, cluster, clocks);
    alwaysWritable = new ApClients(plan, cluster, clocks, losses);
    watchers = new Watchers(plan, cluster);
    clients.watched().forEach(watchers::follow);
    tables.watched().forEach(watchers::follow);
    transactions.watched().forEach(watchers::follow);
    cluster.addListener((machine, event, subject) -> trace.add(machine.address(), event, subject));
    networkFaults = new NetworkFaults(plan, cluster, trace);
    Network network = world.network();
    network.setRewriter(networkFaults);
    network.addObserver((from, to, envelope) -> watchers.overhear(envelope));

    if (rule != null) {
      Saboteur saboteur = new Saboteur(rule, plan);
      network.setRewriter(
          (from, to, envelope) ->
              networkFaults.rewrite(from, to, saboteur.corrupt(from, to, envelope)));
      cluster.onAdd(saboteur::onNewMachine);
      onHealed = saboteur::onHealed;
    }
    nemesis = new Nemesis(plan, cluster, losses, trace, networkFaults, clocks);
    replicaChanges = new ReplicaChanges(plan, cluster, trace);
  }

  /** Runs a seed, with one rule broken or none. */
  public static Result run(long seed, @Nullable Break rule) {
    ChaosRun run = new ChaosRun(seed, rule);
    try {
      run.play();
      run.violations.addAll(0, run.nemesis.accidents().violations());
      run.violations.addAll(0, run.alwaysWritable.violations());
      run.violations.addAll(0, run.transactions.violations());
      run.violations.addAll(0, run.watchers.violations());
      run.violations.addAll(0, run.tableRecorder.violations());
      run.violations.addAll(0, run.recorder.violations());
    } catch (RuntimeException | AssertionError | StackOverflowError e) {
      StringWriter stack = new StringWriter();
      e.printStackTrace(new PrintWriter(stack));
      run.violations.add("crashed: " + stack);
    }
    return new Result(
        seed,
        run.violations,
        run.recorder.history(),
        run.tables.indexQueries(),
        run.transactions.tally(),
        run.alwaysWritable.tally(),
        run.cluster.counts(),
        run.lostMajority,
        run.world.traceHash(),
        () -> run.story(false),
        () -> run.story(true));
  }

  private List<String> story(boolean withEvents) {
    return Stream.concat(Stream.of(plan.toString()), trace.lines(withEvents).stream()).toList();
  }

  private void play() {
    nemesis.begin();
    clients.start();
    tables.start();
    transactions.start();
    networkFaults.setDelayingPrepares(true);
    flushes.start();
    watchers.start();
    expiring.start();
    alwaysWritable.start();
    replicaChanges.start();
    world.runFor(plan.beats(plan.faultBeats()));
    clients.stop();
    tables.stop();
    transactions.stop();
    flushes.stop();
    expiring.stop();
    alwaysWritable.stop();
    replicaChanges.stop();
    watchers.calmDown();
    networkFaults.setDelayingPrepares(false);
    nemesis.stopFaults();
    world.runUntil(this::areClientsIdle, plan.beats(HEALING_BEATS));
    if (losses.any() && world.forkRandom().nextBoolean()) {
      nemesis.replaceLostDisks(replicaChanges.most());
      long horizon = horizon();
      world.runUntil(
          () -> Audit.problems(cluster, horizon).isEmpty() || !losses.doomed().isEmpty(),
          plan.beats(2),
          plan.beats(HEALING_BEATS));
      if (!losses.doomed().isEmpty()) {
        recover();
      }
    } else if (losses.any()) {
      recover();
    }
    heal();
    if (violations.isEmpty()) {
      violations.addAll(expiring.checkAtRest(plan.beats(HEALING_BEATS)));
      violations.addAll(flushes.checkAtRest(plan.beats(HEALING_BEATS), lostMajority));
      heal();
    }
    if (violations.isEmpty() && world.forkRandom().nextInt(SEEDS_PER_MISTAKE) == 0) {
      recoverByMistake();
    }

    // Otherwise a node could still send a write to a dead machine, and never learn its outcome.
    world.network().timeOutDeadMachines();
    awaitIdleLeaders();
    if (violations.isEmpty()) {
      alwaysWritable.checkAtRest(plan.beats(HEALING_BEATS), this::heal);
    }
    onHealed.run();
    violations.addAll(replicaChanges.checkAtRest(lostMajority));
    transactions.checkAtRest();
    clients.keys().forEach(this::readAtRest);
    writeAtRest();
    if (violations.isEmpty()) {
      violations.addAll(new TableCheck(plan, cluster, tables, tableRecorder).problems(horizon()));
    }
    if (violations.isEmpty()) {
      watchers.checkAtRest();
    }
  }

  private boolean areClientsIdle() {
    return clients.isIdle()
        && tables.isIdle()
        && transactions.isIdle()
        && alwaysWritable.isIdle()
        && replicaChanges.isIdle();
  }

  /** Returns the nodes that were declared lost. */
  private List<Peer> recover() {
    Optional<Recovery.Result> result =
        new RecoveryOperator(plan, cluster, trace, this::allowLosses)
            .recover(plan.beats(HEALING_BEATS));
    if (result.orElse(null) instanceof Recovery.Done done) {
      return done.lost();
    }
    violations.add("cannot recover: " + result.map(Object::toString).orElse("no answer"));
    return List.of();
  }

  /** Only where no majority survives may writes be lost, whatever the recovery does or says. */
  private void allowLosses() {
    List<Range> atRisk = losses.atRisk();
    if (!atRisk.isEmpty()) {
      lostMajority = true;
      watchers.startOver();
      List<KeyRecord> surviving = losses.surviving();
      atRisk.forEach(range -> recorder.startOver(range, surviving));
      tableRecorder.startOver(atRisk);
      transactions.startOver(atRisk);
      expiring.onLostMajority();
      alwaysWritable.onLostMajority(atRisk);
    }
  }

  private void recoverByMistake() {
    clients.start();
    tables.resume();
    transactions.resume();
    alwaysWritable.start();
    violations.addAll(
        new MistakenRecovery(plan, cluster, losses, recorder, networkFaults, trace)
            .play(this::recover));
    clients.stop();
    tables.stop();
    transactions.stop();
    alwaysWritable.stop();
    world.runUntil(this::areClientsIdle, plan.beats(HEALING_BEATS));
    heal();
  }

  /**
   * A time by which all values with a ttl should have expired, unless clocks disagreed when it was
   * set.
   */
  private long horizon() {
    return world.wallMillis() + plan.beats(40).toMillis();
  }

  private void heal() {
    long horizon = horizon();
    BooleanSupplier healed = () -> Audit.problems(cluster, horizon).isEmpty();
    if (!world.runUntil(healed, plan.beats(2), plan.beats(HEALING_BEATS))) {
      violations.add(
          "not healed after "
              + HEALING_BEATS
              + " probe timeouts: "
              + String.join("; ", Audit.problems(cluster, horizon)));
    }
  }

  /** A leader may still be busy with commands whose clients have given up. They must all end. */
  private void awaitIdleLeaders() {
    BooleanSupplier idle =
        () ->
            cluster.serving().stream()
                .allMatch(machine -> requireNonNull(machine.node()).report().load().leading() == 0);
    if (!world.runUntil(idle, plan.beat(), plan.beats(HEALING_BEATS))) {
      violations.add("a leader never finishes its commands, though the faults have stopped");
    }
  }

  private void writeAtRest() {
    List<Key> waiting = new ArrayList<>(clients.keys());
    for (Key key : clients.keys()) {
      clients.put(
          key,
          outcome -> {
            waiting.remove(key);
            if (!(outcome instanceof CommandOutcome.Written)) {
              violations.add(
                  key + " cannot be written, though the faults have stopped: " + outcome);
            }
          });
    }
    if (!world.runUntil(waiting::isEmpty, plan.beats(HEALING_BEATS))) {
      violations.add("the ring stays too busy to write " + waiting);
    }
  }

  private void readAtRest(Key key) {
    List<CommandOutcome> outcomes = new ArrayList<>();
    clients.get(key, outcomes::add);
    world.runUntil(clients::isIdle, plan.beats(HEALING_BEATS));
    CommandOutcome outcome =
        outcomes.isEmpty() ? new CommandOutcome.Unknown("no answer") : outcomes.get(0);
    if (!(outcome instanceof CommandOutcome.Found || outcome instanceof CommandOutcome.NotFound)) {
      violations.add(key + " cannot be read, though the faults have stopped: " + outcome);
    }
  }
}
