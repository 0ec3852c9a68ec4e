package chord.sim.cluster;

import static chord.sim.cluster.TestRing.key;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.port.Envelope;
import chord.core.port.Event;
import chord.core.replication.Command;
import chord.core.replication.Command.Get;
import chord.core.replication.Command.Update;
import chord.core.replication.CommandOutcome.NotFound;
import chord.core.replication.CommandOutcome.Written;
import chord.core.replication.Condition;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Value;
import chord.core.rpc.RpcMessage;
import chord.sim.world.Host.Crash;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Expired values and tombstones give their room back, also after faults. */
class ExpiryTest {
  private static final int KEYS = 100;

  @Test
  void tombstoneThatOnlyAReadBringsToLightIsPurgedToo() {
    TestRing ring = TestRing.of(1, 3);
    ring.world.runFor(Duration.ofMinutes(1));
    // Each put leaves a tombstone at its leader alone, of which the leader knows nothing.
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) -> {
              if (!(envelope.message() instanceof Write write)) {
                return envelope;
              }
              Write.Entry put = write.entries().get(0);
              KeyRecord tombstone = KeyRecord.of(put.record().key(), put.record().stamp(), null);
              return envelope.carrying(
                  from.equals(to) ? Write.of(put.term(), tombstone) : new RpcMessage.Ping());
            });
    ring.run(TestRing.put("k", "v"));
    ring.world.network().setRewriter((from, to, envelope) -> envelope);

    ring.run(new Command.Update(TestRing.key("k"), null, new Condition.IfPresent()));
    ring.await(() -> ring.holders("k").size() == 3);
    ring.world.runFor(Duration.ofMinutes(1));

    assertThat(ring.holders("k")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 3600})
  void valuesExpireWhileOneOfThreeIsDownAndStayGoneWhenItReturns(int repairAfter) {
    TestRing ring =
        new TestRing(
            1,
            3,
            Settings.builder().positions(4).pageRecords(4).repairAfter(ofSeconds(repairAfter)));
    ring.grow(3);
    ring.heal();
    ring.fill(KEYS);
    putExpiring(ring, "early", ofSeconds(20));
    Machine down = ring.machine(2);
    down.crash(Crash.PROCESS);
    ring.world.runFor(ofSeconds(1));
    putExpiring(ring, "key", ofSeconds(20));

    ring.world.runFor(ofMinutes(1));
    assertOnlyTombstones(ring.machine(0));
    assertOnlyTombstones(ring.machine(1));

    ring.restart(down);
    ring.heal();
    assertThat(down.records()).isEmpty();
    assertThat(ring.get("key0")).isEqualTo(new NotFound());
  }

  @Test
  void deleteThatCannotBePurgedHidesNoLaterDeadline() {
    TestRing ring = TestRing.of(1, 3);
    ring.machine(2).crash(Crash.PROCESS);
    ring.world.runFor(ofSeconds(30));
    putExpiring(ring, "key", ofMinutes(1));
    for (int i = 0; i < KEYS; i++) {
      ring.run(TestRing.delete("other" + i));
    }
    ring.world.runFor(ofMinutes(2));
    assertOnlyTombstones(ring.machine(0));
  }

  /** With four nodes, every move that would replace the silent member fails for lack of room. */
  @ParameterizedTest
  @ValueSource(ints = {3, 4})
  void valuesExpireFromFullStores(int nodes) {
    TestRing ring = TestRing.of(1, nodes);
    putExpiring(ring, "key", ofSeconds(30));
    ring.cluster.machines().forEach(machine -> machine.disk().setFull(true));
    ring.machine(2).crash(Crash.PROCESS);
    ring.world.runFor(ofMinutes(1));
    ring.cluster.serving().forEach(ExpiryTest::assertOnlyTombstones);
  }

  @Test
  void tombstonesThatWaitForAMemberAreNotReadAgain() {
    TestRing ring = TestRing.of(1, 3);
    ring.machine(2).crash(Crash.PROCESS);
    ring.world.runFor(ofSeconds(1));
    putExpiring(ring, "key", ofSeconds(5));
    ring.world.runFor(ofMinutes(1));
    assertThat(ring.cluster.count(Event.EXPIRY)).isEqualTo(KEYS);

    assertThat(ring.countSent(ReplicaMessage.Install.class, ofMinutes(5))).isZero();
  }

  @Test
  void tombstoneThatAGetLeavesBetweenTwoPagesOfAPassIsPurged() {
    TestRing ring = new TestRing(1, 1, Settings.builder().positions(1).pageRecords(4));
    ring.grow(1);
    ring.heal();
    Value value = new Value(Bytes.utf8("v"), 0, 0, ring.world.wallMillis() + 5000);
    List<Key> keys =
        IntStream.range(0, 6)
            .mapToObj(i -> new Key(key("k").point(), Key.PLAIN, Bytes.utf8("k" + i), Bytes.EMPTY))
            .toList();
    keys.forEach(key -> ring.run(new Update(key, value, Condition.ALWAYS)));
    List<Envelope> lost = new ArrayList<>();
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) -> {
              boolean isLaterPage =
                  envelope.message() instanceof ReplicaMessage.SelectDue select
                      && select.from().size() > 0;
              return isLaterPage && lost.isEmpty() && lost.add(envelope) ? null : envelope;
            });
    ring.await(() -> !lost.isEmpty());

    assertThat(ring.run(new Get(keys.get(5)))).isEqualTo(new NotFound());

    ring.world.runFor(ofMinutes(2));
    assertThat(ring.machine(0).records()).isEmpty();
  }

  private static void putExpiring(TestRing ring, String prefix, Duration ttl) {
    for (int i = 0; i < KEYS; i++) {
      Value value = new Value(Bytes.utf8("v"), 0, 0, ring.world.wallMillis() + ttl.toMillis());
      assertThat(ring.run(new Update(key(prefix + i), value, Condition.ALWAYS)))
          .isInstanceOf(Written.class);
    }
  }

  private static void assertOnlyTombstones(Machine machine) {
    assertThat(machine.records()).isNotEmpty().allMatch(KeyRecord::isTombstone);
  }
}
