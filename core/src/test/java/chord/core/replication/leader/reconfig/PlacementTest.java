package chord.core.replication.leader.reconfig;

import static chord.core.replication.GroupTest.peers;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Peer;
import chord.core.placement.Nodes;
import chord.core.placement.Spread;
import chord.core.replication.Group;
import chord.core.replication.leader.reconfig.Placement.Readiness;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlacementTest {
  /** Nodes are letters. The next members are "-" if no move may start. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "grows by one, a, abc, , ab",
    "swaps one at a time, abc, ade, , acd",
    "replaces the dead first, abc, ade, c=GONE, abd",
    "replaces a leaver before a live member, abc, ade, c=LEAVING, abd",
    "waits for a member that is expected back, abc, abd, c=AWAY, -",
    "waits for the ring to take a member back, abc, abd, c=JUST_BACK, -",
    "keeps the dead while nobody can replace them, abc, ab, c=GONE, -",
    "shrinks for a leaver, abc, ab, c=LEAVING, ab",
    "does not shrink while a replacement may answer, abc, abd, c=LEAVING d=AWAY, -",
    "does not shrink to a group without a majority, abc, a, b=GONE c=LEAVING, -",
    "gives no copies to a leaver, ab, abc, c=LEAVING, -",
  })
  void nextMembers(
      String what, String members, String wanted, @Nullable String looks, String next) {
    Map<String, Readiness> look = new HashMap<>();
    if (looks != null) {
      Stream.of(looks.split(" ", -1))
          .forEach(l -> look.put(l.substring(0, 1), Readiness.valueOf(l.substring(2))));
    }
    assertThat(
            Placement.next(
                peers(members),
                peers(wanted),
                3,
                peer -> look.getOrDefault(peer.address(), Readiness.ACTIVE)))
        .isEqualTo(next.equals("-") ? Optional.empty() : Optional.of(peers(next)));
  }

  /** See {@link Nodes#of} for the words. */
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "swaps within a zone, a1 b2 c3, a1 c4 b5, '', a1 c3 b5",
    "replaces the dead from its own zone, a1 b2 c3, a4 b2 c5, c3, a1 b2 c5",
    "replaces the dead from another zone if it must, a1 b2 c3, a1 b2 a4, c3, a1 b2 a4",
    "keeps a live member that a short successor list leaves out, a1 b2 c3, a1 b2 a4, '', ''",
    "grows into another zone first, a1, a1 a2 b3, '', a1 b3",
  })
  void nextMembersAreSpreadOut(
      String what, String members, String wanted, String gone, String next) {
    Function<Peer, Readiness> state =
        peer -> peer.isAmong(Nodes.of(gone)) ? Readiness.GONE : Readiness.ACTIVE;
    assertThat(Placement.next(Nodes.of(members), Nodes.of(wanted), 3, state).orElse(List.of()))
        .isEqualTo(Nodes.of(next));
  }

  @Test
  void anyGroupReachesTheWantedNodesInTheFewestSwapsAndNoneSpreadsItWorse() {
    for (int seed = 0; seed < 2000; seed++) {
      Random random = new Random(seed);
      List<Peer> nodes = new ArrayList<>(Nodes.random(random));
      int replicas = 1 + random.nextInt(nodes.size());
      List<Peer> wanted = Spread.wanted(nodes.iterator(), replicas);
      Collections.shuffle(nodes, random);
      List<Peer> members = nodes.subList(0, replicas);
      for (int left = Group.without(wanted, members).size(); left > 0; left--) {
        List<Peer> next =
            Placement.next(members, wanted, replicas, peer -> Readiness.ACTIVE).orElseThrow();
        assertThat(Spread.crowding(next, replicas))
            .isLessThanOrEqualTo(Spread.crowding(members, replicas));
        members = next;
      }
      assertThat(members).as("seed %d", seed).hasSameElementsAs(wanted);
    }
  }
}
