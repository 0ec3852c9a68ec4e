package chord.sim.overlay.kademlia;

import static chord.sim.overlay.prefix.Overlays.sample;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import chord.sim.overlay.prefix.Overlays;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KademliaTest {
  @Test
  void fullBucketKeepsItsContactsUntilOneFails() {
    List<KademliaNode> nodes = Overlays.computed(kademlia(1), 4).members();
    KBucket bucket = new KBucket(2);
    nodes.forEach(bucket::update);
    bucket.update(nodes.get(0));
    assertThat(bucket.contacts()).containsExactly(nodes.get(1), nodes.get(0));

    bucket.evict(nodes.get(1));

    assertThat(bucket.contacts()).containsExactly(nodes.get(0), nodes.get(3));
  }

  @Test
  void replyNamesTheClosestContacts() {
    List<KademliaNode> nodes = Overlays.computed(kademlia(3), 100).members();
    RoutingTable table = nodes.get(0).table;
    for (KademliaNode target : nodes) {
      assertThat(table.closest(target.id, 8))
          .containsExactlyInAnyOrderElementsOf(
              table.contacts().stream()
                  .sorted(KademliaNode.byDistanceTo(target.id))
                  .limit(8)
                  .toList());
    }
  }

  /** A hop gains the sum over i of 1 - (1 - 2^-i)^k bits. */
  @ParameterizedTest
  @CsvSource({"1, 2.00", "8, 4.42", "20, 5.69"})
  void hopsGrowAsTheFormulaSays(int k, double bitsAHop) {
    double small = sample(Overlays.computed(kademlia(k), 128)).meanHops();
    double large = sample(Overlays.computed(kademlia(k), 2048)).meanHops();
    assertThat(large - small).isCloseTo(4 / bitsAHop, withinPercentage(15));
  }

  @Test
  void joinedBucketsRouteNearlyAsWellAsRandomOnes() {
    double random = sample(Overlays.computed(kademlia(8), 400)).meanHops();
    assertThat(sample(Overlays.joined(kademlia(8), 400)).meanHops())
        .isCloseTo(random, withinPercentage(10));
  }

  private static Kademlia kademlia(int k) {
    return new Kademlia(new Kademlia.Parameters(k, 3, Duration.ofHours(1)));
  }
}
