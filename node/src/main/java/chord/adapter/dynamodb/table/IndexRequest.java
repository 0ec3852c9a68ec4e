package chord.adapter.dynamodb.table;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.Json;
import chord.adapter.dynamodb.api.Labels;
import chord.adapter.dynamodb.api.Members;
import chord.core.table.KeySchema;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A secondary index that CreateTable or UpdateTable asks for. The ring makes no difference between
 * local and global ones, and its indexes give whole items, so both facts go in a label.
 *
 * @param included null unless NonKeyAttributes is given
 */
record IndexRequest(
    String name,
    boolean local,
    KeyElements key,
    @Nullable String projection,
    @Nullable List<String> included,
    Throughput throughput) {
  static final int MOST_GLOBAL = 20;

  private static final int MOST_INCLUDED = 100;

  static IndexRequest read(Members index, boolean local) {
    String name = index.name("IndexName").required();
    KeyElements key = KeyElements.read(index);
    Members projection = index.object("Projection").required();
    return new IndexRequest(
        name,
        local,
        key,
        projection.string("ProjectionType").oneOf("ALL", "INCLUDE", "KEYS_ONLY").orNull(),
        projection
            .strings("NonKeyAttributes")
            .length(1, 20)
            .must(
                names -> names.stream().allMatch(one -> !one.isEmpty() && one.length() <= 255),
                "Member must satisfy constraint: [Member must have length less than or equal to 255, Member must have length greater than or equal to 1]")
            .orNull(),
        local ? Throughput.NONE : Throughput.read(index));
  }

  /** Takes the number of attributes that all a table's indexes include. */
  static void checkIncluded(int count) {
    if (count > MOST_INCLUDED) {
      throw ApiException.invalidParameter(
          "Number of projected attributes in all indexes exceeds limit of %s, number of projected attributes:%s"
              .formatted(MOST_INCLUDED, count));
    }
  }

  static ApiException lacksThroughput(String index) {
    return ApiException.invalidParameter(
        "ProvisionedThroughput must be specified for index: " + index);
  }

  int includedCount() {
    return included == null ? 0 : included.size();
  }

  /** Checks the index, sets its label, and returns its key. */
  KeySchema define(
      KeySchema tableKey, AttributeDefinitions defined, boolean payPerRequest, LabelEdit labels) {
    KeySchema resolved = key.resolve(defined);
    ObjectNode label = Json.object().set("KeySchema", Labels.keySchema(resolved));
    if (local) {
      checkLocal(resolved, tableKey);
      label.put(Labels.LOCAL, true);
    }
    label.set("Projection", describeProjection());
    throughput.check(payPerRequest, name);
    if (!local && !payPerRequest && throughput.provisioned() == null) {
      throw lacksThroughput(name);
    }
    throughput.applyTo(label, payPerRequest);
    labels.set(Labels.INDEX_PREFIX + name, label.toString());
    return resolved;
  }

  private void checkLocal(KeySchema own, KeySchema tableKey) {
    if (own.sort() == null) {
      throw ApiException.invalidParameter(
          "Index KeySchema does not have a range key for index: " + name);
    } else if (!own.partition().equals(tableKey.partition())) {
      throw ApiException.invalidParameter(
          "Index KeySchema does not have the same leading hash key as table KeySchema for index: %s. index hash key: %s, table hash key: %s"
              .formatted(name, own.partition().attribute(), tableKey.partition().attribute()));
    }
  }

  private ObjectNode describeProjection() {
    if (projection == null) {
      throw ApiException.invalidParameter("Unknown ProjectionType: null");
    } else if (projection.equals("INCLUDE") != (included != null)) {
      throw ApiException.invalidParameter(
          "ProjectionType is %s, but NonKeyAttributes is %s"
              .formatted(projection, included == null ? "not specified" : "specified"));
    }
    ObjectNode json = Json.object().put("ProjectionType", projection);
    if (included != null) {
      if (new HashSet<>(included).size() < included.size()) {
        throw ApiException.invalidParameter("Duplicate element in NonKeyAttributes: " + included);
      }
      included.forEach(json.putArray("NonKeyAttributes")::add);
    }
    return json;
  }
}
