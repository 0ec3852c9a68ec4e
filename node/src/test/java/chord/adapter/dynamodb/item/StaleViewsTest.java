package chord.adapter.dynamodb.item;

import static chord.adapter.dynamodb.item.ItemRing.json;
import static org.assertj.core.api.Assertions.assertThat;

import chord.adapter.dynamodb.item.ItemRing.Reply;
import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A table is made anew with other key attributes of the same types, unknown to the relay. */
class StaleViewsTest extends ItemFixture {
  private static final String MEANT = "{a: {S: 'x'}, b: {S: 'y'}}";
  private static final String OTHER = "{a: {S: 'y'}, b: {S: 'x'}}";

  @ParameterizedTest
  @NullSource
  @ValueSource(strings = "id")
  void deleteTakesTheItemThatItNames(String invocationId) {
    String table = swapped("delete-" + invocationId);

    relay(invocationId, "DeleteItem", "{TableName: '%s', Key: %s}".formatted(table, MEANT)).ok();

    JsonNode left = ring.call("Scan", "{TableName: '%s'}".formatted(table)).ok().get("Items");
    assertThat(left).containsExactly(json(OTHER));
  }

  @Test
  void getReadsTheItemThatItNames() {
    String get = "{TableName: '%s', Key: %s}".formatted(swapped("get"), MEANT);

    assertThat(relay(null, "GetItem", get).ok().get("Item")).isEqualTo(json(MEANT));
  }

  @Test
  void queryByTheEarlierPartitionKeyIsRefused() {
    String query =
        "{TableName: '%s', KeyConditionExpression: 'a = :x', ExpressionAttributeValues: {':x': {S: 'x'}}}"
            .formatted(swapped("query"));

    assertThat(relay(null, "Query", query).error()).startsWith("ValidationException");
  }

  @Test
  void updateByAttributesThatAreNoLongerTheKeyIsRefused() {
    String update = "{TableName: '%s', Key: %s}".formatted(anew("renamed", "a", "c"), MEANT);

    assertThat(relay("id", "UpdateItem", update).error())
        .isEqualTo("ValidationException: The provided key element does not match the schema");
  }

  private static String swapped(String name) {
    String table = anew(name, "b", "a");
    ring.put(table, MEANT);
    ring.put(table, OTHER);
    return table;
  }

  private static String anew(String name, String partition, String sort) {
    String table = "stale-" + name;
    create(table, "a", "b");
    relay(null, "DescribeTable", "{TableName: '%s'}".formatted(table)).ok();
    ring.call("DeleteTable", "{TableName: '%s'}".formatted(table)).ok();
    create(table, partition, sort);
    return table;
  }

  private static void create(String table, String partition, String sort) {
    ring.call(
            "CreateTable",
            """
            {TableName: '%1$s', BillingMode: 'PAY_PER_REQUEST',
             AttributeDefinitions: [
               {AttributeName: '%2$s', AttributeType: 'S'}, {AttributeName: '%3$s', AttributeType: 'S'}],
             KeySchema: [{AttributeName: '%2$s', KeyType: 'HASH'}, {AttributeName: '%3$s', KeyType: 'RANGE'}]}"""
                .formatted(table, partition, sort))
        .ok();
  }

  private static Reply relay(String invocationId, String operation, String body) {
    return ring.send(ItemRing.RELAY, invocationId, operation, body).join();
  }
}
