package chord.sim.overlay.prefix;

import static chord.sim.overlay.prefix.Overlays.assertFindsEveryOwner;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.overlay.LookupSample;
import chord.sim.overlay.LookupStats;
import chord.sim.overlay.Overlay;
import chord.sim.overlay.Overlay.Target;
import chord.sim.overlay.OverlayNode;
import chord.sim.overlay.Protocol;
import chord.sim.overlay.ProtocolOverlay;
import chord.sim.overlay.kademlia.Kademlia;
import chord.sim.overlay.pastry.Pastry;
import chord.sim.overlay.tapestry.Tapestry;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongBinaryOperator;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PrefixOverlaysTest {
  private static final Duration PERIOD = Duration.ofMinutes(1);

  enum Kind {
    KADEMLIA,
    KADEMLIA_WITH_ONE_CONTACT_A_BUCKET,
    PASTRY,
    PASTRY_WITH_TWO_LEAVES,
    TAPESTRY,
    TAPESTRY_WITHOUT_BACKUPS;

    Protocol<?> protocol() {
      return switch (this) {
        case KADEMLIA -> new Kademlia(Kademlia.Parameters.DEFAULT);
        case KADEMLIA_WITH_ONE_CONTACT_A_BUCKET ->
            new Kademlia(new Kademlia.Parameters(1, 3, PERIOD));
        case PASTRY -> new Pastry(Pastry.Parameters.DEFAULT);
        case PASTRY_WITH_TWO_LEAVES -> new Pastry(new Pastry.Parameters(3, 2, 0, false, PERIOD));
        case TAPESTRY -> new Tapestry(Tapestry.Parameters.DEFAULT);
        case TAPESTRY_WITHOUT_BACKUPS -> new Tapestry(new Tapestry.Parameters(1, 1, false, PERIOD));
      };
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyOwnerIsFoundFromOneNodeUp(Kind kind) {
    for (int size : List.of(1, 2, 3, 12)) {
      assertFindsEveryOwner(Overlays.joined(kind.protocol(), size));
      assertFindsEveryOwner(Overlays.computed(kind.protocol(), size));
    }
  }

  @ParameterizedTest
  @EnumSource
  void tablesHealAfterAThirdHaveCrashedAndOthersJoinAtOnce(Kind kind) {
    ProtocolOverlay<?> overlay = Overlays.joined(kind.protocol(), 90);
    assertFindsEveryOwner(overlay);

    Overlays.crash(overlay, 30);
    for (int newcomer = 0; newcomer < 10; newcomer++) {
      overlay.join();
    }
    overlay.world().runFor(PERIOD);

    assertThat(overlay.size()).isEqualTo(70);
    assertThat(overlay.settle(Duration.ofMinutes(10))).isTrue();
    assertFindsEveryOwner(overlay);
  }

  @ParameterizedTest
  @EnumSource
  void frozenTablesLearnNothingFromLookups(Kind kind) {
    Overlay overlay = Overlays.computed(kind.protocol(), 60);
    overlay.freezeAndFail(20);
    double entries = overlay.meanEntries();
    for (Mode mode : Mode.values()) {
      assertThat(LookupSample.of(overlay, mode, 100).meanTimeouts()).isPositive();
    }
    assertThat(overlay.meanEntries()).isEqualTo(entries);
  }

  @ParameterizedTest
  @EnumSource(names = {"KADEMLIA", "PASTRY", "TAPESTRY"})
  void sameSeedGivesTheSameRun(Kind kind) {
    assertThat(Overlays.joined(kind.protocol(), 40).world().traceHash())
        .isEqualTo(Overlays.joined(kind.protocol(), 40).world().traceHash());
  }

  @Test
  void trueOwnersAgreeWithASearchOfAllNodes() {
    assertOwnerHasLeast(new Kademlia(Kademlia.Parameters.DEFAULT), (id, key) -> id ^ key);
    assertOwnerHasLeast(new Pastry(Pastry.Parameters.DEFAULT), (id, key) -> Math.abs(id - key));
    assertOwnerHasLeast(
        new Tapestry(Tapestry.Parameters.DEFAULT),
        (id, key) -> {
          long stepsUpByDigit = 0;
          for (int shift = 0; shift < Long.SIZE; shift += 4) {
            stepsUpByDigit |= (((id >>> shift) - (key >>> shift)) & 15) << shift;
          }
          return stepsUpByDigit;
        });
  }

  /** Gummadi et al.: a tree has one way on, while XOR and the hybrid can fall back on others. */
  @Test
  void treeLosesFarMorePathsThanXorOrHybrid() {
    int xor = lostPaths(new Kademlia(new Kademlia.Parameters(1, 1, PERIOD)));
    int hybrid = lostPaths(new Pastry(new Pastry.Parameters(1, 0, 0, false, PERIOD)));
    int tree = lostPaths(new Tapestry(new Tapestry.Parameters(1, 1, false, PERIOD)));
    assertThat(List.of(xor, hybrid)).allMatch(lost -> lost > 0 && 2 * lost < tree);
  }

  private static int lostPaths(Protocol<?> protocol) {
    Overlay overlay = Overlays.computed(protocol, 1000);
    overlay.freezeAndFail(300);
    LookupStats stats =
        new LookupSample(overlay, Target.LIVE_NODE, Mode.RECURSIVE, () -> {})
            .run(500, LookupSample.BRISK);
    return stats.wrong() + stats.failed();
  }

  private static <N extends OverlayNode<N>> void assertOwnerHasLeast(
      Protocol<N> protocol, LongBinaryOperator distance) {
    ProtocolOverlay<N> overlay = Overlays.computed(protocol, 60);
    RandomGenerator keys = new SplittableRandom(1);
    while (overlay.size() > 0) {
      for (int trial = 0; trial < 20; trial++) {
        long key = trial == 0 ? overlay.members().get(0).id : keys.nextLong();
        N least =
            Collections.min(
                overlay.members(),
                (one, other) ->
                    Long.compareUnsigned(
                        distance.applyAsLong(one.id, key), distance.applyAsLong(other.id, key)));
        assertThat(protocol.owner(key)).isEqualTo(least);
      }
      overlay.crash();
    }
  }
}
