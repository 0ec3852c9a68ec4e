package chord.adapter.dynamodb.item;

import static chord.adapter.dynamodb.item.ItemRing.json;
import static org.assertj.core.api.Assertions.assertThat;

import chord.adapter.dynamodb.item.ItemRing.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In each case the item changes between the attempts, so that a second run would show. */
class ResendsTest extends ItemFixture {
  private static final String ADD =
      """
      {TableName: 'resends', Key: {k: {S: '%s'}}, UpdateExpression: 'ADD c :one',
       ExpressionAttributeValues: {':one': {N: '1'}}, ReturnValues: 'UPDATED_NEW'}""";

  @BeforeAll
  static void createTable() {
    ring.createTable("resends");
  }

  @Test
  void resentPutReturnsTheFirstOldItemAndKeepsALaterWrite() {
    ring.put("resends", "{k: {S: 'put'}, v: {S: 'old'}}");

    Reply reply =
        resend(
            "PutItem",
            "{TableName: 'resends', Item: {k: {S: 'put'}, v: {S: 'mine'}}, ReturnValues: 'ALL_OLD'}",
            "{k: {S: 'put'}, v: {S: 'later'}}");

    assertThat(reply.ok().at("/Attributes/v/S").asText()).isEqualTo("old");
    assertThat(ring.get("resends", "put").at("/v/S").asText()).isEqualTo("later");
  }

  @Test
  void resentPutDoesNotFailOnTheItemThatItCreated() {
    resend(
            "PutItem",
            "{TableName: 'resends', Item: {k: {S: 'new'}}, ConditionExpression: 'attribute_not_exists(k)'}",
            "{k: {S: 'new'}, v: {S: 'later'}}")
        .ok();
  }

  @Test
  void resentDeleteReturnsWhatItDeletedAndKeepsALaterWrite() {
    ring.put("resends", "{k: {S: 'delete'}, v: {S: 'old'}}");

    Reply reply =
        resend(
            "DeleteItem",
            "{TableName: 'resends', Key: {k: {S: 'delete'}}, ReturnValues: 'ALL_OLD'}",
            "{k: {S: 'delete'}, v: {S: 'later'}}");

    assertThat(reply.ok().at("/Attributes/v/S").asText()).isEqualTo("old");
    assertThat(ring.get("resends", "delete").at("/v/S").asText()).isEqualTo("later");
  }

  @Test
  void resentUpdateAddsOnce() {
    Reply reply = resend("UpdateItem", ADD.formatted("add"), "{k: {S: 'add'}, c: {N: '10'}}");

    assertThat(reply.ok()).isEqualTo(json("{Attributes: {c: {N: '1'}}}"));
    assertThat(ring.get("resends", "add").at("/c/N").asText()).isEqualTo("10");
  }

  @Test
  void failedConditionFailsAgainWithTheSameLargeItemOnceItWouldHold() {
    String large = "{k: {S: 'failed'}, held: {S: '%s'}}".formatted(noise(20_000));
    ring.put("resends", large);

    Reply reply =
        resend(
            "DeleteItem",
            """
            {TableName: 'resends', Key: {k: {S: 'failed'}}, ConditionExpression: 'attribute_not_exists(held)',
             ReturnValuesOnConditionCheckFailure: 'ALL_OLD'}""",
            "{k: {S: 'failed'}}");

    assertThat(reply.error()).startsWith("ConditionalCheckFailedException");
    assertThat(reply.body().get("Item")).isEqualTo(json(large));
    assertThat(ring.get("resends", "failed").has("k")).isTrue();
  }

  @Test
  void resentBatchKeepsALaterWrite() {
    resend(
            "BatchWriteItem",
            "{RequestItems: {resends: [{PutRequest: {Item: {k: {S: 'b1'}}}}, {DeleteRequest: {Key: {k: {S: 'b2'}}}}]}}",
            "{k: {S: 'b2'}}")
        .ok();

    assertThat(ring.get("resends", "b1").has("k")).isTrue();
    assertThat(ring.get("resends", "b2").has("k")).isTrue();
  }

  @Test
  void resentTransactionWithNoTokenOfItsOwnKeepsALaterWrite() {
    resend(
            "TransactWriteItems",
            "{TransactItems: [{Delete: {TableName: 'resends', Key: {k: {S: 'txn'}}}}]}",
            "{k: {S: 'txn'}}")
        .ok();

    assertThat(ring.get("resends", "txn").has("k")).isTrue();
  }

  /** As a new request, each would now be refused for the type of the index's key. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "PutItem {TableName: '%s', Item: %s, ReturnValues: 'ALL_OLD'}",
        "BatchWriteItem {RequestItems: {%s: [{PutRequest: {Item: %s}}]}}",
        "TransactWriteItems {TransactItems: [{Put: {TableName: '%s', Item: %s}}]}"
      })
  void resendGetsTheFirstAnswerThoughAnIndexHasBeenAdded(String call) {
    String[] parts = call.split(" ", 2);
    String table = "resent" + parts[0];
    String body = parts[1].formatted(table, "{k: {S: 'a'}, g: {N: '1'}}");
    ring.createTable(table);
    ring.put(table, "{k: {S: 'a'}}");
    Reply first = ring.send(0, "id", parts[0], body).join();
    first.ok();
    ring.call(
            "UpdateTable",
            """
            {TableName: '%s', AttributeDefinitions: [{AttributeName: 'g', AttributeType: 'S'}],
             GlobalSecondaryIndexUpdates: [{Create: {IndexName: 'byG',
               KeySchema: [{AttributeName: 'g', KeyType: 'HASH'}], Projection: {ProjectionType: 'ALL'}}}]}"""
                .formatted(table))
        .ok();
    ring.send(1, null, "DescribeTable", "{TableName: '%s'}".formatted(table)).join().ok();

    assertThat(ring.send(1, "id", parts[0], body).join()).isEqualTo(first);
    assertThat(ring.send(1, "new", parts[0], body).join().error()).contains("Validation");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "BatchWriteItem {RequestItems: {resends: [{PutRequest: {%1$s}}], gone: [{PutRequest: {%1$s}}]}}",
        "TransactWriteItems {TransactItems: [{Put: {TableName: 'resends', %1$s}}, {Put: {TableName: 'gone', %1$s}}]}"
      })
  void resendGetsTheFirstAnswerThoughOneOfItsTablesIsGone(String call) {
    String[] parts = call.split(" ", 2);
    String body = parts[1].formatted("Item: {k: {S: 'both'}}");
    ring.createTable("gone");
    Reply first = ring.send(0, "id", parts[0], body).join();
    first.ok();
    ring.call("DeleteTable", "{TableName: 'gone'}").ok();

    assertThat(ring.send(1, "id", parts[0], body).join()).isEqualTo(first);
    assertThat(ring.send(1, "new", parts[0], body).join().error())
        .startsWith("ResourceNotFoundException");
  }

  @Test
  void idThatIsGivenToAnotherRequestDoesNotHideIt() {
    ring.send(0, "same", "UpdateItem", ADD.formatted("one")).join().ok();
    ring.send(0, "same", "UpdateItem", ADD.formatted("other")).join().ok();

    assertThat(ring.get("resends", "other").at("/c/N").asText()).isEqualTo("1");
  }

  /** A third of the calls have no id. Each of the others is sent through two nodes at once. */
  @Test
  void concurrentWritesOfOneItemAllSucceedAndCountOnce() {
    int calls = 45;
    List<CompletableFuture<Reply>> replies = new ArrayList<>();
    for (int i = 0; i < calls; i++) {
      String id = i % 3 == 0 ? null : "hot" + i;
      replies.add(ring.send(i % 3, id, "UpdateItem", ADD.formatted("hot")));
      if (id != null) {
        replies.add(ring.send(0, id, "UpdateItem", ADD.formatted("hot")));
      }
    }

    assertThat(
            replies.stream()
                .map(reply -> reply.join().ok().at("/Attributes/c/N").asInt())
                .distinct())
        .containsExactlyInAnyOrderElementsOf(IntStream.rangeClosed(1, calls).boxed().toList());
    assertThat(ring.get("resends", "hot").at("/c/N").asInt()).isEqualTo(calls);
  }

  /** Sends a request, puts an item, and sends the request through each of the other nodes. */
  private static Reply resend(String operation, String body, String itemInBetween) {
    Reply first = ring.send(0, "id", operation, body).join();
    ring.put("resends", itemInBetween);
    assertThat(ring.send(1, "id", operation, body).join()).isEqualTo(first);
    assertThat(ring.send(2, "id", operation, body).join()).isEqualTo(first);
    return first;
  }

  /** Text that stays large when it is stored compressed. */
  private static String noise(int length) {
    return new Random(1)
        .ints(length, 'a', 'z')
        .mapToObj(Character::toString)
        .collect(Collectors.joining());
  }
}
