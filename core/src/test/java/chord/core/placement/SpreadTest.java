package chord.core.placement;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Peer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpreadTest {
  private static final int CASES = 1000;

  /** See {@link Nodes#of} for the words. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "takes the owner and the next two, 3, -1 -2 -3 -4, -1 -2 -3",
    "skips further positions of the same nodes, 3, -1 -1 -2 -1 -2 -4 -3, -1 -2 -4",
    "takes all nodes of a small ring, 3, a1 a2 a1, a1 a2",
    "takes one node of each zone, 3, a1 a2 b3 b4 a5 c6 c7, a1 b3 c6",
    "takes one node of each machine, 3, -1x -1y -2x -2y -3x, -1x -2x -3x",
    "takes the first nodes of a single machine, 3, -1w -1x -1y -1z, -1w -1x -1y",
    "uses both of two machines, 3, -1x -1y -1z -2x, -1x -1y -2x",
    "uses three machines in two zones, 3, a1x a1y b2x b2y a3x, a1x b2x a3x",
    "puts zones before machines, 3, a1x a2x a3x b1y, a1x a2x b1y",
    "lets a zone have two of five, 5, a1 a2 a3 b4 b5 b6 c7 d8, a1 a2 b4 b5 c7",
    "evens five out over two zones, 5, a1 a2 a3 a4 b5 b6, a1 a2 a3 b5 b6",
    "spares a machine where it cannot spare a zone, 4, a1x a1y b2x b3x b4x, a1x b2x b3x b4x",
    "separates two copies, 2, a1 a2 b3, a1 b3",
    "does not seek out the first node that has a zone, 3, -1 -2 -3 a4, -1 -2 -3",
  })
  void wantedNodes(String what, int replicas, String positions, String wanted) {
    assertThat(Spread.wanted(Nodes.of(positions).iterator(), replicas)).isEqualTo(Nodes.of(wanted));
  }

  @ParameterizedTest
  @CsvSource({
    "-1 -2 -3, true",
    "-1x -1y -1z, true",
    "a1 a2 a3, true",
    "a1 b2 -3, true",
    "-1x -1y -2x, false",
    "a1 a2 b3, false",
    "a1x a1y a2x, false"
  })
  void copiesFollowRingOrderUnlessSomeNodesCrowdEachOtherMore(String nodes, boolean follows) {
    assertThat(Spread.followsRingOrder(Nodes.of(nodes))).isEqualTo(follows);
  }

  @Test
  void readsNoFurtherThanItMust() {
    Iterator<Peer> ring = Nodes.of("a1 a2 b3 c4 c5").iterator();
    Spread.wanted(ring, 3);
    assertThat(ring.next().address()).isEqualTo("c5");
  }

  @Test
  void takesTheFirstOfAllLeastCrowdedGroups() {
    for (int seed = 0; seed < CASES; seed++) {
      Random random = new Random(seed);
      List<Peer> nodes = Nodes.random(random);
      int replicas = 1 + random.nextInt(7);
      Comparator<List<Peer>> order =
          Comparator.<List<Peer>>comparingInt(group -> Spread.crowding(group, replicas))
              .thenComparingInt(group -> group.stream().mapToInt(nodes::indexOf).sum());
      assertThat(Spread.wanted(nodes.iterator(), replicas))
          .as("seed %d", seed)
          .isEqualTo(groups(nodes, replicas).min(order).orElseThrow())
          .startsWith(nodes.get(0));
    }
  }

  @Test
  void keepsAMajorityThroughTheLossOfAZoneAndOfAMachineIfAnyGroupDoes() {
    Function<Peer, String> zone = node -> node.zone().isEmpty() ? node.machine() : node.zone();
    int possible = 0;
    for (int seed = 0; seed < CASES; seed++) {
      Random random = new Random(seed);
      List<Peer> nodes = Nodes.random(random);
      int replicas = Math.min(nodes.size(), 3 + random.nextInt(5));
      List<Peer> wanted = Spread.wanted(nodes.iterator(), replicas);
      if (groups(nodes, replicas).anyMatch(group -> survives(group, zone))) {
        possible++;
        assertThat(survives(wanted, zone)).as("seed %d", seed).isTrue();
      }
      int crowded = fullest(wanted, zone);
      int onOneMachine = Math.max(fullest(wanted, Peer::machine), (replicas - 1) / 2);
      assertThat(
              groups(nodes, replicas)
                  .filter(group -> fullest(group, Peer::machine) <= onOneMachine)
                  .mapToInt(group -> fullest(group, zone))
                  .min()
                  .orElseThrow())
          .as("seed %d", seed)
          .matches(best -> crowded <= Math.max(best, (replicas - 1) / 2));
      if (groups(nodes, replicas).anyMatch(group -> survives(group, Peer::machine))) {
        assertThat(survives(wanted, Peer::machine)).as("seed %d", seed).isTrue();
      }
    }
    assertThat(possible).isGreaterThan(CASES / 10);
  }

  /** This is what lets a successor list leave out the nodes between those that it wants. */
  @Test
  void nodesWantedAtTheSuccessorAreAllThatAPositionNeedsToKnow() {
    for (int seed = 0; seed < CASES; seed++) {
      Random random = new Random(seed);
      List<Peer> nodes = Nodes.random(random);
      int replicas = 1 + random.nextInt(7);
      List<Peer> ring = new ArrayList<>();
      random.ints(20, 0, nodes.size()).forEach(i -> ring.add(nodes.get(i)));
      for (List<Peer> wanted : Spread.wantedAround(List.copyOf(ring), replicas)) {
        assertThat(wanted).as("seed %d", seed).isEqualTo(Spread.wanted(ring.iterator(), replicas));
        Collections.rotate(ring, -1);
      }
    }
  }

  @Test
  void sparesAreAllThatIsNeededOnceAnyOneNodeHasLeft() {
    for (int seed = 0; seed < CASES; seed++) {
      Random random = new Random(seed);
      List<Peer> nodes = Nodes.random(random);
      int replicas = 1 + random.nextInt(4);
      List<Peer> kept = Spread.wantedWithSpares(nodes, replicas);
      Peer leaver = nodes.get(random.nextInt(nodes.size()));
      Iterator<Peer> rest = nodes.stream().filter(node -> !node.is(leaver)).iterator();
      assertThat(kept)
          .as("seed %d", seed)
          .containsAll(Spread.wanted(rest, replicas))
          .hasSizeLessThanOrEqualTo(2 * replicas);
    }
  }

  private static boolean survives(List<Peer> group, Function<Peer, String> place) {
    return 2 * fullest(group, place) < group.size();
  }

  private static int fullest(List<Peer> group, Function<Peer, String> place) {
    return Collections.max(group.stream().collect(groupingBy(place, counting())).values())
        .intValue();
  }

  /** Every way to pick that many of the nodes, or all of them if they are fewer. */
  private static Stream<List<Peer>> groups(List<Peer> nodes, int size) {
    return IntStream.range(0, 1 << nodes.size())
        .filter(bits -> Integer.bitCount(bits) == Math.min(size, nodes.size()))
        .mapToObj(
            bits ->
                IntStream.range(0, nodes.size())
                    .filter(i -> (bits >> i & 1) == 1)
                    .mapToObj(nodes::get)
                    .toList());
  }
}
