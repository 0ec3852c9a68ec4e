package chord.sim.cluster;

import static chord.sim.cluster.TestRing.key;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.port.Event;
import chord.core.replication.Command.Update;
import chord.core.replication.CommandOutcome.NotFound;
import chord.core.replication.CommandOutcome.Written;
import chord.core.replication.Condition;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage;
import chord.core.replication.Value;
import chord.sim.world.Host.Crash;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Expired values give their room back, unread, while a member is down. */
class ExpiryTest {
  private static final int KEYS = 100;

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
