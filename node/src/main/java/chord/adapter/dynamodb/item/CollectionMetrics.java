package chord.adapter.dynamodb.item;

import chord.adapter.dynamodb.api.Json;
import chord.adapter.dynamodb.api.Members;
import chord.adapter.dynamodb.api.TableView;
import chord.adapter.dynamodb.value.AttributeJson;
import chord.core.table.Attribute;
import chord.core.table.Item;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * Collects a request's {@code ItemCollectionMetrics}: the partitions that it has written in tables
 * with a local index.
 *
 * <p>Their purpose is to warn of DynamoDB's limit on the size of such a partition. There is no such
 * limit here and no size is kept, so the estimate is always the lowest that DynamoDB gives.
 */
final class CollectionMetrics {
  static final String PARAMETER = "ReturnItemCollectionMetrics";

  private static final String MEMBER = "ItemCollectionMetrics";

  private final boolean wanted;
  private final Map<String, Set<Item>> partitions = new LinkedHashMap<>();

  CollectionMetrics(Members request) {
    wanted = request.string(PARAMETER).oneOf("SIZE", "NONE").orElse("NONE").equals("SIZE");
  }

  void write(Action action, TableView view) {
    if (wanted && view.indexes().stream().anyMatch(TableView.Index::local)) {
      Attribute partition = Keys.of(view.key(), action.item()).partition();
      partitions
          .computeIfAbsent(view.name(), absent -> new LinkedHashSet<>())
          .add(new Item(Map.of(view.key().partition().attribute(), partition)));
    }
  }

  /** Completes the answer of a single write. */
  ObjectNode addTo(ObjectNode answer) {
    partitions.values().forEach(keys -> keys.forEach(key -> answer.set(MEMBER, toJson(key))));
    return answer;
  }

  /** Completes the answer of a batch or a transaction. */
  ObjectNode addAllTo(ObjectNode answer) {
    partitions.forEach(
        (table, keys) -> {
          ArrayNode list = answer.withObjectProperty(MEMBER).putArray(table);
          keys.forEach(key -> list.add(toJson(key)));
        });
    return answer;
  }

  private static ObjectNode toJson(Item key) {
    ObjectNode json = Json.object().set("ItemCollectionKey", AttributeJson.write(key));
    json.putArray("SizeEstimateRangeGB").add(0.0).add(1.0);
    return json;
  }
}
