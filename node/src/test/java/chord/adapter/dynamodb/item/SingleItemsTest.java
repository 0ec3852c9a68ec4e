package chord.adapter.dynamodb.item;

import static chord.adapter.dynamodb.item.ItemRing.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SingleItemsTest extends ItemFixture {
  @BeforeAll
  static void createTables() {
    ring.createTable("singles");
    ring.createIndexedTable("indexed");
  }

  /** Capacity is asked for too, which has the write bring back the key of the index. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          NONE        |
          UPDATED_OLD | {m: {M: {a: {N: '1'}}}, gone: {NULL: true}}
          UPDATED_NEW | {m: {M: {a: {N: '5'}}}}
          ALL_OLD     | {k: {S: 'r'}, n: {N: '1'}, g: {S: 'g'}, m: {M: {a: {N: '1'}, b: {N: '2'}}}, gone: {NULL: true}}
          ALL_NEW     | {k: {S: 'r'}, n: {N: '1'}, g: {S: 'g'}, m: {M: {a: {N: '5'}, b: {N: '2'}}}}
          """)
  void updateReturnsWhatIsAskedWithAndWithoutAnId(String asked, @Nullable String expected) {
    for (String id : Arrays.asList(null, UUID.randomUUID().toString())) {
      ring.put(
          "indexed",
          "{k: {S: 'r'}, n: {N: '1'}, g: {S: 'g'}, m: {M: {a: {N: '1'}, b: {N: '2'}}}, gone: {NULL: true}}");
      String update =
          """
          {TableName: 'indexed', Key: {k: {S: 'r'}, n: {N: '1'}}, UpdateExpression: 'SET m.a = :v REMOVE gone',
           ExpressionAttributeValues: {':v': {N: '5'}}, ReturnValues: '%s', ReturnConsumedCapacity: 'TOTAL'}""";

      JsonNode answer = ring.send(1, id, "UpdateItem", update.formatted(asked)).join().ok();

      assertThat(answer.get("Attributes")).isEqualTo(expected == null ? null : json(expected));
    }
  }

  @Test
  void updateOfAnAbsentItemCreatesItUnlessItOnlyRemoves() {
    ring.call("UpdateItem", "{TableName: 'singles', Key: {k: {S: 'bare'}}}").ok();
    ring.call(
            "UpdateItem",
            "{TableName: 'singles', Key: {k: {S: 'none'}}, UpdateExpression: 'REMOVE a, b.c'}")
        .ok();

    assertThat(ring.get("singles", "bare")).isEqualTo(json("{k: {S: 'bare'}}"));
    assertThat(ring.get("singles", "none").isMissingNode()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          PutItem    | Item: {k: {S: 'a'}}                                    | Missing the key n in the item
          PutItem    | Item: {k: {S: 'a'}, n: {S: '1'}}                       | Type mismatch for key n expected: N actual: S
          PutItem    | Item: {k: {S: ''}, n: {N: '1'}}                        | cannot contain an empty string value. Key: k
          PutItem    | Item: {k: {S: 'a'}, n: {N: '1'}, g: {NULL: true}}      | Index Key g Expected: S Actual: NULL IndexName: byG
          PutItem    | Item: {k: {S: 'a'}, n: {N: '1'}, g: {S: ''}}           | IndexName: byG, IndexKey: g
          PutItem    | Item: {k: {S: 'a'}, n: {N: '1'}}, ReturnValues: 'ALL_NEW' | ReturnValues can only be ALL_OLD or NONE
          GetItem    | Key: {k: {S: 'a'}, n: {N: '1'}, more: {N: '1'}}        | key element does not match the schema
          DeleteItem | Key: {k: {S: 'a'}, m: {N: '1'}}                        | key element does not match the schema
          DeleteItem | Key: {k: {S: 'a'}, n: {N: '1'}}, Novel: true           | does not support the parameter Novel
          UpdateItem | Key: {k: {S: 'a'}, n: {N: '1'}}, UpdateExpression: 'SET a = b'   | attribute that does not exist in the item
          UpdateItem | Key: {k: {S: 'a'}, n: {N: '1'}}, UpdateExpression: 'SET a.b = k' | document path provided in the update expression is invalid
          UpdateItem | Key: {k: {S: 'a'}, n: {N: '1'}}, UpdateExpression: 'SET a = k + n' | incorrect data type
          UpdateItem | Key: {k: {S: 'a'}, n: {N: '1'}}, AttributeUpdates: {g: {Value: {S: ''}}} | attempted to update a secondary index key
          UpdateItem | Key: {k: {S: 'a'}, n: {N: '1'}}, UpdateExpression: 'SET g = n'   | secondary index key to unsupported type
          """)
  void badRequestIsRefusedInDynamoDbsWords(String operation, String members, String words) {
    assertThat(ring.call(operation, "{TableName: 'indexed', " + members + "}").error())
        .startsWith("ValidationException")
        .contains(words);
  }

  @Test
  void itemMayHaveExactly400Kilobytes() {
    String put = "{TableName: 'singles', Item: {k: {S: 'z'}, v: {S: '%s'}}}";
    String grow = "{TableName: 'singles', Key: {k: {S: 'z'}}, UpdateExpression: 'SET w = k'}";

    ring.call("PutItem", put.formatted("x".repeat(409_597))).ok();

    assertThat(ring.call("PutItem", put.formatted("x".repeat(409_598))).error())
        .endsWith("Item size has exceeded the maximum allowed size");
    assertThat(ring.call("UpdateItem", grow).error())
        .endsWith("Item size to update has exceeded the maximum allowed size");
  }

  @Test
  void capacityCountsTheLargerItemAndEachIndexEntryThatChanges() {
    String key =
        "TableName: 'indexed', Key: {k: {S: 'c'}, n: {N: '1'}}, ReturnConsumedCapacity: 'INDEXES'";
    ring.put(
        "indexed",
        "{k: {S: 'c'}, n: {N: '1'}, g: {S: 'g'}, l: {N: '1'}, v: {S: '%s'}}"
            .formatted("x".repeat(5000)));

    JsonNode read = ring.call("GetItem", "{" + key + ", ProjectionExpression: 'k'}").ok();
    JsonNode written =
        ring.call(
                "UpdateItem",
                "{"
                    + key
                    + ", UpdateExpression: 'SET g = k REMOVE v', ReturnItemCollectionMetrics: 'SIZE'}")
            .ok();

    assertThat(read.at("/ConsumedCapacity/CapacityUnits").asDouble()).isEqualTo(1.0);
    assertThat(written.get("ConsumedCapacity"))
        .isEqualTo(
            json(
                """
                {TableName: 'indexed', CapacityUnits: 7.0, Table: {CapacityUnits: 5.0},
                 GlobalSecondaryIndexes: {byG: {CapacityUnits: 2.0}}}"""));
    assertThat(written.at("/ItemCollectionMetrics/ItemCollectionKey"))
        .isEqualTo(json("{k: {S: 'c'}}"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GetItem {TableName: 'again', Key: %s}",
        "BatchGetItem {RequestItems: {again: {Keys: [%s]}}}"
      })
  void nodeThatKnewAnEarlierTableOfTheNameServesTheNewOne(String call) {
    String[] parts = call.split(" ", 2);
    String key = "{k: {S: 'a'}, n: {N: '1'}}";
    ring.createTable("again");
    ring.send(ItemRing.RELAY, null, "DescribeTable", "{TableName: 'again'}").join().ok();
    ring.call("DeleteTable", "{TableName: 'again'}").ok();
    ring.createIndexedTable("again");
    ring.put("again", key);

    JsonNode answer =
        ring.send(ItemRing.RELAY, null, parts[0], parts[1].formatted(key)).join().ok();

    assertThat(answer.findParent("n")).isEqualTo(json(key));
    ring.call("DeleteTable", "{TableName: 'again'}").ok();
  }
}
