package chord.adapter.grpc.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import chord.adapter.grpc.codec.ItemCodec.InvalidRequestException;
import chord.client.Items;
import chord.client.Transaction;
import chord.core.id.Bytes;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.table.format.ItemFormat;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.core.transaction.TransactionOutcome.Result;
import chord.proto.Limits;
import chord.proto.v1.OperationResult;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class TransactionCodecTest {
  @Test
  void fingerprintIgnoresTheOrderOfAttributesAndNothingElse() {
    TreeMap<String, Integer> item = new TreeMap<>(Map.of("a", 1, "b", 2));
    Bytes first = fingerprint(new Transaction().putItem("t", item));

    assertThat(fingerprint(new Transaction().putItem("t", item.descendingMap()))).isEqualTo(first);
    assertThat(fingerprint(new Transaction().putItem("t", item).ifAbsent())).isNotEqualTo(first);
    assertThat(fingerprint(new Transaction().putItem("t", item).get("k"))).isNotEqualTo(first);
    assertThat(fingerprint(new Transaction().putItem("t", Map.of("a", 1, "b", 3))))
        .isNotEqualTo(first);
  }

  @Test
  void malformedOperationIsNamed() {
    List<Transaction> malformed =
        List.of(
            new Transaction().get("a").putItem("t", Map.of("n", Double.NaN)),
            new Transaction().get("a").get(""),
            new Transaction().get("a").get("b").ifAbsent().ifVersion(1),
            new Transaction().get("a").get("b").onlyIf(Items.attribute("n").exists()));
    for (Transaction transaction : malformed) {
      assertThatThrownBy(() -> TransactionRequests.of(transaction.toRequest()))
          .hasMessageStartingWith("operation 1: ")
          .isInstanceOfSatisfying(
              InvalidRequestException.class,
              e -> assertThat(e.failure().getOperation()).isEqualTo(1));
    }
  }

  @Test
  void itemsThatOutgrowAMessageAreLeftOutWithTheirVersionsKept() {
    Map<String, ?> item = Map.of("list", Collections.nCopies(300_000, true));
    Value stored = Value.of(ItemFormat.encode(ItemCodec.item(Items.of(item))));
    Transaction gets = new Transaction();
    for (int i = 0; i < 5; i++) {
      gets.getItem("t", Items.key(i));
    }

    var response =
        TransactionResponses.of(
            TransactionRequests.of(gets.toRequest()),
            new Committed(Collections.nCopies(5, new Result(new Stamp(7), stored))),
            TransactionResponses.MOST_BYTES);

    assertThat(response.getSerializedSize())
        .isLessThan(Limits.MAX_MESSAGE_BYTES - Limits.MAX_FRAME_BYTES);
    assertThat(response.getResultsList())
        .allMatch(result -> result.getVersion() == 7)
        .extracting(OperationResult::getLeftOut)
        .containsExactly(false, false, false, true, true);
  }

  private static Bytes fingerprint(Transaction transaction) {
    return TransactionRequests.of(transaction.token("t").toRequest()).token().fingerprint();
  }
}
