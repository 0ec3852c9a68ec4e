package chord.cli;

import static org.assertj.core.api.Assertions.assertThat;

import chord.client.ChordClient;
import chord.client.ClientSettings;
import chord.client.Items;
import chord.client.Outcome;
import chord.client.Present;
import chord.client.Transaction;
import chord.proto.Limits;
import chord.proto.v1.TransactResponse;
import chord.server.ChordServer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Transactions on three nodes. The cases share one ring, which is slow to start. */
class TransactionsIT extends RingFixture {
  private static final int ACCOUNTS = 8;

  private ChordClient client;

  @Test
  void transactionsAreAtomicAndHappenOnceThroughAnyNode() throws Exception {
    List<ChordServer> ring = ring(3);
    chord("table", "create", "t", "--partition-key", "id").out();
    var settings = ClientSettings.of(ring.stream().map(ChordServer::address).toList());
    try (ChordClient connected = ChordClient.connect(settings.withTimeout(Duration.ofMinutes(1)))) {
      client = connected;
      repeatThroughEachNodeGetsTheFirstResult(ring);
      benchMeasuresTransactions();
      transfersKeepTheTotalWhileANodeStops(ring.get(0));
      deepestItemTravelsBothWays();
      largestValueTravelsBothWays();
    }
  }

  private void repeatThroughEachNodeGetsTheFirstResult(List<ChordServer> ring) {
    String line = "{\"op\": \"incr\", \"key\": \"once\"}";
    assertThat(ring)
        .map(node -> pipe(line, "txn", "--token", "t", "--peer", node.address().toString()).out())
        .containsOnly(pipe(line, "txn", "--token", "t").out());
    assertThat(chord("get", "once").out()).isEqualTo("1");
  }

  private void benchMeasuresTransactions() throws Exception {
    String bench =
        "bench --json --workload txn --keys 20 --concurrency 4 --warmup 0s --duration 1s";
    JsonNode report = new ObjectMapper().readTree(chord(bench.split(" ")).out());
    assertThat(report.get("ops").asLong()).isPositive();
    assertThat(report.get("errors").asLong()).isZero();
  }

  private void transfersKeepTheTotalWhileANodeStops(ChordServer node) {
    List<CompletableFuture<Integer>> workers =
        IntStream.range(0, ACCOUNTS).mapToObj(from -> transfers(from, 10)).toList();
    CompletableFuture.anyOf(workers.toArray(CompletableFuture[]::new)).join();
    stop(List.of(node));
    int committed = workers.stream().mapToInt(CompletableFuture::join).sum();

    Transaction audit = new Transaction();
    IntStream.range(0, ACCOUNTS).forEach(i -> audit.get("account" + i).get("sent" + i));
    List<Long> numbers =
        client.transact(audit).orThrow().getResultsList().stream()
            .map(result -> result.getExists() ? Long.valueOf(result.getValue().toStringUtf8()) : 0)
            .toList();
    assertThat(IntStream.range(0, ACCOUNTS).mapToLong(i -> numbers.get(2 * i)).sum()).isZero();
    assertThat(IntStream.range(0, ACCOUNTS).mapToLong(i -> numbers.get(2 * i + 1)).sum())
        .isEqualTo(committed);
  }

  /** Gives how many committed. One may be refused as its node stops, but none may be in doubt. */
  private CompletableFuture<Integer> transfers(int from, int left) {
    if (left == 0) {
      return CompletableFuture.completedFuture(0);
    }
    String source = "account" + from;
    String target = "account" + (from + 1) % ACCOUNTS;
    return client
        .async()
        .atomically(
            txn ->
                txn.get(source)
                    .thenAccept(balance -> txn.put(source, plus(balance, -from)))
                    .thenCompose(done -> txn.get(target))
                    .thenAccept(balance -> txn.put(target, plus(balance, from)))
                    .thenCompose(done -> txn.get("sent" + from))
                    .thenAccept(count -> txn.put("sent" + from, plus(count, 1))))
        .thenCompose(
            outcome -> {
              assertThat(outcome).isInstanceOfAny(Outcome.Ok.class, Outcome.Unavailable.class);
              int done = outcome instanceof Outcome.Ok ? 1 : 0;
              return transfers(from, left - 1).thenApply(later -> done + later);
            });
  }

  private void deepestItemTravelsBothWays() {
    Object nested = "core";
    for (int i = 0; i < 32; i++) {
      nested = Map.of("m", nested);
    }
    Map<String, Object> item = Map.of("id", "deep", "m", nested);
    client.transact(new Transaction().putItem("t", item)).orThrow();

    TransactResponse read =
        client.transact(new Transaction().getItem("t", Items.key("deep"))).orThrow();
    assertThat(Items.toJava(read.getResults(0).getItem())).isEqualTo(item);
    assertThat(client.transact(new Transaction().get("k").putItem("t", item).ifAbsent()))
        .isInstanceOfSatisfying(
            Outcome.Mismatch.class,
            mismatch -> {
              assertThat(mismatch.operation()).hasValue(1);
              assertThat(mismatch.present())
                  .isEqualTo(new Present.Item(read.getResults(0).getItem()));
            });
  }

  private void largestValueTravelsBothWays() {
    ByteString key = ByteString.copyFromUtf8("large");
    ByteString value = ByteString.copyFrom(new byte[Limits.MAX_VALUE_BYTES]);
    client.transact(new Transaction().put(key, value).delete("small")).orThrow();

    TransactResponse read = client.transact(new Transaction().get(key).put("k", "v")).orThrow();
    assertThat(read.getResults(0).getValue().size()).isEqualTo(value.size());
  }

  private static String plus(Optional<String> number, long amount) {
    return String.valueOf(number.map(Long::parseLong).orElse(0L) + amount);
  }
}
