package chord.sim.routing;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.port.Message;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.RingMessage;
import chord.core.ring.state.VirtualNode;
import chord.sim.overlay.LookupSample;
import chord.sim.overlay.LookupStats;
import chord.sim.world.Faults;
import chord.sim.world.Host;
import chord.sim.world.Latency;
import chord.sim.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The ring's protocol on simulated time. To converge is to get every entry of every table right.
 */
class RingTest {
  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 12));
  }

  @Test
  void thousandJoinedNodesFindEveryOwnerInLogarithmicHops() {
    RoutingRing ring = RoutingRing.asInThePaper(1, 1, 8);
    ring.growTo(1000, () -> {});
    for (LookupResult.Mode mode : LookupResult.Mode.values()) {
      LookupStats stats = survey(ring, mode);
      assertThat(stats.wrong() + stats.failed()).isZero();
      assertThat(stats.meanHops()).isBetween(3.0, Math.log(1000) / Math.log(2) / 2 + 1);
    }
  }

  @Test
  void ringBuiltOnTwoCoresIsRightAndDependsOnItsSeedAlone() throws Exception {
    Callable<Long> build =
        () -> {
          RoutingRing ring = RoutingRing.asInThePaper(1, 1, 8);
          ring.growTo(150, 20, () -> {});
          ring.crash(ring.randomMember(), Host.Crash.MACHINE);
          assertThat(ring.converge(Duration.ofMinutes(5))).isTrue();
          LookupStats stats = survey(ring, LookupResult.Mode.ITERATIVE);
          assertThat(stats.wrong() + stats.failed()).isZero();
          return ring.world().traceHash();
        };
    ForkJoinPool oneThread = new ForkJoinPool(1);
    Future<Long> alone = oneThread.submit(build);
    oneThread.shutdown();
    assertThat(build.call()).isEqualTo(alone.get());
  }

  @Test
  void joinerStartsWithItsSuccessorsFingers() {
    RoutingRing ring = RoutingRing.asInThePaper(1, 1, 8);
    RoutingNode joiner = joinLargeRing(ring);
    ring.world().runFor(Duration.ofMillis(450));
    assertThat(joiner.ring().vnodes().get(0).fingers()).hasSizeGreaterThan(5);
  }

  @Test
  void fingerThatIsFarOffIsLookedUpAndNotFollowedBack() {
    RoutingRing ring = RoutingRing.asInThePaper(1, 1, 8);
    RoutingNode joiner = joinLargeRing(ring);
    ring.world().runFor(Duration.ofMinutes(1));
    VirtualNode right = joiner.ring().vnodes().get(0);
    Point start = right.position().point().plusPowerOfTwo(159);
    Position farOff = ring.truth().owner(start.plusPowerOfTwo(157));
    joiner.ring().assume(List.of(right.withFinger(159, farOff)));
    List<Message> steps = new ArrayList<>();
    ring.world()
        .network()
        .addObserver(
            (from, to, envelope) -> {
              if (envelope.message() instanceof RingMessage.LookupStep step
                  && step.target().equals(start)) {
                steps.add(step);
              }
            });

    ring.world().runFor(Duration.ofMinutes(1));

    assertThat(joiner.ring().vnodes()).containsExactly(right);
    assertThat(steps).hasSizeBetween(10, 30);
  }

  private static RoutingNode joinLargeRing(RoutingRing ring) {
    ring.assumeConverged(1000, () -> {});
    ring.join(() -> {});
    ring.world().runUntil(() -> ring.members().size() > 1000, Duration.ofMinutes(1));
    return ring.members().get(1000);
  }

  @ParameterizedTest
  @EnumSource
  void lookupsRouteAroundDeadNodesWithSeveralPositions(LookupResult.Mode mode) {
    RoutingRing ring = RoutingRing.asInThePaper(1, 4, 16);
    ring.assumeConverged(100, () -> {});
    ring.freezeAndFail(40);
    LookupStats stats = survey(ring, mode);
    assertThat(stats.wrong() + stats.failed()).isZero();
    assertThat(stats.meanTimeouts()).isPositive();
  }

  @Test
  void surveyNoticesWrongAndFailedLookups() {
    RoutingRing ring = RoutingRing.asInThePaper(1, 1, 1);
    ring.assumeConverged(50, () -> {});
    ring.truth().remove(ring.randomMember().peer());
    assertThat(survey(ring, LookupResult.Mode.ITERATIVE).wrong()).isPositive();
    ring.freezeAndFail(25);
    assertThat(survey(ring, LookupResult.Mode.ITERATIVE).failed()).isPositive();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void nodesThatJoinAllAtOnceMakeOneRing(int seed) {
    RoutingRing ring = onALan(seed, 1 + seed % 6, 1 + seed % 4);
    ring.growTo(1, () -> {});
    for (int node = 0; node < 30; node++) {
      ring.join(() -> {});
    }
    ring.world().runFor(ofSeconds(1));
    assertThat(ring.members()).hasSize(31);
    assertThat(ring.converge(ofMinutes(1))).isTrue();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void splitRingsMergeAfterThePartitionHeals(int seed) {
    RoutingRing ring = onALan(seed, 1 + seed % 3, 3);
    ring.growTo(2 + new Random(seed).nextInt(25), () -> {});
    splitAndHeal(ring, 2 + seed % 2);
  }

  @Test
  void splitRingsMergeThoughEachNodeHasMetManyNewNeighboursSince() {
    RoutingRing ring = onALan(1, 16, 8);
    ring.assumeConverged(90, () -> {});
    ring.members().forEach(node -> node.ring().resume());
    splitAndHeal(ring, 2);
  }

  @ParameterizedTest
  @CsvSource({"3,1", "5,1", "7,2", "21,1", "21,3", "101,1", "101,8"})
  void ringThatWrapsTwiceUntwists(int size, int successors) {
    RoutingRing ring = onALan(size, 1, successors);
    ring.assumeConverged(size, () -> {});
    List<Position> order = List.copyOf(ring.truth().positions());
    for (int i = 0; i < size; i++) {
      Position before = order.get((i + size - 2) % size);
      VirtualNode vnode =
          new VirtualNode(order.get(i), before, List.of(order.get((i + 2) % size)), List.of());
      ring.members().get(i).ring().assume(List.of(vnode));
      ring.members().get(i).ring().resume();
    }
    assertThat(ring.isConverged()).isFalse();
    assertThat(ring.converge(ofMinutes(3))).isTrue();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void deadNodesDropOutOfEveryTableDownToTheLastOne(int seed) {
    RoutingRing ring = onALan(seed, 1 + seed % 3, 2 + seed % 4);
    ring.growTo(8, () -> {});
    while (ring.members().size() > 1) {
      switch ((seed + ring.members().size()) % 3) {
        case 0 -> ring.crash(ring.randomMember(), Host.Crash.MACHINE);
        case 1 -> ring.crash(ring.randomMember(), Host.Crash.PROCESS);
        default -> ring.leave(ring.randomMember());
      }
      assertThat(ring.isConverged()).isFalse();
      assertThat(ring.converge(ofSeconds(70))).isTrue();
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void ringConvergesOnceLossAndChurnStop(int seed) {
    RoutingRing ring = onALan(seed, 1 + seed % 4, 4);
    ring.growTo(12, () -> {});
    ring.world().network().setFaults(new Faults(0.2, 0.1, 0.1, ofSeconds(3), 0.02));
    for (int round = 0; round < 5; round++) {
      ring.join(() -> {});
      ring.world().runFor(ofSeconds(5));
      ring.crash(ring.randomMember(), round % 2 == 0 ? Host.Crash.PROCESS : Host.Crash.MACHINE);
    }
    ring.world().network().setFaults(Faults.NONE);
    ring.world().runFor(ofSeconds(5));
    assertThat(ring.converge(ofMinutes(2))).isTrue();
  }

  @Test
  void withdrawnNodeCanStillLookPointsUp() {
    RoutingRing ring = onALan(1, 2, 3);
    ring.growTo(10, () -> {});
    RoutingNode leaver = ring.randomMember();
    Point point = leaver.ring().vnodes().get(0).position().point();
    leaver.ring().withdraw();
    ring.truth().remove(leaver.peer());
    LookupResult[] result = new LookupResult[1];
    leaver.ring().findSuccessor(point, LookupResult.Mode.RECURSIVE, found -> result[0] = found);
    ring.world().runFor(ofSeconds(1));
    assertThat(((LookupResult.Found) result[0]).owner().position())
        .isEqualTo(ring.truth().owner(point));
  }

  @Test
  void seedAloneDecidesTheTrace() {
    assertThat(traceOf(1)).isEqualTo(traceOf(1)).isNotEqualTo(traceOf(2));
  }

  private static long traceOf(long seed) {
    RoutingRing ring = onALan(seed, 2, 3);
    ring.growTo(10, () -> {});
    return ring.world().traceHash();
  }

  private static void splitAndHeal(RoutingRing ring, int sides) {
    ring.world().network().partition((from, to) -> (from.hashCode() - to.hashCode()) % sides != 0);
    ring.world().runFor(ofSeconds(40));
    for (RoutingNode node : ring.members()) {
      int side = node.peer().address().hashCode();
      Predicate<VirtualNode> closed =
          t -> (t.successor().peer().address().hashCode() - side) % sides == 0;
      assertThat(node.ring().vnodes()).allMatch(closed);
    }
    ring.world().network().heal();
    assertThat(ring.converge(ofMinutes(3))).isTrue();
  }

  /** With a real node's timers. */
  static RoutingRing onALan(long seed, int positions, int successors) {
    return new RoutingRing(
        new World(seed, Latency.exponential(ofMillis(1))),
        Settings.builder().positions(positions).successors(successors).build());
  }

  private static LookupStats survey(RoutingRing ring, LookupResult.Mode mode) {
    return ring.sample(mode, 3000, LookupSample.BRISK);
  }
}
