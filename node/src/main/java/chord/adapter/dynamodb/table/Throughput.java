package chord.adapter.dynamodb.table;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.Json;
import chord.adapter.dynamodb.api.Members;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The capacity that a request gives a table or a global index. Nothing is throttled by it: it is
 * checked, kept and echoed. Each part is in the form of a description, or null if it is not given.
 */
record Throughput(
    @Nullable ObjectNode provisioned, @Nullable ObjectNode onDemand, @Nullable ObjectNode warm) {
  static final Throughput NONE = new Throughput(null, null, null);

  private static final String PROVISIONED = "ProvisionedThroughput";
  private static final String ON_DEMAND = "OnDemandThroughput";
  private static final String WARM = "WarmThroughput";
  private static final String READS = "ReadCapacityUnits";
  private static final String WRITES = "WriteCapacityUnits";
  private static final String WARM_READS = "ReadUnitsPerSecond";
  private static final String WARM_WRITES = "WriteUnitsPerSecond";

  private static final long MOST_UNITS = 1_000_000_000_000L;

  /** What DynamoDB gives a new on-demand table. */
  private static final long USUAL_WARM_READS = 12_000;

  private static final long USUAL_WARM_WRITES = 4_000;

  static Throughput read(Members owner) {
    Members given = owner.object(PROVISIONED).orNull();
    ObjectNode provisioned = null;
    if (given != null) {
      provisioned = Json.object();
      for (String units : List.of(WRITES, READS)) {
        provisioned.put(units, given.longInteger(units).min(1).required());
      }
    }
    return new Throughput(
        provisioned,
        optionalUnits(owner, ON_DEMAND, -1, "MaxReadRequestUnits", "MaxWriteRequestUnits"),
        optionalUnits(owner, WARM, 1, WARM_READS, WARM_WRITES));
  }

  static boolean isProvisionedIn(ObjectNode label) {
    return label.has(PROVISIONED);
  }

  /** Puts the capacity that a label holds into a description. */
  static void describe(ObjectNode label, String status, ObjectNode description) {
    long reads = label.path(PROVISIONED).path(READS).asLong();
    long writes = label.path(PROVISIONED).path(WRITES).asLong();
    description
        .putObject(PROVISIONED)
        .put("NumberOfDecreasesToday", 0)
        .put(READS, reads)
        .put(WRITES, writes);
    if (!label.path(ON_DEMAND).isEmpty()) {
      description.set(ON_DEMAND, label.get(ON_DEMAND));
    }
    JsonNode warm = label.path(WARM);
    description
        .putObject(WARM)
        .put(WARM_READS, warm.path(WARM_READS).asLong(reads > 0 ? reads : USUAL_WARM_READS))
        .put(WARM_WRITES, warm.path(WARM_WRITES).asLong(writes > 0 ? writes : USUAL_WARM_WRITES))
        .put("Status", status);
  }

  /**
   * Refuses what does not go with the table's billing mode.
   *
   * @param index null for the table itself
   */
  void check(boolean payPerRequest, @Nullable String index) {
    if (payPerRequest && provisioned != null) {
      throw ApiException.invalidParameter(
          index == null
              ? "Neither ReadCapacityUnits nor WriteCapacityUnits can be specified when BillingMode is PAY_PER_REQUEST"
              : "ProvisionedThroughput should not be specified for index: %s when BillingMode is PAY_PER_REQUEST"
                  .formatted(index));
    } else if (!payPerRequest && onDemand != null) {
      throw ApiException.invalidParameter(
          "MaxReadRequestUnits for OnDemandThroughput cannot be specified when table BillingMode is PROVISIONED.");
    }
    for (String units : List.of(READS, WRITES)) {
      if (provisioned != null && provisioned.path(units).asLong() > MOST_UNITS) {
        throw ApiException.validation(
            "Given value %s for %s is out of bounds".formatted(provisioned.get(units), units));
      }
    }
  }

  /** Refuses provisioned throughput that is what a table's label has already. */
  void checkDiffersFrom(ObjectNode label) {
    if (provisioned == null) {
      return;
    }
    long reads = provisioned.path(READS).asLong();
    long writes = provisioned.path(WRITES).asLong();
    if (label.path(PROVISIONED).path(READS).asLong() == reads
        && label.path(PROVISIONED).path(WRITES).asLong() == writes) {
      throw ApiException.validation(
          ("The provisioned throughput for the table will not change. The requested value equals the current value."
                  + " Current ReadCapacityUnits provisioned for the table: %1$s. Requested ReadCapacityUnits: %1$s."
                  + " Current WriteCapacityUnits provisioned for the table: %2$s. Requested WriteCapacityUnits: %2$s."
                  + " Refer to the Amazon DynamoDB Developer Guide for current limits and how to request higher limits.")
              .formatted(reads, writes));
    }
  }

  /** Changes the label, and drops from it what belongs to the other billing mode. */
  void applyTo(ObjectNode label, boolean payPerRequest) {
    label.remove(payPerRequest ? PROVISIONED : ON_DEMAND);
    merge(label, PROVISIONED, provisioned);
    merge(label, ON_DEMAND, onDemand);
    merge(label, WARM, warm);
  }

  /** A maximum of -1 stands for none. */
  private static void merge(ObjectNode label, String member, @Nullable ObjectNode units) {
    if (units != null) {
      ObjectNode merged =
          label.get(member) instanceof ObjectNode old ? old : label.putObject(member);
      merged.setAll(units);
      merged.removeIf(value -> value.asLong() < 0);
    }
  }

  private static @Nullable ObjectNode optionalUnits(
      Members owner, String member, long least, String... names) {
    Members given = owner.object(member).orNull();
    if (given == null) {
      return null;
    }
    ObjectNode units = Json.object();
    for (String name : names) {
      Long value = given.longInteger(name).min(least).orNull();
      if (value != null) {
        units.put(name, value);
      }
    }
    return units;
  }
}
