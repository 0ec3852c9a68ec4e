package chord.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import chord.client.ChordClient;
import chord.client.ClientSettings;
import chord.client.Items;
import chord.client.Outcome;
import chord.client.Transaction;
import chord.proto.HostPort;
import chord.proto.v1.CreateTableRequest;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.KeyType;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Functions that read, decide and write, while the test changes what they have read. */
@Timeout(120)
class AtomicallyTest {
  private static ChordServer server;
  private static ChordClient chord;

  private final AtomicInteger runs = new AtomicInteger();

  @BeforeAll
  static void start() {
    server = ChordServer.start(ServerConfig.of(new HostPort("127.0.0.1", 0), null));
    server.awaitReady();
    chord = connect(Duration.ofSeconds(60));
    KeyAttribute.Builder id = KeyAttribute.newBuilder().setName("id");
    chord
        .tables()
        .create(
            CreateTableRequest.newBuilder()
                .setTable("t")
                .setPartitionKey(id.setType(KeyType.KEY_TYPE_NUMBER))
                .build())
        .orThrow();
  }

  @AfterAll
  static void stop() {
    chord.close();
    server.close();
  }

  @Test
  void keyThatAppearsAfterItWasReadAsAbsentIsAConflict() {
    Outcome<String> seen =
        chord.atomically(
            txn -> {
              String source = txn.get("source").orElse("none");
              inFirstRun(new Transaction().put("source", "late"));
              txn.put("copy", source);
              return source;
            });

    assertThat(seen.orThrow()).isEqualTo("late");
    assertThat(chord.get("copy").orThrow().getValue().toStringUtf8()).isEqualTo("late");
  }

  @Test
  void putOfAnItemTakesOverTheCheckOfItsReadHoweverTheKeyIsSpelt() {
    chord.tables().put("t", Map.of("id", 10, "n", 1)).orThrow();

    chord
        .atomically(
            txn -> {
              var item = txn.getItem("t", Items.key(10.0)).orElseThrow();
              inFirstRun(new Transaction().putItem("t", Map.of("id", 10, "n", 100)));
              item.put("n", ((BigDecimal) item.get("n")).add(BigDecimal.ONE));
              txn.putItem("t", item);
              return item;
            })
        .orThrow();

    assertThat(Items.toJava(chord.tables().get("t", Items.key(10)).orThrow()))
        .containsEntry("n", new BigDecimal(101));
  }

  @Test
  void runSeesItsOwnWritesAndTheLastOneCounts() {
    chord.put("gone", "v").orThrow();

    chord
        .atomically(
            txn -> {
              txn.putItem("t", Map.of("id", 20, "n", "first"));
              txn.put("own", "first");
              txn.delete("gone");
              assertThat(txn.get("own")).hasValue("first");
              assertThat(txn.get("gone")).isEmpty();
              assertThat(txn.getItem("t", Items.key(20)).orElseThrow()).containsEntry("n", "first");
              txn.deleteItem("t", Items.key(20));
              assertThat(txn.getItem("t", Items.key(20))).isEmpty();
              txn.put("own", "last");
              return true;
            })
        .orThrow();

    assertThat(chord.get("own").orThrow().getValue().toStringUtf8()).isEqualTo("last");
    assertThat(chord.get("gone")).isInstanceOf(Outcome.NotFound.class);
    assertThat(chord.tables().get("t", Items.key(20))).isInstanceOf(Outcome.NotFound.class);
  }

  @Test
  void functionThatOnlyReadsNeverReturnsATornView() {
    Outcome<String> both =
        chord.atomically(
            txn -> {
              String left = txn.get("left").orElse("0");
              inFirstRun(new Transaction().put("left", "1").put("right", "1"));
              return left + txn.get("right").orElse("0");
            });

    assertThat(both.orThrow()).isEqualTo("11");
  }

  @Test
  void onlyAnExceptionFromAConsistentViewReachesTheCaller() {
    assertThatThrownBy(
            () ->
                chord.atomically(
                    txn -> {
                      String x = txn.get("x").orElse("0");
                      inFirstRun(new Transaction().put("x", "1").put("y", "1"));
                      txn.put("never", "written");
                      throw new IllegalStateException(x + txn.get("y").orElse("0"));
                    }))
        .isInstanceOf(IllegalStateException.class)
        .hasMessage("11");
    assertThat(chord.get("never")).isInstanceOf(Outcome.NotFound.class);
  }

  @Test
  void failureOfAReadIsTheOutcomeButThatOfAnotherCallIsThrown() {
    assertThat(chord.atomically(txn -> txn.getItem("unknown", Items.key(1))))
        .isInstanceOf(Outcome.Invalid.class);
    assertThatThrownBy(() -> chord.atomically(txn -> chord.get("nothing").orThrow()))
        .isInstanceOf(Outcome.FailedException.class);
  }

  @Test
  void endlessConflictsEndAsAMismatch() {
    try (ChordClient hasty = connect(Duration.ofSeconds(2))) {
      Outcome<Boolean> outcome =
          hasty.atomically(
              txn -> {
                txn.put("hot", txn.get("hot").orElse("0"));
                return chord.increment("hot", 1).orThrow().getValue() > 0;
              });

      assertThat(outcome).isInstanceOf(Outcome.Mismatch.class);
    }
  }

  private void inFirstRun(Transaction interference) {
    if (runs.getAndIncrement() == 0) {
      chord.transact(interference).orThrow();
    }
  }

  private static ChordClient connect(Duration timeout) {
    return ChordClient.connect(ClientSettings.of(List.of(server.address())).withTimeout(timeout));
  }
}
