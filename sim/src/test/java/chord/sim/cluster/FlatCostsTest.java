package chord.sim.cluster;

import static chord.sim.cluster.TestRing.key;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.flush.FlushPass;
import chord.core.flush.FlushResult;
import chord.core.id.Bytes;
import chord.core.replication.Command.Update;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.Names;
import chord.core.replication.Condition;
import chord.core.replication.Key;
import chord.core.replication.NameSpan;
import chord.core.replication.Ttl;
import chord.core.replication.Value;
import chord.sim.world.Host.Crash;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Counts the reads of the stores that a job takes beside few other keys, and beside many. */
class FlatCostsTest {
  private static final int FEW = 500;
  private static final int MANY = 10 * FEW;
  private static final TestRing SMALL = ringOf(FEW);
  private static final TestRing LARGE = ringOf(MANY);

  @Test
  void listingByPrefix() {
    assertFlat(ring -> assertThat(ring.list(Bytes.utf8("few"), 1000)).hasSize(10));
  }

  @Test
  void scanByPrefix() {
    assertFlat(ring -> assertThat(ring.scan("few")).hasSize(10));
  }

  @Test
  void firstKeysOfAll() {
    NameSpan firstTen = new NameSpan(Bytes.utf8("key"), Bytes.EMPTY, null, 10);
    assertFlat(ring -> assertThat(((Names) ring.run(firstTen)).records()).hasSize(10));
  }

  /** Each of three copies passes the name for each of three leaders, and reads the record once. */
  @Test
  void fullListingTakesAFewReadsForEachKey() {
    long reads = reads(LARGE, ring -> assertThat(ring.list(Bytes.utf8("key"), 1000)).hasSize(MANY));

    assertThat(reads).isLessThan(MANY * (3 * 3 + 3) * 5 / 4);
  }

  @Test
  void flush() {
    assertFlat(
        ring -> {
          Value item = new Value(Bytes.EMPTY, 0, Value.MEMCACHED, Value.FOREVER);
          for (int i = 0; i < 10; i++) {
            ring.run(new Update(key("item" + i), item, Condition.ALWAYS));
          }
          List<FlushResult> result = new ArrayList<>();
          ring.machine(0)
              .call(
                  node ->
                      FlushPass.ofAll(
                              (command, done) -> node.execute(command, TestRing.TIMEOUT, done))
                          .run(result::add));
          ring.await(() -> !result.isEmpty());
          assertThat(ring.list(Bytes.utf8("item"), 10)).isEmpty();
        });
  }

  @Test
  void expiryAlsoUnderAnotherLeader() {
    assertFlat(FlatCostsTest::expireFifty);
    for (TestRing ring : List.of(SMALL, LARGE)) {
      ring.machine(1).crash(Crash.PROCESS);
      ring.world.runFor(ofSeconds(5));
      ring.restart(ring.machine(1));
    }
    assertFlat(FlatCostsTest::expireFifty);
  }

  private static void expireFifty(TestRing ring) {
    for (int i = 0; i < 50; i++) {
      Value value = new Value(Bytes.EMPTY, 0, 0, Ttl.ofMillis(1000));
      ring.run(new Update(key("brief" + i), value, Condition.ALWAYS));
      ring.world.runFor(ofMillis(200));
    }
    ring.world.runFor(ofSeconds(25));
    assertThat(ring.machine(0).records())
        .noneMatch(r -> r.key().name().startsWith(Bytes.utf8("b")));
  }

  private static void assertFlat(Consumer<TestRing> job) {
    assertThat(reads(LARGE, job)).isLessThan(reads(SMALL, job) * 3 / 2);
  }

  private static long reads(TestRing ring, Consumer<TestRing> job) {
    ring.world.runFor(ofSeconds(25));
    long before = reads(ring);
    job.accept(ring);
    return reads(ring) - before;
  }

  private static long reads(TestRing ring) {
    return ring.cluster.machines().stream().mapToLong(machine -> machine.disk().reads()).sum();
  }

  /** Every other key has a deadline that is far off. */
  private static TestRing ringOf(int keys) {
    TestRing ring = new TestRing(1, 3, Settings.builder().positions(16).pageRecords(16));
    ring.grow(3);
    ring.heal();
    List<CommandOutcome> outcomes = new ArrayList<>();
    for (int i = 0; i < keys + 10; i++) {
      long expiresAt = i % 2 == 0 ? Value.FOREVER : Ttl.ofMillis(Duration.ofDays(1).toMillis());
      Key key = key(i < keys ? "key" + i : "few" + (i - keys));
      Update put = new Update(key, new Value(Bytes.EMPTY, 0, 0, expiresAt), Condition.ALWAYS);
      ring.machine(0).call(node -> node.execute(put, TestRing.TIMEOUT, outcomes::add));
    }
    ring.await(() -> outcomes.size() == keys + 10);
    assertThat(outcomes).allMatch(CommandOutcome.Written.class::isInstance);
    return ring;
  }
}
