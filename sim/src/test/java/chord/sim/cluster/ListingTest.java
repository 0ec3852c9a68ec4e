package chord.sim.cluster;

import static chord.sim.cluster.TestRing.key;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Bytes;
import chord.core.replication.Command.Update;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.Names;
import chord.core.replication.Condition;
import chord.core.replication.Key;
import chord.core.replication.NameSpan;
import chord.core.replication.Value;
import chord.sim.world.Host.Crash;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Listings by name, and the indexes behind them. */
class ListingTest {
  private final TestRing ring = TestRing.of(1, 4);

  @Test
  void pagesHaveEachLiveKeyOnceInTheOrderOfItsBytes() {
    ring.fill(60);
    List<Bytes> odd = List.of(name(-1), name(-1, 0), name(-1, -1), name(-1, -1, -1));
    odd.forEach(name -> ring.run(new Update(Key.plain(name), Value.of(name), Condition.ALWAYS)));
    ring.run(TestRing.delete("key11"));
    putExpiring("key12", ofSeconds(1));
    putExpiring("key13", ofSeconds(5));
    ring.world.runFor(ofSeconds(2));

    for (int limit : List.of(1, 4, 1000)) {
      assertThat(ring.list(Bytes.utf8("key1"), limit))
          .map(Bytes::toString)
          .containsExactly(
              "key1", "key10", "key13", "key14", "key15", "key16", "key17", "key18", "key19");
      assertThat(ring.list(name(-1), limit)).isEqualTo(odd);
    }
    assertThat(ring.list(Bytes.EMPTY, 7)).hasSize(62).isSorted().doesNotHaveDuplicates();
    assertThat(ring.list(name(-1, -1), 2)).isEqualTo(odd.subList(2, 4));
  }

  @Test
  void pageIsFilledFromBeyondManyTombstones() {
    ring.fill(200);
    IntStream.range(100, 200).forEach(i -> ring.run(TestRing.delete("key" + i)));

    Names page = (Names) ring.run(new NameSpan(Bytes.EMPTY, Bytes.utf8("key15"), null, 5));

    assertThat(page.records())
        .map(record -> record.key().name().toString())
        .containsExactly("key16", "key17", "key18", "key19", "key2");
  }

  @Test
  void keyThatIsWrittenAgainAfterItsPurgeIsListed() {
    ring.fill(1);
    ring.run(TestRing.delete("key0"));
    ring.heal();
    ring.fill(1);

    assertThat(ring.list(Bytes.EMPTY, 10)).containsExactly(Bytes.utf8("key0"));
  }

  @Test
  void listingFailsRatherThanSkipARange() {
    ring.fill(20);
    ring.machine(1).crash(Crash.PROCESS);
    assertThat(ring.list(Bytes.EMPTY, 6)).hasSize(20);

    ring.machine(2).crash(Crash.PROCESS);
    assertThat(ring.run(new NameSpan(Bytes.EMPTY, Bytes.EMPTY, null, 6)))
        .isInstanceOf(CommandOutcome.Unavailable.class);
  }

  @Test
  void rangesThatMoveAwayLeaveNoEntriesBehind() {
    IntStream.range(0, 100).forEach(i -> putExpiring("key" + i, Duration.ofDays(1)));
    ring.grow(3);
    ring.world.runFor(ofMinutes(2));

    assertThat(Audit.problems(ring.cluster, 0)).isEmpty();
    for (Machine machine : ring.cluster.machines()) {
      // A name and a deadline by time and by key, and one entry that says that the build is done.
      assertThat(machine.indexEntries()).hasSize(3 * machine.records().size() + 1);
    }
    assertThat(ring.list(Bytes.EMPTY, 30)).hasSize(100);
  }

  @Test
  void keyWhoseDeadlineKeepsChangingHasOneEntryAndExpiresAtTheLast() {
    for (int minutes : List.of(9, 3, 7, 1, 2)) {
      putExpiring("key", ofMinutes(minutes));
      ring.run(TestRing.put("key", "for ever"));
    }
    putExpiring("key", ofMinutes(2));
    ring.world.runFor(ofSeconds(100));
    assertThat(ring.holders("key")).hasSize(3).allMatch(m -> m.indexEntries().size() == 4);

    ring.world.runFor(ofSeconds(40));
    assertThat(ring.holders("key")).isEmpty();
  }

  @Test
  void storesWithoutIndexesServeWhileTheyBuildThemAndGoOnAfterACrash() {
    ring.fill(300);
    putExpiring("key5", ofSeconds(20));
    List<Machine> all = ring.cluster.machines();
    all.forEach(machine -> machine.crash(Crash.PROCESS));
    all.forEach(Machine::loseIndexes);
    // A full store puts its build off.
    all.forEach(machine -> machine.disk().setFull(true));
    all.forEach(machine -> machine.start(ring.settings, List.of()));
    ring.world.runFor(ofMinutes(1));

    assertThat(ring.machine(0).node().vitals().indexing()).isTrue();
    assertThat(ring.holders("key5")).isEmpty();
    assertThat(ring.scan("key29")).hasSize(11);
    assertThat(ring.run(new NameSpan(Bytes.EMPTY, Bytes.EMPTY, null, 1)))
        .isEqualTo(Names.UNINDEXED);

    all.forEach(machine -> machine.disk().setFull(false));
    ring.await(() -> ring.machine(1).indexEntries().size() > 50);
    assertThat(ring.machine(1).node().vitals().indexing()).isTrue();
    ring.machine(1).crash(Crash.MACHINE);
    ring.restart(ring.machine(1));
    ring.run(TestRing.put("key5", "again"));

    assertThat(ring.list(Bytes.EMPTY, 100)).hasSize(300);
    ring.heal();
  }

  private void putExpiring(String name, Duration ttl) {
    Value value = new Value(Bytes.EMPTY, 0, 0, ring.world.wallMillis() + ttl.toMillis());
    assertThat(ring.run(new Update(key(name), value, Condition.ALWAYS)))
        .isInstanceOf(CommandOutcome.Written.class);
  }

  private static Bytes name(int... bytes) {
    ByteBuffer out = ByteBuffer.allocate(bytes.length);
    Arrays.stream(bytes).forEach(each -> out.put((byte) each));
    return Bytes.wrap(out.array());
  }
}
