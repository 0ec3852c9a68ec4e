package chord.sim.cluster;

import static chord.sim.cluster.TestRing.key;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.port.Event;
import chord.core.port.Message;
import chord.core.replication.Command.Get;
import chord.core.replication.OwnerMessage.AskGroups;
import chord.core.replication.ReplicaMessage.Clear;
import chord.core.replication.ReplicaMessage.Digest;
import chord.core.ring.state.RingMessage.AskArcs;
import chord.core.ring.state.RingMessage.LookupStep;
import chord.core.ring.state.VirtualNode;
import chord.sim.world.Host;
import chord.sim.world.Latency;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What it costs a ring when nodes arrive. */
class ArrivalsTest {
  private static final int POSITIONS = 16;

  private final TestRing ring =
      new TestRing(1, 3, Settings.builder().positions(POSITIONS).pageRecords(16));
  private final List<Message> sent = new ArrayList<>();

  @Test
  void nodesThatStartTogetherAreGivenOnlyTheCopiesThatTheyKeep() {
    start(1);
    ring.fill(500);
    ring.world.runFor(Duration.ofSeconds(2));

    start(4);

    long held =
        ring.survey().members().stream()
            .flatMap(member -> member.report().led().stream())
            .flatMap(led -> led.group().old().stream())
            .filter(member -> !ring.machine(0).is(member))
            .count();
    assertThat(ring.cluster.count(Event.MOVE)).isEqualTo(held);
    for (int i = 0; i < 500; i += 25) {
      assertThat(ring.holders("key" + i)).hasSize(3);
    }
    ring.assertFilled(500);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void movesBeginSlowlyOnlyIfClientsAreBeingServed(boolean clients) {
    start(3);
    ring.fill(200);
    ring.world.runFor(Duration.ofSeconds(10));
    List<String> leaders = ring.cluster.addresses();
    ring.world
        .network()
        .addObserver(
            (from, to, envelope) -> {
              if (leaders.contains(from)) {
                sent.add(envelope.message());
              }
            });

    ring.grow(1);
    runFor(Duration.ofMillis(800), clients);
    assertThat(count(Clear.class) == 0).isEqualTo(clients);

    long moves = ring.cluster.count(Event.MOVE);
    runFor(Duration.ofSeconds(5), clients);
    assertThat(ring.survey().isHealthy()).isTrue();
    assertThat(ring.cluster.count(Event.MOVE) > moves).isEqualTo(clients);
  }

  @Test
  void leadersWithClientsMoveTheirWideRangesFirst() {
    start(3);
    ring.fill(200);
    ring.world.runFor(Duration.ofSeconds(10));
    List<String> leaders = ring.cluster.addresses();
    Map<String, List<Double>> widths = new HashMap<>();
    ring.world
        .network()
        .addObserver(
            (from, to, envelope) -> {
              if (leaders.contains(from) && envelope.message() instanceof Clear clear) {
                widths
                    .computeIfAbsent(from, any -> new ArrayList<>())
                    .add(clear.range().fraction());
              }
            });

    ring.grow(1);
    runFor(Duration.ofSeconds(6), true);

    assertThat(widths.values())
        .hasSize(3)
        .allSatisfy(moved -> assertThat(moved).isSortedAccordingTo(Comparator.reverseOrder()));
  }

  @ParameterizedTest
  @CsvSource({"64, 16", "8, 4"})
  void leaderWithNoClientsStartsAsManyMovesAsHaveRoomForTheirPages(int mebibytes, int moves) {
    TestRing wide =
        new TestRing(1, 3, Settings.builder().positions(32).byteLimit((long) mebibytes << 20));
    wide.grow(3);
    wide.heal();
    wide.world.runFor(Duration.ofSeconds(10));
    Machine joiner = wide.cluster.add();
    wide.world
        .network()
        .setRewriter(
            (from, to, envelope) -> {
              if (from.equals(joiner.address()) && envelope.message() instanceof Clear clear) {
                sent.add(clear);
                return null;
              }
              return envelope;
            });

    joiner.start(wide.settings, List.of(wide.machine(0).address()));
    wide.await(() -> !sent.isEmpty());
    wide.world.runFor(Duration.ofSeconds(2));

    assertThat(sent).hasSize(moves);
  }

  @Test
  void smallRingChoosesPositionsAndSetsFingersWithFewLookups() {
    start(4);
    record();

    start(1);
    assertThat(sent.stream().filter(m -> m instanceof LookupStep step && !step.avoid().isEmpty()))
        .as("the joiner's steps, which must find its own places")
        .hasSizeLessThan(8 * POSITIONS);
    ring.world.runFor(Duration.ofSeconds(70));

    assertThat(count(LookupStep.class)).isLessThan(1_500);
    NavigableMap<Point, Position> all = new TreeMap<>();
    vnodes().forEach(vnode -> all.put(vnode.position().point(), vnode.position()));
    for (VirtualNode vnode : vnodes()) {
      for (int slot = 0; slot < Point.BITS; slot++) {
        var owner = all.ceilingEntry(vnode.position().point().plusPowerOfTwo(slot));
        assertThat(vnode.finger(slot))
            .isEqualTo(Objects.requireNonNullElse(owner, all.firstEntry()).getValue());
      }
    }
  }

  @Test
  void shortSuccessorListsDoNotHideTheRestOfTheRingFromAJoiner() {
    TestRing large = new TestRing(1, 3, Settings.builder().successors(2));
    for (int i = 0; i < 12; i++) {
      large.grow(1);
      large.world.runFor(Duration.ofSeconds(2));
    }
    large.world.network().addObserver((from, to, envelope) -> sent.add(envelope.message()));

    Machine joiner = large.cluster.add();
    joiner.start(Settings.builder().build(), List.of(large.machine(0).address()));
    large.await(() -> joiner.node() != null);

    assertThat(count(AskArcs.class)).as("each node is asked, in one try").isEqualTo(12);
  }

  @Test
  void joinerAsksEachNodeOnceForAGroupHoweverSlowTheAnswer() {
    start(3);
    ring.world.network().setLatency(Latency.uniform(Duration.ofMillis(90), Duration.ofMillis(100)));
    List<Message> questions = new ArrayList<>();
    String first = ring.machine(0).address();
    ring.world
        .network()
        .addObserver(
            (from, to, envelope) -> {
              if (to.equals(first) && envelope.message() instanceof AskGroups) {
                questions.add(envelope.message());
              }
            });

    start(1);

    assertThat(questions).isNotEmpty().hasSizeLessThan(2 * POSITIONS);
  }

  @Test
  void passAfterATakeoverComparesWiderPagesWhileTheCopiesAgree() {
    TestRing few = new TestRing(1, 3, Settings.builder().positions(1).pageRecords(4));
    few.grow(3);
    few.heal();
    few.fill(1_200);
    few.machine(0).crash(Host.Crash.PROCESS);
    few.world.network().addObserver((from, to, envelope) -> sent.add(envelope.message()));

    few.restart(few.machine(0));
    few.heal();

    assertThat(
            sent.stream().filter(Digest.class::isInstance).map(m -> ((Digest) m).span().records()))
        .contains(4, 8, 16, 32)
        .doesNotContain(64);
  }

  private void start(int nodes) {
    int expected = ring.cluster.machines().size() + nodes;
    for (int i = 0; i < nodes; i++) {
      List<String> founder = ring.cluster.addresses().stream().limit(1).toList();
      ring.cluster.add().start(ring.settings, founder);
    }
    ring.await(() -> ring.cluster.serving().size() == expected);
    ring.heal();
  }

  private void runFor(Duration time, boolean clients) {
    for (int step = 0; step < time.toMillis() / 2; step++) {
      if (clients) {
        Get get = new Get(key("key" + step % 200));
        ring.machine(0).call(node -> node.execute(get, TestRing.TIMEOUT, outcome -> {}));
      }
      ring.world.runFor(Duration.ofMillis(2));
    }
  }

  private List<VirtualNode> vnodes() {
    return ring.cluster.machines().stream()
        .flatMap(machine -> machine.node().report().vnodes().stream())
        .toList();
  }

  private void record() {
    ring.world.network().addObserver((from, to, envelope) -> sent.add(envelope.message()));
  }

  private long count(Class<? extends Message> kind) {
    return sent.stream().filter(kind::isInstance).count();
  }
}
