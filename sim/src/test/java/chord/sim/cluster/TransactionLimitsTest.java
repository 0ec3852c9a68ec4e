package chord.sim.cluster;

import static chord.sim.cluster.Transactions.get;
import static chord.sim.cluster.Transactions.put;
import static chord.sim.cluster.Transactions.together;
import static chord.sim.cluster.Transactions.values;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import org.junit.jupiter.api.Test;

/** On an idle ring, no transaction is overloaded by its own requests, however low the limits. */
class TransactionLimitsTest {
  private final TestRing ring = new TestRing(1, 1, Settings.builder().byteLimit(3000));

  TransactionLimitsTest() {
    ring.grow(1);
    ring.heal();
  }

  @Test
  void moreKeysThanALeaderAdmitsAtOnceAreRead() {
    ring.fill(4);

    assertThat(values(ring.run(together(get("key0"), get("key1"), get("key2"), get("key3")))))
        .containsExactly("value0", "value1", "value2", "value3");
  }

  @Test
  void requestThatComesAgainForLargerResultsFindsRoom() {
    String large = "x".repeat(3000);
    ring.run(TestRing.put("large", large));

    assertThat(values(ring.run(together(get("large"), put("other", "value")))))
        .containsExactly(large, null);
  }
}
