package chord.sim.cluster;

import static chord.sim.cluster.TestRing.delete;
import static chord.sim.cluster.TestRing.put;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.node.Health;
import chord.core.node.NodeMessage.ScanSetAside;
import chord.core.node.Recovery;
import chord.core.port.Event;
import chord.core.replication.CommandOutcome;
import chord.core.replication.replica.StoreFormat;
import chord.core.rollback.UnfitStore;
import chord.sim.world.Disk;
import chord.sim.world.Host.Crash;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Data directories that are restored from a snapshot, cloned or damaged. */
class RollbackTest {
  private static final int KEYS = 30;

  private final TestRing ring = TestRing.of(1, 3);
  private final Machine witness = ring.machine(0);
  private final Machine lagging = ring.machine(1);
  private final Machine restored = ring.machine(2);
  private final List<UnfitStore> verdicts = new ArrayList<>();

  @BeforeEach
  void fill() {
    ring.cluster.onVerdict((machine, verdict) -> verdicts.add(verdict));
    ring.fill(KEYS);
  }

  @Test
  void restoredNodeNeverVotesAndRejoinsUnderANewId() {
    NodeId before = restored.id();
    loseWritesOnTwoNodes();

    ring.restart(lagging);
    ring.restart(restored);

    assertThat(verdicts).singleElement().isInstanceOf(UnfitStore.RolledBack.class);
    assertThat(restored.id()).isNotEqualTo(before);
    assertLatestWrites();
    assertThat(restored.storesSetAside()).as("kept while its copies are made again").isOne();
    ring.heal();
    ring.await(() -> restored.storesSetAside() == 0);
    assertLatestWrites();
  }

  @Test
  void witnessThatStartsAMomentLaterIsWaitedFor() {
    loseWritesOnTwoNodes();
    witness.crash(Crash.PROCESS);
    NodeId before = restored.id();

    lagging.start(ring.settings, List.of());
    restored.start(ring.settings, List.of());
    ring.world.runFor(Duration.ofMillis(1500));
    assertThat(restored.node()).isNull();
    ring.restart(witness);
    ring.heal();

    assertThat(restored.id()).isNotEqualTo(before);
    assertLatestWrites();
  }

  @Test
  void restoredNodeIsFoundOutWhenItsWitnessReturns() {
    loseWritesOnTwoNodes();
    witness.crash(Crash.MACHINE);
    ring.restart(lagging);
    ring.restart(restored);
    assertThat(verdicts).isEmpty();

    ring.restart(witness);
    ring.heal();

    assertThat(verdicts).singleElement().isInstanceOf(UnfitStore.RolledBack.class);
    assertLatestWrites();
  }

  @Test
  void ringRestoredFromSnapshotsOfOneMomentKeepsItsIds() {
    ring.cluster.machines().forEach(machine -> machine.crash(Crash.MACHINE));
    List<Disk> snapshots = ring.cluster.machines().stream().map(m -> m.disk().snapshot()).toList();
    ring.cluster.machines().forEach(ring::restart);
    ring.run(put("key0", "later"));

    for (int i = 0; i < snapshots.size(); i++) {
      ring.machine(i).crash(Crash.MACHINE);
      ring.machine(i).restore(snapshots.get(i));
    }
    ring.cluster.machines().forEach(ring::restart);
    ring.heal();

    assertThat(verdicts).isEmpty();
    ring.assertFilled(KEYS);
  }

  @Test
  void ringRestoredFromSnapshotsOfDifferentMomentsIsRecoveredFromAllOfThem() {
    ring.grow(3);
    ring.heal();
    List<Disk> snapshots = new ArrayList<>();
    for (Machine machine : ring.cluster.machines()) {
      snapshots.add(machine.disk().snapshot());
      ring.fill(KEYS);
      ring.world.runFor(Duration.ofSeconds(2));
    }
    for (int i = 0; i < snapshots.size(); i++) {
      ring.machine(i).crash(Crash.MACHINE);
      ring.machine(i).restore(snapshots.get(i));
    }
    ring.cluster.machines().forEach(machine -> machine.start(ring.settings, List.of()));
    ring.world.runFor(Duration.ofMinutes(2));
    assertThat(ring.survey().service()).isEqualTo(Health.Service.MAJORITY_LOST);
    assertThat(ring.cluster.count(Event.STORE_DISCARDED)).isZero();

    recoverFromSilentNodes(ring);

    ring.assertFilled(KEYS);
    ring.await(() -> ring.cluster.count(Event.STORE_KEPT) == verdicts.size());
    assertThat(ring.survey().warnings()).hasSameSizeAs(verdicts);
  }

  @Test
  void onlyCopyIsRecoveredFromItsDamagedStore() {
    TestRing lone = TestRing.of(1, 1);
    lone.fill(KEYS);
    lone.machine(0).crash(Crash.PROCESS);
    lone.machine(0).setStoreAside();
    lone.restart(lone.machine(0));
    lone.world.runFor(Duration.ofMinutes(1));
    assertThat(lone.get("key0")).isInstanceOf(CommandOutcome.Unavailable.class);
    assertThat(lone.cluster.count(Event.STORE_MISSED)).isOne();

    recoverFromSilentNodes(lone);

    lone.assertFilled(KEYS);
  }

  @Test
  void recoveryOfAnOnlyCopyThatWasInterruptedCanBeRunAgain() {
    TestRing lone = TestRing.of(1, 1);
    Machine only = lone.machine(0);
    lone.fill(KEYS);
    only.crash(Crash.PROCESS);
    only.setStoreAside();
    lone.restart(only);
    List<Peer> lost = lone.survey().silent();
    lone.world
        .network()
        .setRewriter((from, to, sent) -> sent.message() instanceof ScanSetAside ? null : sent);
    assertThat(recover(lone, lost)).isInstanceOf(Recovery.Interrupted.class);
    lone.world.network().setRewriter((from, to, sent) -> sent);

    assertThat(lone.survey().silent()).isEqualTo(lost);
    assertThat(recover(lone, lost)).isInstanceOf(Recovery.Done.class);

    lone.assertFilled(KEYS);
  }

  @Test
  void recoveryTakesTheIdOfANodeThatAllHaveForgotten() {
    List<Peer> lost = new ArrayList<>(List.of(lagging.node().self(), restored.node().self()));
    Peer forgotten = new Peer(new NodeId(7), "relay", 1);
    lagging.crash(Crash.PROCESS);
    restored.crash(Crash.PROCESS);
    assertThat(recover(ring, List.of(forgotten))).isInstanceOf(Recovery.Refused.class);

    lost.add(forgotten);

    assertThat(recover(ring, lost)).isInstanceOf(Recovery.Done.class);
  }

  /**
   * Names the nodes that `chord ring` lists as down, and then any others that it is asked about.
   */
  private static void recoverFromSilentNodes(TestRing ring) {
    List<Peer> lost = new ArrayList<>(ring.survey().silent());
    Recovery.Result result = recover(ring, lost);
    if (result instanceof Recovery.Interrupted asked) {
      lost.addAll(asked.silent());
      result = recover(ring, lost);
    }
    assertThat(result).isInstanceOf(Recovery.Done.class);
    ring.heal();
  }

  private static Recovery.Result recover(TestRing ring, List<Peer> lost) {
    List<String> names = lost.stream().map(peer -> peer.id().toString()).toList();
    List<Recovery.Result> result = new ArrayList<>();
    ring.machine(0).call(node -> node.recover(names, true, result::add));
    ring.await(() -> !result.isEmpty());
    return result.get(0);
  }

  @Test
  void storeThatCannotTellWhoseItWasStillGivesItsRecords() {
    TestRing single = ringWithSingleCopies();
    Machine damaged = single.machine(1);
    damaged.disk().lose(new byte[] {StoreFormat.IDENTITY});
    damaged.setStoreAside();
    single.restart(damaged);
    single.world.runFor(Duration.ofMinutes(1));

    recoverFromSilentNodes(single);

    single.assertFilled(KEYS);
  }

  @Test
  void storeThatARecoveryWentWithoutIsKept() {
    TestRing single = ringWithSingleCopies();
    Machine damaged = single.machine(1);
    damaged.setStoreAside();
    single.cluster.remove(damaged);
    single.world.runFor(Duration.ofMinutes(1));
    recoverFromSilentNodes(single);

    single.restart(damaged);
    single.world.runFor(Duration.ofMinutes(2));

    assertThat(single.cluster.count(Event.STORE_KEPT)).isOne();
    assertThat(damaged.storesSetAside()).isOne();
  }

  @Test
  void snapshotOfAFormerMemberBringsNoDeletedKeyBackBesideASurvivor() {
    Disk snapshot = restored.disk().snapshot();
    ring.grow(3);
    ring.heal();
    String moved =
        IntStream.range(0, KEYS)
            .mapToObj(i -> "key" + i)
            .filter(
                key -> !ring.holders(key).contains(restored) && ring.holders(key).contains(witness))
            .findFirst()
            .orElseThrow();
    List<Machine> lost = ring.holders(moved).stream().filter(m -> m != witness).toList();
    ring.run(delete(moved));
    ring.heal();
    restored.crash(Crash.PROCESS);
    restored.restore(snapshot);
    restored.setStoreAside();
    lost.forEach(machine -> machine.crash(Crash.PROCESS));
    lost.forEach(ring.cluster::remove);
    ring.restart(restored);
    ring.world.runFor(Duration.ofMinutes(1));

    recoverFromSilentNodes(ring);

    assertThat(ring.get(moved)).isEqualTo(new CommandOutcome.NotFound());
  }

  /** Two nodes, of which the second is down. */
  private static TestRing ringWithSingleCopies() {
    TestRing single = new TestRing(1, 1, Settings.builder().positions(4));
    single.grow(2);
    single.heal();
    single.fill(KEYS);
    single.machine(1).crash(Crash.PROCESS);
    return single;
  }

  @Test
  void cloneOfAnIdleNodeIsRefused() {
    ring.world.runFor(Duration.ofMinutes(1));

    Machine clone = start(restored.copy());

    assertThat(verdicts).containsExactly(new UnfitStore.Cloned(restored.address()));
    assertThat(clone.host()).isNull();
    assertUndisturbed();
  }

  @Test
  void cloneThatCannotReachItsOriginalIsRefusedByAWitness() {
    Machine clone = restored.copy();
    ring.world
        .network()
        .partition((from, to) -> from.equals(clone.address()) && to.equals(restored.address()));

    start(clone);

    assertThat(verdicts).containsExactly(new UnfitStore.Cloned(restored.address()));
    assertUndisturbed();
  }

  @Test
  void copyOfTheWholeRingLeavesTheOriginalAlone() {
    List<Machine> clones = ring.cluster.machines().stream().map(Machine::copy).toList();
    List<String> seeds = clones.stream().map(Machine::address).toList();
    ring.fill(KEYS);

    clones.forEach(clone -> clone.start(ring.settings, seeds));
    ring.world.runFor(Duration.ofSeconds(30));

    assertThat(verdicts).hasSize(3).allMatch(UnfitStore.Cloned.class::isInstance);
    assertUndisturbed();
  }

  @Test
  void copyOfTheWholeRingThatRanOutOfReachCannotAccuseTheOriginal() {
    List<Machine> clones = ring.cluster.machines().stream().map(Machine::copy).toList();
    List<String> seeds = clones.stream().map(Machine::address).toList();
    ring.world.network().partition((from, to) -> seeds.contains(from) != seeds.contains(to));
    List<String> allSeeds = new ArrayList<>(seeds);
    allSeeds.addAll(ring.cluster.addresses());
    clones.forEach(clone -> clone.start(ring.settings, allSeeds));
    ring.world.runFor(Duration.ofSeconds(30));
    assertThat(ring.run(clones.get(0), put("key0", "staging")))
        .isInstanceOf(CommandOutcome.Written.class);
    List<NodeId> ids = ring.cluster.machines().stream().map(Machine::id).toList();

    // With one clone gone, the others would challenge its original with the clone's mark.
    clones.get(2).crash(Crash.PROCESS);
    ring.world.runFor(Duration.ofSeconds(2));
    ring.world.network().heal();
    ring.world.runFor(Duration.ofMinutes(1));

    assertThat(ring.cluster.serving().stream().map(Machine::id)).isEqualTo(ids);
    ring.assertFilled(KEYS);
    assertThat(ring.survey().problems()).isEmpty();
  }

  @Test
  void oldCopyOfADirectoryThatWasMovedRejoinsAsANewNode() {
    restored.crash(Crash.PROCESS);
    Machine moved = start(restored.copy());
    assertThat(verdicts).isEmpty();
    ring.run(moved, put("key0", "new"));
    moved.crash(Crash.PROCESS);

    ring.restart(restored);
    ring.heal();

    assertThat(restored.id()).isNotEqualTo(moved.id());
    assertThat(ring.get("key0")).isEqualTo("new");
  }

  @Test
  void founderWithAnUnreadableStoreWaitsToBeCalledAndFoundsNothing() {
    witness.crash(Crash.PROCESS);
    witness.disk().damage(1);
    witness.setStoreAside();

    ring.restart(witness);
    ring.heal();

    assertThat(ring.cluster.count(Event.FOUNDED)).isOne();
    ring.assertFilled(KEYS);
    ring.await(() -> witness.storesSetAside() == 0);
  }

  @Test
  void idleRingStopsWriting() {
    ring.world.runFor(Duration.ofMinutes(1));
    Disk before = witness.disk().snapshot();

    ring.world.runFor(Duration.ofMinutes(1));

    assertThat(witness.disk().contents().values())
        .containsExactlyElementsOf(before.contents().values());
  }

  /** Leaves both down: one has missed a put and a delete, and the other has forgotten them. */
  private void loseWritesOnTwoNodes() {
    lagging.crash(Crash.PROCESS);
    ring.world.runFor(Duration.ofSeconds(3));
    Disk snapshot = restored.disk().snapshot();
    assertThat(ring.run(witness, put("key0", "new"))).isInstanceOf(CommandOutcome.Written.class);
    assertThat(ring.run(witness, delete("key1"))).isInstanceOf(CommandOutcome.Written.class);
    ring.world.runFor(Duration.ofSeconds(1));
    restored.crash(Crash.PROCESS);
    restored.restore(snapshot);
  }

  private void assertLatestWrites() {
    assertThat(ring.get("key0")).isEqualTo("new");
    assertThat(ring.get("key1")).isEqualTo(new CommandOutcome.NotFound());
  }

  private Machine start(Machine machine) {
    machine.start(ring.settings, List.of());
    ring.world.runFor(Duration.ofSeconds(30));
    return machine;
  }

  private void assertUndisturbed() {
    assertThat(ring.cluster.count(Event.PEER_SILENT)).isZero();
    assertThat(ring.cluster.health().problems()).isEmpty();
    ring.fill(KEYS);
  }
}
