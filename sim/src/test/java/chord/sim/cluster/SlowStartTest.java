package chord.sim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Routing;
import chord.core.Settings;
import chord.core.node.Health;
import chord.core.node.NodeMessage.Inspect;
import chord.core.port.Event;
import chord.core.replication.CommandOutcome;
import chord.core.replication.ReplicaMessage.Clear;
import chord.core.replication.ReplicaMessage.Select;
import chord.core.replication.Span;
import chord.sim.world.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a join spares the clients of a busy ring. */
class SlowStartTest {
  private static final int POSITIONS = 16;
  private static final int KEYS = 200;

  private final TestRing ring =
      new TestRing(1, 3, Settings.builder().positions(POSITIONS).pageRecords(16));
  private final List<CommandOutcome> outcomes = new ArrayList<>();

  SlowStartTest() {
    ring.grow(3);
    ring.heal();
    ring.fill(KEYS);
    ring.world.runFor(Duration.ofSeconds(15));
  }

  @ParameterizedTest
  @CsvSource({"CHORD, 1", "BIDIRECTIONAL, 4", "FLEXIBLE, 1"})
  void newcomerTakesItsSmallestArcsFirstAndFailsNoRequest(Routing routing, int candidates) {
    startClients();
    Machine newcomer = join(Settings.builder().routing(routing).fingerCandidates(candidates));

    List<Integer> counts = new ArrayList<>();
    ring.world.runFor(Duration.ofMillis(500));
    double first = newcomer.vnodes().get(0).arc().share();
    for (int step = 0; step < 6; step++) {
      counts.add(newcomer.vnodes().size());
      ring.world.runFor(Duration.ofSeconds(3));
    }

    assertThat(counts).containsExactly(1, 2, 4, 8, 12, 16);
    assertThat(first).isLessThan(1.0 / 4 / POSITIONS / 2);
    awaitHealth();
    assertThat(outcomes).isNotEmpty().hasOnlyElementsOfType(CommandOutcome.Written.class);
    ring.assertFilled(KEYS);
  }

  @Test
  void newcomerToAQuietRingTakesAllItsPositionsAtOnce() {
    assertThat(join(Settings.builder()).vnodes()).hasSize(POSITIONS);
  }

  @Test
  void ringIsNotHealthyWhileANodeLacksPositions() {
    startClients();
    Machine newcomer = join(Settings.builder());

    while (newcomer.vnodes().size() < POSITIONS) {
      assertThat(health().problems()).contains(newcomer.node().self() + " is joining");
      ring.world.runFor(Duration.ofMillis(500));
    }
  }

  @Test
  void ofNodesThatJoinTogetherOnlyTheFirstStartsSlowlyAndAllGetEvenShares() {
    startClients();
    long waitsBefore = ring.cluster.count(Event.WAITING_TO_JOIN);

    ring.grow(3);
    ring.await(() -> ring.cluster.serving().size() == 6);
    awaitHealth();

    assertThat(ring.cluster.count(Event.SLOW_START)).isOne();
    assertThat(ring.cluster.count(Event.WAITING_TO_JOIN) - waitsBefore).isEqualTo(2);
    assertThat(health().members()).allMatch(member -> member.share() < 1.15 / 6);
  }

  @Test
  void relayCanAttachThroughANodeThatHasOnlyOnePosition() {
    startClients();
    Machine newcomer = join(Settings.builder());
    assertThat(newcomer.vnodes().get(0).position().index()).isNotZero();

    Machine relay = ring.cluster.add();
    relay.start(Settings.builder().positions(0).build(), List.of(newcomer.address()));
    ring.await(() -> relay.node() != null);

    assertThat(newcomer.vnodes()).hasSize(1);
  }

  @Test
  void newcomerThatRestartsHalfWayTakesAllItsPositions() {
    startClients();
    Machine newcomer = join(Settings.builder());
    ring.await(() -> newcomer.vnodes().size() > 2);

    newcomer.crash(Host.Crash.PROCESS);
    ring.restart(newcomer);

    assertThat(newcomer.vnodes()).hasSize(POSITIONS);
    awaitHealth();
    ring.assertFilled(KEYS);
  }

  @Test
  void newcomerThatLeavesHalfWayDoesNotComeBackOnTheRing() {
    startClients();
    Machine newcomer = join(Settings.builder());
    ring.await(() -> newcomer.vnodes().size() > 4);

    ring.world
        .network()
        .setRewriter((from, to, sent) -> sent.message() instanceof Clear ? null : sent);
    newcomer.leave();
    ring.await(() -> newcomer.vnodes().isEmpty());

    assertThat(ring.world.runUntil(() -> !newcomer.vnodes().isEmpty(), Duration.ofSeconds(10)))
        .isFalse();
    assertThat(newcomer.isDeparting()).as("its copies cannot move yet").isTrue();
    ring.world.network().setRewriter((from, to, sent) -> sent);
    ring.await(newcomer::hasDeparted);
    awaitHealth();
    ring.assertFilled(KEYS);
  }

  @Test
  void laterStepsDoNotBringBackANodeThatHasDied() {
    startClients();
    Machine newcomer = join(Settings.builder());
    Machine dead = ring.machine(2);

    dead.crash(Host.Crash.PROCESS);
    ring.world.runFor(Duration.ofSeconds(4));
    ring.await(
        () -> {
          assertThat(newcomer.vnodes())
              .noneMatch(vnode -> vnode.nodes().stream().anyMatch(dead::is));
          return newcomer.vnodes().size() == POSITIONS;
        });

    awaitHealth();
    assertThat(health().members()).hasSize(3);
    ring.assertFilled(KEYS);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void pagesStartSmallOnlyIfClientsAreBeingServed(boolean clients) {
    if (clients) {
      startClients();
    }
    List<String> leaders = ring.cluster.addresses();
    List<Integer> sizes = new ArrayList<>();
    ring.world
        .network()
        .addObserver(
            (from, to, sent) -> {
              if (sent.message() instanceof Select select
                  && select.span().space() == Span.EVERY_SPACE
                  && select.limit() > 0
                  && leaders.contains(from)) {
                sizes.add(select.span().records());
              }
            });

    join(Settings.builder());
    awaitHealth();

    int full = 2 * ring.settings.pageRecords();
    assertThat(sizes.get(0)).isBetween(clients ? 1 : full, clients ? full / 8 : full);
    assertThat(sizes.stream().anyMatch(size -> size > full / 4)).isTrue();
  }

  @Test
  void busyNodeSurveysASettlingRingOnlyNowAndThenButAHealthyOneEachTime() {
    startClients();
    List<Inspect> asked = new ArrayList<>();
    String other = ring.machine(1).address();
    ring.world
        .network()
        .addObserver(
            (from, to, sent) -> {
              if (sent.message() instanceof Inspect inspect && to.equals(other)) {
                asked.add(inspect);
              }
            });

    surveyTenTimes();
    assertThat(asked).hasSize(10);

    join(Settings.builder());
    ring.world.runFor(Duration.ofMillis(500));
    surveyTenTimes();
    assertThat(asked).hasSize(11);
  }

  @Test
  void surveyIsNotReusedAfterAChangeOfCopiesOrACrash() {
    startClients();
    join(Settings.builder());
    ring.world.runFor(Duration.ofMillis(500));
    assertThat(ring.survey().service()).isEqualTo(Health.Service.AVAILABLE);

    ring.machine(0).call(node -> node.setReplicas(4, TestRing.TIMEOUT, result -> {}));
    ring.await(() -> ring.machine(0).node().replicas() == 4);
    assertThat(ring.survey().replicas()).isEqualTo(4);

    ring.world.runFor(Duration.ofSeconds(3));
    assertThat(ring.survey().service()).isEqualTo(Health.Service.AVAILABLE);
    ring.machine(2).crash(Host.Crash.PROCESS);
    ring.world.runFor(Duration.ofMillis(200));
    assertThat(ring.survey().silent()).hasSize(1);
  }

  private void surveyTenTimes() {
    for (int i = 0; i < 10; i++) {
      ring.survey();
    }
  }

  private void startClients() {
    RandomGenerator random = ring.world.forkRandom();
    ring.world.atRandom(
        120,
        () ->
            ring.machine(0)
                .call(
                    node ->
                        node.execute(
                            TestRing.put("busy" + random.nextInt(KEYS), "v"),
                            TestRing.TIMEOUT,
                            outcomes::add)));
    ring.world.runFor(Duration.ofSeconds(2));
  }

  private Machine join(Settings.Builder settings) {
    Machine newcomer = ring.cluster.add();
    newcomer.start(
        settings.positions(POSITIONS).pageRecords(16).build(), List.of(ring.machine(0).address()));
    ring.await(() -> newcomer.node() != null);
    return newcomer;
  }

  private void awaitHealth() {
    ring.world.runUntil(() -> health().isHealthy(), Duration.ofMillis(500), TestRing.PATIENCE);
    assertThat(health().problems()).isEmpty();
  }

  /** As the nodes are at this moment, with no survey's delay. */
  private Health health() {
    return Health.of(3, ring.cluster.serving().stream().map(each -> each.node().report()).toList());
  }
}
