package chord.adapter.dynamodb.item;

import static chord.adapter.dynamodb.item.ItemRing.json;
import static org.assertj.core.api.Assertions.assertThat;

import chord.adapter.dynamodb.item.ItemRing.Reply;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class TransactItemsTest extends ItemFixture {
  @BeforeAll
  static void createTable() {
    ring.createTable("txns");
  }

  @Test
  void cancellationNamesEveryFailedConditionAndNothingIsWritten() {
    ring.put("txns", "{k: {S: 'c99'}, v: {N: '1'}}");
    String check =
        """
        {ConditionCheck: {TableName: 'txns', Key: {k: {S: 'c%s'}}, ConditionExpression: 'attribute_exists(w)',
         ReturnValuesOnConditionCheckFailure: 'ALL_OLD'}}""";
    String checks =
        IntStream.range(1, 100).mapToObj(check::formatted).collect(Collectors.joining(","));

    Reply reply = write("{Put: {TableName: 'txns', Item: {k: {S: 'c0'}}}}, " + checks);

    assertThat(reply.error()).startsWith("TransactionCanceledException");
    assertThat(codes(reply)).hasSize(100).startsWith("None").containsOnlyOnce("None");
    assertThat(reply.body().at("/CancellationReasons/99/Item"))
        .isEqualTo(json("{k: {S: 'c99'}, v: {N: '1'}}"));
    assertThat(ring.get("txns", "c0").isMissingNode()).isTrue();
  }

  @Test
  void faultOfOneActionIsAReasonButARepeatedKeyIsNot() {
    String delete = "{Delete: {TableName: 'txns', Key: {k: {S: 'f'}}}}";
    String mistyped = "{Put: {TableName: 'txns', Item: {k: {N: '1'}}}}";
    String update =
        "{Update: {TableName: 'txns', Key: {k: {S: 'u'}}, UpdateExpression: 'SET a = b'}}";

    assertThat(codes(write(delete + ", " + update))).containsExactly("None", "ValidationError");
    assertThat(codes(write(delete + ", " + mistyped + ", " + mistyped)))
        .containsExactly("None", "ValidationError", "None");
    assertThat(write(delete + ", " + delete).error()).startsWith("ValidationException");
  }

  @Test
  void tokenRecognisesARepeatWhateverTheOrderOfItsMaps() {
    String request =
        "{ClientRequestToken: 'token', TransactItems: [{Put: {TableName: 'txns', Item: {%s}}}]}";
    ring.call("TransactWriteItems", request.formatted("k: {S: 't'}, v: {N: '1'}")).ok();
    ring.put("txns", "{k: {S: 't'}, v: {N: '2'}}");

    ring.send(1, null, "TransactWriteItems", request.formatted("v: {N: '1'}, k: {S: 't'}"))
        .join()
        .ok();

    assertThat(
            ring.call("TransactWriteItems", request.formatted("k: {S: 't'}, v: {N: '3'}")).error())
        .startsWith("IdempotentParameterMismatchException");
    assertThat(ring.get("txns", "t").at("/v/N").asText()).isEqualTo("2");
  }

  @Test
  void getsKeepTheirOrderAndCostDouble() {
    ring.put("txns", "{k: {S: 'g'}, v: {N: '1'}}");

    Reply reply =
        ring.call(
            "TransactGetItems",
            """
            {ReturnConsumedCapacity: 'TOTAL', TransactItems: [
              {Get: {TableName: 'txns', Key: {k: {S: 'absent'}}}},
              {Get: {TableName: 'txns', Key: {k: {S: 'g'}}, ProjectionExpression: 'v'}}]}""");

    assertThat(reply.ok())
        .isEqualTo(
            json(
                """
                {Responses: [{}, {Item: {v: {N: '1'}}}],
                 ConsumedCapacity: [{TableName: 'txns', CapacityUnits: 4.0, ReadCapacityUnits: 4.0}]}"""));
  }

  private static Reply write(String actions) {
    return ring.call("TransactWriteItems", "{TransactItems: [" + actions + "]}");
  }

  private static List<String> codes(Reply reply) {
    return reply.body().path("CancellationReasons").findValuesAsText("Code");
  }
}
