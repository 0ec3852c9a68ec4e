package chord.sim.routing;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Routing;
import chord.core.Settings;
import chord.core.id.Location;
import chord.core.id.Position;
import chord.core.ring.state.LookupResult;
import chord.sim.overlay.LookupSample;
import chord.sim.overlay.LookupStats;
import chord.sim.world.Host;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RoutingTablesTest {
  @Test
  void bidirectionalTakesAFifthFewerHopsThanChord() {
    assertThat(hops(converged(1000, settings(Routing.BIDIRECTIONAL))))
        .isLessThan(0.8 * hops(converged(1000, settings(Routing.CHORD))));
  }

  @Test
  void flexibleIsNoWorseThanChordWithAsManyEntries() {
    RoutingRing chord = converged(1000, settings(Routing.CHORD));
    int size = (int) chord.meanEntries();
    RoutingRing flexible = converged(1000, settings(Routing.FLEXIBLE).tableSize(size));

    assertThat(flexible.meanEntries()).isEqualTo(size);
    assertThat(hops(flexible)).isLessThanOrEqualTo(hops(chord));
  }

  @ParameterizedTest
  @CsvSource({"200,1", "30,8"})
  void flexibleTableAsLargeAsTheRingTakesOneHop(int nodes, int positions) {
    Settings.Builder settings = settings(Routing.FLEXIBLE).positions(positions).tableSize(nodes);
    assertThat(hops(converged(nodes, settings))).isLessThanOrEqualTo(1.05);
  }

  @ParameterizedTest
  @CsvSource({"BIDIRECTIONAL,1,1", "BIDIRECTIONAL,4,1", "CHORD,1,4", "BIDIRECTIONAL,3,4"})
  void joinsLeadToTheEntriesThatAConvergedStartComputes(Routing kind, int positions, int near) {
    Settings settings = settings(kind).positions(positions).fingerCandidates(near).build();
    RoutingRing ring = RoutingRing.inSpace(1, settings);
    ring.growTo(40, () -> {});

    for (RoutingNode node : ring.members()) {
      List<Position> learnt = node.ring().entries();
      node.ring().assume(new Oracle(ring.truth(), ring.world().network(), node.peer().address()));
      assertThat(learnt).containsExactlyInAnyOrderElementsOf(node.ring().entries());
    }
  }

  @Test
  void nearFingersGoByMeasuredTime() {
    RoutingRing ring = RoutingRing.inSpace(1, settings(Routing.CHORD).fingerCandidates(8).build());
    ring.growTo(300, () -> {});

    LookupStats stats = survey(ring, LookupResult.Mode.RECURSIVE);

    // Chosen blindly, each hop, the step to the owner and its answer would take 50 ms apiece.
    assertThat(stats.medianMs()).isLessThan(0.85 * 50 * (stats.meanHops() + 2));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void lookupsInAMixedRingAreRightWithAThirdOfTheEntriesDead(int seed) {
    RoutingRing ring = mixed(seed, 90);
    ring.freezeAndFail(30);

    for (LookupResult.Mode mode : LookupResult.Mode.values()) {
      LookupStats stats = survey(ring, mode);
      assertThat(stats.wrong() + stats.failed()).isZero();
      assertThat(stats.meanTimeouts()).isPositive();
      assertThat(stats.p99Hops()).isLessThan(15);
    }
  }

  @Test
  void deadNodesDropOutOfEveryKindOfTableThatIsInUse() {
    RoutingRing ring = mixed(1, 40);
    for (int dead = 0; dead < 8; dead++) {
      ring.crash(ring.randomMember(), Host.Crash.MACHINE);
    }
    double atFirst = survey(ring, LookupResult.Mode.ITERATIVE).meanTimeouts();
    ring.warmUp(200, () -> {});

    assertThat(survey(ring, LookupResult.Mode.ITERATIVE).meanTimeouts()).isLessThan(atFirst / 50);
  }

  /** Every kind of table, with various weights, and some relays. */
  private static RoutingRing mixed(int seed, int nodes) {
    Random random = new Random(seed);
    List<Routing> kinds = List.of(Routing.values());
    RoutingRing ring = RoutingRing.inSpace(seed, settings(Routing.CHORD).build());
    for (int node = 0; node < nodes; node++) {
      int size = node + 1;
      ring.joinEvenly(
          Location.UNNAMED,
          settings(kinds.get(random.nextInt(kinds.size())))
              .successors(12)
              .positions(node % 10 == 9 ? 0 : 1 + random.nextInt(seed))
              .tableSize(random.nextInt(1, 60))
              .fingerCandidates(random.nextBoolean() ? 1 : 3)
              .build());
      assertThat(ring.world().runUntil(() -> ring.members().size() == size, ofMinutes(1))).isTrue();
    }
    ring.world().runFor(Duration.ofSeconds(70));
    return ring;
  }

  private static Settings.Builder settings(Routing routing) {
    return RoutingRing.paperSettings(1, 4).routing(routing);
  }

  private static RoutingRing converged(int nodes, Settings.Builder builder) {
    Settings settings = builder.build();
    RoutingRing ring = RoutingRing.asInThePaper(1, settings);
    ring.assumeConverged(nodes, () -> {});
    ring.warmUp(RoutingRing.usualWarmUp(settings, nodes), () -> {});
    return ring;
  }

  private static double hops(RoutingRing ring) {
    LookupStats stats = survey(ring, LookupResult.Mode.ITERATIVE);
    assertThat(stats.wrong() + stats.failed()).isZero();
    return stats.meanHops();
  }

  private static LookupStats survey(RoutingRing ring, LookupResult.Mode mode) {
    return ring.sample(mode, 3000, LookupSample.BRISK);
  }
}
