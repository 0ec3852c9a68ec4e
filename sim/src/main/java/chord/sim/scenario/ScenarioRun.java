package chord.sim.scenario;

import chord.core.Settings;
import chord.core.id.Point;
import chord.core.port.Envelope;
import chord.core.port.Event;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.ring.state.LookupResult;
import chord.sim.cluster.ApAudit;
import chord.sim.cluster.Audit;
import chord.sim.cluster.Cluster;
import chord.sim.cluster.Machine;
import chord.sim.report.Section;
import chord.sim.world.World;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One run: form the ring by joins, store the keys, play the scenario, let it heal, and verify. */
public final class ScenarioRun {
  /** Hears how far a run has come. */
  public interface Watcher {
    void onPhase(String name, long steps);

    void onStep();
  }

  /** Looks on while the scenario plays. It must schedule nothing, and draw nothing at random. */
  public interface Spectator {
    /** Runs the world for exactly this long, in as many pieces as it likes. */
    void runFor(Duration time);

    /** One of the scenario's lookups begins. Returns who is to hear of its end. */
    default Consumer<LookupResult> onLookup(Machine origin, Point target) {
      return result -> {};
    }
  }

  /** What was measured, in all and over time. */
  public record Result(Summary summary, List<Section> timeline) {}

  private static final Duration LONGEST_SYNC = Duration.ofMillis(1);

  private static final int HEALTH_CHECKS = 30;
  private static final int LEAST_IN_FLIGHT = 256;

  private final Scenario scenario;
  private final Settings settings;
  private final Watcher watcher;
  private final World world;
  private final Cluster cluster;
  private final Fleet fleet;
  private final ScenarioClients clients;
  private final ApScenarioClients apClients;
  private final LoadGenerator load;
  private final Stage stage;
  private final Timeline timeline;
  private final IntervalCounts total = new IntervalCounts();
  private IntervalCounts recent = new IntervalCounts();

  private ScenarioRun(Scenario scenario, Watcher watcher) {
    this.scenario = scenario;
    this.settings = scenario.settings();
    this.watcher = watcher;
    this.world = new World(scenario.seed(), scenario.latency());
    this.cluster = new Cluster(world, scenario.replicas(), LONGEST_SYNC);
    this.fleet = new Fleet(scenario, cluster);
    this.clients = new ScenarioClients(world, fleet, scenario.load().keys());
    this.apClients = new ApScenarioClients(world, fleet, scenario.load());
    this.load = new LoadGenerator(scenario.load(), world, fleet, clients, apClients, this::count);
    this.stage = new Stage(scenario, cluster, fleet::isCutOff, load.keys());
    this.timeline = new Timeline(scenario);
  }

  /** Prepares a run and finishes it, with nobody looking on. */
  public static Result run(Scenario scenario, Watcher watcher) {
    ScenarioRun run = prepare(scenario, watcher);
    return run.finish(run.world::runFor);
  }

  /**
   * Forms the ring and stores the keys. Throws a {@link ScenarioException} if no ring can work with
   * these settings and latency.
   */
  public static ScenarioRun prepare(Scenario scenario, Watcher watcher) {
    ScenarioRun run = new ScenarioRun(scenario, watcher);
    run.formRing();
    run.storeKeys();
    return run;
  }

  public Stage stage() {
    return stage;
  }

  /** Plays and verifies. Throws a {@link ScenarioException} if an action lacks a node it names. */
  public Result finish(Spectator spectator) {
    play(spectator);
    return new Result(verify(), timeline.sections());
  }

  private void formRing() {
    watcher.onPhase("Joining", scenario.nodes());

    for (int started = 1; started <= scenario.nodes(); started++) {
      fleet.join();
      cluster.paceGrowth(settings);
      watcher.onStep();
    }
    List<String> problems = awaitHealth("Settling");
    if (!problems.isEmpty()) {
      throw unworkable("the ring did not form (" + problems.get(0) + ")");
    }
  }

  private void storeKeys() {
    forEachKey(
        "Storing",
        clients.keys(),
        (key, next) -> clients.put(key, scenario.patience(), stored(next)));
    forEachKey(
        "Storing",
        apClients.keys(),
        (key, next) -> apClients.create(key, scenario.patience(), stored(next)));
  }

  private static Consumer<CommandOutcome> stored(Runnable next) {
    return outcome -> {
      if (!ScenarioClients.isAnswer(outcome)) {
        throw unworkable("a key could not be stored (" + outcome + ")");
      }
      next.run();
    };
  }

  private void play(Spectator spectator) {
    watcher.onPhase("Running", scenario.samples());
    fleet.begin(this::countWrongPointers);
    world.network().addObserver(this::onSend);
    load.start(spectator);
    for (Duration now = Duration.ZERO; now.compareTo(scenario.duration()) < 0; ) {
      Duration left = scenario.duration().minus(now);
      Duration step = left.compareTo(scenario.sampleEvery()) < 0 ? left : scenario.sampleEvery();
      // Stops just short, so that a cue at the end of this sample shows in the next one.
      spectator.runFor(now.isZero() ? step.minusNanos(1) : step);
      now = now.plus(step);
      countWrongPointers();
      timeline.add(
          now, step, recent, cluster.serving().size(), CopyCount.take(cluster, clients), hints());
      recent = new IntervalCounts();
      watcher.onStep();
    }
    load.stop();
  }

  /** Also called just after each action, whose harm may be healed before the sample ends. */
  private void countWrongPointers() {
    recent.mostWrong = recent.mostWrong.max(new PointerAudit(stage).countWrong());
  }

  private long hints() {
    return apClients.keys().isEmpty()
        ? 0
        : cluster.serving().stream()
            .mapToLong(machine -> ApAudit.hints(List.of(machine)).size())
            .sum();
  }

  private boolean areClientsIdle() {
    return clients.isIdle() && apClients.isIdle();
  }

  private Summary verify() {
    fleet.stopFaults();
    world.runUntil(this::areClientsIdle, scenario.load().timeout().multipliedBy(3));
    Verification verification = new Verification(cluster, clients, fleet.dead());
    long deadline = world.nanoTime() + scenario.patience().toNanos();
    List<String> problems =
        verification.canHeal() ? awaitHealth("Healing") : Audit.problems(cluster);
    forEachKey(
        "Verifying", clients.keys(), (key, next) -> readLast(key, verification, deadline, next));
    return summarize(
        verification.conclude(problems),
        apClients.keys().isEmpty() ? null : verifyAlwaysWritable(verification::hasQuorum));
  }

  private ApVerdict verifyAlwaysWritable(Predicate<Key> hasQuorum) {
    ApVerification verification = new ApVerification(scenario, cluster, apClients, hasQuorum);
    verification.awaitHandOffs(fleet.dead());
    forEachKey("Verifying", apClients.keys(), verification::readLast);
    return verification.conclude();
  }

  /** A ring that cannot heal fully is not waited for, so each key that can recover is. */
  private void readLast(Key key, Verification verification, long deadline, Runnable done) {
    clients.get(
        key,
        settings.roundTimeout().multipliedBy(4),
        outcome -> {
          if (ScenarioClients.isAnswer(outcome)
              || !verification.hasQuorum(key)
              || world.nanoTime() > deadline) {
            verification.onLastRead(key, outcome);
            done.run();
          } else {
            readLast(key, verification, deadline, done);
          }
        });
  }

  private void count(Consumer<IntervalCounts> entry) {
    entry.accept(total);
    entry.accept(recent);
  }

  private void onSend(String from, String to, Envelope envelope) {
    if (!envelope.isReply() && !from.equals(to)) {
      recent.addCall(MessagePurpose.of(envelope.message()), to);
    }
  }

  /** Returns what is still wrong when patience runs out, or nothing as soon as all is well. */
  private List<String> awaitHealth(String phase) {
    watcher.onPhase(phase, HEALTH_CHECKS);
    List<String> problems = Audit.problems(cluster);
    for (int check = 0; check < HEALTH_CHECKS && !problems.isEmpty(); check++) {
      world.runFor(scenario.patience().dividedBy(HEALTH_CHECKS));
      problems = Audit.problems(cluster);
      watcher.onStep();
    }
    return problems;
  }

  /** Visits every key, many at a time. The visitor runs its second argument when it is done. */
  private void forEachKey(String phase, List<Key> all, BiConsumer<Key, Runnable> visitor) {
    if (!all.isEmpty()) {
      watcher.onPhase(phase, all.size());
    }
    Iterator<Key> keys = all.iterator();
    for (int lane = Math.max(LEAST_IN_FLIGHT, scenario.nodes()); lane > 0; lane--) {
      visitNext(keys, visitor);
    }
    while (!areClientsIdle()) {
      world.runUntil(this::areClientsIdle, scenario.patience());
    }
  }

  private void visitNext(Iterator<Key> keys, BiConsumer<Key, Runnable> visitor) {
    if (keys.hasNext()) {
      visitor.accept(
          keys.next(),
          () -> {
            watcher.onStep();
            visitNext(keys, visitor);
          });
    }
  }

  private Summary summarize(RunVerdict verdict, @Nullable ApVerdict apVerdict) {
    return new Summary(
        scenario.seed(),
        scenario.nodes(),
        cluster.serving().size(),
        cluster.count(Event.JOINED) - scenario.nodes(),
        fleet.dead().size(),
        scenario.load().keys(),
        scenario.replicas(),
        scenario.duration().toMillis() / 1e3,
        total.all.requests(),
        total.all.failed,
        total.all.unknown,
        known(total.all.millisAt(50)),
        known(total.all.millisAt(99)),
        total.lookups(),
        total.failedLookups,
        known(total.meanHops()),
        world.events(),
        Long.toHexString(world.traceHash()),
        verdict,
        apVerdict);
  }

  private static @Nullable Double known(double value) {
    return Double.isNaN(value) ? null : value;
  }

  private static ScenarioException unworkable(String symptom) {
    return new ScenarioException(symptom + "; is 'probe-timeout' well above twice the 'latency'?");
  }
}
