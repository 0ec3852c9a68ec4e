package chord.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExpiringTablesTest extends TableFixture {
  private static final String LIVE = json("{'id':'live','expires':32503680000.5}");

  @BeforeEach
  void createTable() {
    table("create", "--partition-key", "id", "--ttl-attribute", "expires").out();
  }

  @Test
  void describeNamesTheAttribute() {
    assertThat(table("describe").out()).contains("items expire by", "expires");
    assertThat(table("describe", "--json").out()).contains(json("'ttl_attribute':'expires'"));
  }

  @Test
  void attributeThatCouldNeverHoldATimeIsRefused() {
    chord("table", "create", "bad", "--partition-key", "id", "--ttl-attribute", "id")
        .failsWith(2, "type number");
    chord("table", "create", "bad", "--partition-key", "id", "--ttl-attribute", "")
        .failsWith(2, "name of an attribute");
    chord("table", "create", "bad", "--partition-key", "id", "--ttl-attribute", "x".repeat(256))
        .failsWith(2, "1 to 255 bytes");
  }

  @Test
  void backupKeepsTheAttributeAndLeavesExpiredItemsOut() {
    BigDecimal soon = BigDecimal.valueOf(System.currentTimeMillis() + 300, 3);
    load(LIVE + json("\n{'id':'brief','expires':" + soon + "}")).bytes();
    await().until(() -> !chord("export").out().contains("brief"));
    String backup = chord("export").out();
    assertThat(chord("export", "--salvage").out().lines())
        .containsExactlyInAnyOrderElementsOf(backup.lines().toList());

    table("drop").out();
    pipe(backup, "import").out();
    assertThat(items(table("scan"))).containsExactly(LIVE);
    assertThat(table("describe").out()).contains("items expire by");

    table("drop").out();
    create("id");
    pipe(backup, "import").failsWith(2, "exists with no ttl attribute");
  }

  @Test
  void importWarnsOfItemsThatHaveExpiredOrNeverWill() {
    String past = "\n{'id':'past','expires':" + (System.currentTimeMillis() / 1000 - 60) + "}";
    String never = "\n{'id':'zero','expires':0}\n{'id':'text','expires':'2030-01-01'}";
    Run run = load(LIVE + json(past + never));

    assertThat(run.exit()).isZero();
    assertThat(run.err()).contains("1 item had expired already", "2 items will never expire");
    assertThat(items(table("scan"))).hasSize(3).noneMatch(item -> item.contains("past"));
  }

  @Test
  void csvColumnOfTheAttributeHoldsNumbers() {
    load("id,expires\nlive,32503680000.5\n", "--csv", "--strings").out();
    assertThat(items(table("scan"))).isEqualTo(List.of(LIVE));
    load("id,expires\na,2030-01-01\n", "--csv").failsWith(2, "number");
  }
}
