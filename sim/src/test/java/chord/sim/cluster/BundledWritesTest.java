package chord.sim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.Written;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Stamp;
import chord.core.replication.Term;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class BundledWritesTest {
  private static final int KEYS = 40;
  private final TestRing ring = TestRing.of(1, 3);
  private final List<Integer> bundleSizes = new ArrayList<>();

  @Test
  void writesOfOneMomentShareMessagesAndAllLand() {
    watch(write -> write);

    putAllAtOnce();

    assertThat(bundleSizes.size()).isLessThan(3 * KEYS);
    assertThat(bundleSizes.stream().mapToInt(size -> size).sum()).isEqualTo(3 * KEYS);
  }

  @Test
  void entryThatIsRefusedFailsNoneOfThoseThatTravelledWithIt() {
    watch(write -> write.entries().size() > 1 ? refused(write) : write);

    putAllAtOnce();

    assertThat(bundleSizes).anyMatch(size -> size > 1);
    assertThat(ring.holders("key0")).hasSize(3);
  }

  @Test
  void refusalOfASharedRoundDoesNotLeaveItsWritesWaitingForASlowMember() {
    Machine leader = ring.machine(0);
    String slow = ring.machine(1).address();
    ring.world
        .network()
        .setRewriter(
            (from, to, sent) -> {
              if (!(sent.message() instanceof Write write) || from.equals(to)) {
                return sent;
              }
              return to.equals(slow)
                  ? null
                  : write.entries().size() > 1 ? sent.carrying(refused(write)) : sent;
            });
    List<CommandOutcome> outcomes = new ArrayList<>();

    leader.call(
        node ->
            TestRing.allOwnedBy(leader)
                .limit(4)
                .forEach(
                    name ->
                        node.execute(TestRing.put(name, "v"), TestRing.TIMEOUT, outcomes::add)));
    ring.world.runFor(ring.settings.probeTimeout().dividedBy(10));

    assertThat(outcomes).hasSize(4).allMatch(Written.class::isInstance);
  }

  @Test
  void writeThatLandedOnOneMemberWithOthersStaysInDoubtThoughAllRefuseItAlone() {
    Machine leader = ring.machine(0);
    List<Write> landed = new ArrayList<>();
    Set<Stamp> sentVersions = new HashSet<>();
    ring.world
        .network()
        .setRewriter(
            (from, to, sent) -> {
              if (!(sent.message() instanceof Write write)) {
                return sent;
              }
              write.entries().forEach(entry -> sentVersions.add(entry.record().version()));
              if (from.equals(to) && landed.isEmpty()) {
                landed.add(write);
                return sent;
              }
              return sent.carrying(refused(write));
            });
    List<String> names = TestRing.allOwnedBy(leader).limit(4).toList();
    List<CommandOutcome> outcomes = new ArrayList<>();

    leader.call(
        node ->
            names.forEach(
                name -> node.execute(TestRing.put(name, "v"), TestRing.TIMEOUT, outcomes::add)));
    ring.await(() -> outcomes.size() == names.size());

    assertThat(landed.get(0).entries()).as("the shared round").hasSameSizeAs(names);
    assertThat(outcomes).allMatch(CommandOutcome.Unknown.class::isInstance);
    assertThat(sentVersions).as("no put is run again").hasSameSizeAs(names);
  }

  /** The write with one more entry, whose term no replica serves. */
  private static Write refused(Write write) {
    List<Write.Entry> entries = new ArrayList<>(write.entries());
    entries.add(new Write.Entry(Term.FIRST, entries.get(0).record()));
    return new Write(entries);
  }

  private void watch(UnaryOperator<Write> change) {
    ring.world
        .network()
        .setRewriter(
            (from, to, sent) -> {
              if (!(sent.message() instanceof Write write)) {
                return sent;
              }
              bundleSizes.add(write.entries().size());
              return sent.carrying(change.apply(write));
            });
  }

  private void putAllAtOnce() {
    List<CommandOutcome> outcomes = new ArrayList<>();
    ring.machine(0)
        .call(
            node -> {
              for (int i = 0; i < KEYS; i++) {
                node.execute(TestRing.put("key" + i, "value" + i), TestRing.TIMEOUT, outcomes::add);
              }
            });
    ring.await(() -> outcomes.size() == KEYS);
    assertThat(outcomes).allMatch(Written.class::isInstance);
    ring.assertFilled(KEYS);
  }
}
