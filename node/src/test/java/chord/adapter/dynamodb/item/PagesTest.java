package chord.adapter.dynamodb.item;

import static chord.adapter.dynamodb.item.ItemRing.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import chord.adapter.dynamodb.item.ItemRing.Reply;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Queries and scans of twelve items: n counts from 0, l is its negative, and k alternates. */
class PagesTest extends ItemFixture {
  private static final String OF_K0 =
      "KeyConditionExpression: 'k = :k', ExpressionAttributeValues: {':k': {S: 'k0'}}";
  private static final String OF_G =
      "IndexName: 'byG', KeyConditionExpression: 'g = :g', ExpressionAttributeValues: {':g': {S: 'g'}}";

  @BeforeAll
  static void fillTable() {
    ring.createIndexedTable("pages");
    for (int n = 0; n < 12; n++) {
      ring.put(
          "pages",
          "{k: {S: 'k%s'}, n: {N: '%s'}, l: {N: '%s'}, g: {S: 'g'}, shown: {N: '1'}, unseen: {N: '1'}}"
              .formatted(n % 2, n, -n));
    }
  }

  @Test
  void limitCountsItemsBeforeTheFilter() {
    JsonNode page =
        read("Query", OF_K0 + ", Limit: 2, FilterExpression: 'attribute_not_exists(shown)'");

    assertThat(page)
        .isEqualTo(
            json(
                "{Count: 0, ScannedCount: 2, Items: [], LastEvaluatedKey: {k: {S: 'k0'}, n: {N: '2'}}}"));
  }

  @Test
  void pageThatMeetsItsLimitHasAKeyEvenAtTheEnd() {
    assertThat(read("Query", OF_K0 + ", Limit: 6").has("LastEvaluatedKey")).isTrue();
    assertThat(read("Query", OF_K0 + ", Limit: 7").has("LastEvaluatedKey")).isFalse();
  }

  @Test
  void queryOfATableWithoutSortKeyNeitherGivesNorTakesAKey() {
    ring.createTable("flat");
    ring.put("flat", "{k: {S: 'k0'}}");
    String query = "{TableName: 'flat', " + OF_K0 + ", %s}";

    assertThat(ring.call("Query", query.formatted("Limit: 1")).ok())
        .isEqualTo(json("{Count: 1, ScannedCount: 1, Items: [{k: {S: 'k0'}}]}"));
    assertThat(ring.call("Query", query.formatted("ExclusiveStartKey: {k: {S: 'k0'}}")).error())
        .contains("at most one row");
  }

  @Test
  void indexAddedLaterLeavesOutItemsWhoseKeyIsEmpty() {
    ring.createTable("blanks");
    ring.put("blanks", "{k: {S: 'a'}, n: {N: '1'}, g: {S: ''}}");
    ring.put("blanks", "{k: {S: 'b'}, n: {N: '2'}, g: {S: 'g'}}");
    ring.call(
            "UpdateTable",
            """
            {TableName: 'blanks', AttributeDefinitions: [{AttributeName: 'g', AttributeType: 'S'}],
             GlobalSecondaryIndexUpdates: [{Create: {IndexName: 'byG',
               KeySchema: [{AttributeName: 'g', KeyType: 'HASH'}], Projection: {ProjectionType: 'ALL'}}}]}""")
        .ok();

    Reply scan =
        await()
            .until(
                () -> ring.call("Scan", "{TableName: 'blanks', IndexName: 'byG'}"),
                reply -> reply.status() == 200);

    assertThat(numbers(scan.ok())).containsExactly(2);
  }

  @Test
  void queryGoesOnFromAKeyThatNoItemHas() {
    String from = OF_K0 + ", ExclusiveStartKey: {k: {S: 'k0'}, n: {N: '5'}}";

    assertThat(numbers(read("Query", from))).containsExactly(6, 8, 10);
    assertThat(numbers(read("Query", from + ", ScanIndexForward: false"))).containsExactly(4, 2, 0);
  }

  @Test
  void pagesOfAnIndexWithEqualKeysGiveEachItemOnce() {
    assertThat(readAll("Query", OF_G + ", Limit: 5")).hasSize(12).doesNotHaveDuplicates();
    assertThat(readAll("Query", OF_K0 + ", IndexName: 'byL', Limit: 2"))
        .containsExactly(10, 8, 6, 4, 2, 0);
  }

  @Test
  void segmentsShareTheItemsOfATableOrAnIndex() {
    for (String source : List.of("", "IndexName: 'byL', ")) {
      List<Integer> all = new ArrayList<>();
      for (int segment = 0; segment < 3; segment++) {
        all.addAll(readAll("Scan", source + "Limit: 4, TotalSegments: 3, Segment: " + segment));
      }
      assertThat(all).hasSize(12).doesNotHaveDuplicates();
    }
  }

  @Test
  void indexShowsWhatItProjectsAndALocalOneMoreOnRequest() {
    String local = OF_K0 + ", IndexName: 'byL'";

    assertThat(names(read("Query", OF_G))).containsExactlyInAnyOrder("k", "n", "g", "shown");
    assertThat(names(read("Query", local))).containsExactlyInAnyOrder("k", "n", "l");
    assertThat(names(read("Query", local + ", ProjectionExpression: 'unseen'")))
        .containsExactly("unseen");
    assertThat(
            read(
                "Scan",
                "IndexName: 'byG', Select: 'COUNT', FilterExpression: 'attribute_exists(unseen)'"))
        .isEqualTo(json("{Count: 0, ScannedCount: 12}"));
  }

  @Test
  void localIndexChargesForEachItemThatItTakesFromTheTable() {
    String query = OF_K0 + ", IndexName: 'byL', ReturnConsumedCapacity: 'TOTAL'";

    assertThat(read("Query", query).findValue("CapacityUnits").asDouble()).isEqualTo(0.5);
    assertThat(
            read("Query", query + ", Select: 'ALL_ATTRIBUTES'")
                .findValue("CapacityUnits")
                .asDouble())
        .isEqualTo(3.5);
  }

  @Test
  void nodeThatKnewAnEarlierIndexOfTheNameUsesTheNewProjection() {
    String scan = "{TableName: 'anew', IndexName: 'byG'}";
    for (String included : List.of("a", "b")) {
      ring.createIndexedTable("anew", included);
      ring.put("anew", "{k: {S: 'k'}, n: {N: '1'}, g: {S: 'g'}, a: {N: '1'}, b: {N: '1'}}");

      assertThat(names(ring.send(ItemRing.RELAY, null, "Scan", scan).join().ok()))
          .containsExactlyInAnyOrder("k", "n", "g", included);
      ring.call("DeleteTable", "{TableName: 'anew'}").ok();
    }
  }

  @Test
  void pageEndsWithTheItemThatFillsAMegabyteWhateverIsReturned() {
    ring.createTable("large");
    for (int i = 0; i < 5; i++) {
      ring.put("large", "{k: {S: 'k%s'}, v: {S: '%s'}}".formatted(i, "x".repeat(300_000)));
    }

    JsonNode page =
        ring.call("Scan", "{TableName: 'large', Select: 'COUNT', ReturnConsumedCapacity: 'TOTAL'}")
            .ok();

    assertThat(page.get("Count").asInt()).isEqualTo(4);
    assertThat(page.has("LastEvaluatedKey")).isTrue();
    assertThat(page.at("/ConsumedCapacity/CapacityUnits").asDouble()).isEqualTo(146.5);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          true  | ConsistentRead: true                           | not supported on global secondary indexes
          true  | Select: 'ALL_ATTRIBUTES'                       | its projection type is not ALL
          true  | ProjectionExpression: 'unseen'                 | byG does not project [unseen]
          true  | FilterExpression: 'attribute_exists(unseen)'   | filter attributes: [unseen]
          true  | ExclusiveStartKey: {g: {S: 'g'}}               | starting key is invalid
          false | ExclusiveStartKey: {k: {S: 'k1'}, n: {N: '1'}} | outside query boundaries
          false | IndexName: 'other'                             | does not have the specified index: other
          false | Select: 'ALL_PROJECTED_ATTRIBUTES'             | only when Querying using an IndexName
          false | Select: 'COUNT', ProjectionExpression: 'k'     | when choosing to get only the Count
          """)
  void badQueryIsRefusedInDynamoDbsWords(boolean ofIndex, String members, String words) {
    String body = "{TableName: 'pages', %s, %s}".formatted(ofIndex ? OF_G : OF_K0, members);

    assertThat(ring.call("Query", body).error()).startsWith("ValidationException").contains(words);
  }

  private static JsonNode read(String operation, String members) {
    return ring.call(operation, "{TableName: 'pages', " + members + "}").ok();
  }

  private static List<Integer> readAll(String operation, String members) {
    List<Integer> all = new ArrayList<>();
    JsonNode start = null;
    do {
      JsonNode page = read(operation, members + ", ExclusiveStartKey: " + start);
      all.addAll(numbers(page));
      start = page.get("LastEvaluatedKey");
    } while (start != null);
    return all;
  }

  private static List<Integer> numbers(JsonNode page) {
    return page.get("Items").valueStream().map(item -> item.at("/n/N").asInt()).toList();
  }

  private static List<String> names(JsonNode page) {
    return page.at("/Items/0").propertyStream().map(Map.Entry::getKey).toList();
  }
}
