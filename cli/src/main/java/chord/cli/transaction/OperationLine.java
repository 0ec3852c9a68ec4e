package chord.cli.transaction;

import static chord.cli.text.MalformedException.require;
import static chord.cli.text.Wording.quoted;

import chord.cli.common.Converters;
import chord.cli.table.Expression;
import chord.cli.table.Schema;
import chord.cli.text.ItemJson;
import chord.cli.text.MalformedException;
import chord.cli.text.ValueType;
import chord.client.Items;
import chord.core.table.TableLimits;
import chord.proto.v1.AttributeChange;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.IncrementRequest;
import chord.proto.v1.ItemName;
import chord.proto.v1.ItemPut;
import chord.proto.v1.ItemUpdate;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.KeyPut;
import chord.proto.v1.PrimaryKey;
import chord.proto.v1.ReturnItems;
import chord.proto.v1.TransactionOperation;
import chord.proto.v1.WriteCondition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One operation as a line of JSON. Every result shows the value or item, so a check is sent as a
 * get.
 */
final class OperationLine {
  private static final List<String> CONDITIONS = List.of("if_version", "if_absent", "if_exists");

  private final Fields fields;
  private final String op;
  private final TransactionOperation.Builder operation = TransactionOperation.newBuilder();

  private OperationLine(String line) throws MalformedException {
    fields = new Fields(line);
    op = fields.text("op");
  }

  static TransactionOperation read(String text, Function<String, Schema> schemas)
      throws MalformedException {
    OperationLine line = new OperationLine(text);
    if (line.fields.has("table")) {
      line.readOnItem(schemas.apply(line.fields.text("table")));
    } else {
      line.readOnKey();
    }
    line.readCondition();
    return line.operation.build();
  }

  private void readOnKey() throws MalformedException {
    switch (op) {
      case "put" -> {
        allowOnKey("value", "value_base64", "ttl");
        KeyPut.Builder put =
            KeyPut.newBuilder().setKey(fields.bytes("key")).setValue(fields.bytes("value"));
        operation.setPut(fields.has("ttl") ? put.setTtlMillis(ttlMillis()) : put);
      }
      case "incr" -> {
        allowOnKey("by", "ttl");
        IncrementRequest.Builder increment =
            IncrementRequest.newBuilder()
                .setKey(fields.bytes("key"))
                .setBy(
                    fields.has("by") ? fields.option("by", new Converters.Amount()::convert) : 1);
        operation.setIncrement(fields.has("ttl") ? increment.setTtlMillis(ttlMillis()) : increment);
      }
      case "delete" -> {
        allowOnKey();
        operation.setDelete(fields.bytes("key"));
      }
      case "get", "check" -> {
        allowOnKey();
        operation.setGet(fields.bytes("key"));
      }
      case "update" -> throw new MalformedException("an update needs a \"table\"");
      default -> throw unknownOp();
    }
  }

  private void readOnItem(Schema schema) throws MalformedException {
    switch (op) {
      case "put" -> {
        allowOnItem("item", "old");
        schema.keyOf(fields.value("item").getMapValue());
        operation.setPutItem(
            ItemPut.newBuilder().setTable(schema.name()).putAllItem(fields.object("item")));
      }
      case "update" -> {
        allowOnItem("key", "set", "compute", "add", "delete", "remove", "old");
        operation.setUpdateItem(
            ItemUpdate.newBuilder()
                .setTable(schema.name())
                .setKey(key(schema))
                .addAllChanges(changes()));
      }
      case "delete" -> {
        allowOnItem("key", "old");
        operation.setDeleteItem(ItemName.newBuilder().setTable(schema.name()).setKey(key(schema)));
      }
      case "get", "check" -> {
        allowOnItem("key");
        operation.setGetItem(ItemName.newBuilder().setTable(schema.name()).setKey(key(schema)));
      }
      case "incr" ->
          throw new MalformedException("incr is for plain keys; update an item with \"add\"");
      default -> throw unknownOp();
    }
    if (fields.isSet("old")) {
      operation.setReturnItems(
          operation.hasUpdateItem() ? ReturnItems.RETURN_ITEMS_BOTH : ReturnItems.RETURN_ITEMS_OLD);
    }
    if (fields.has("if")) {
      operation
          .getConditionBuilder()
          .addAllTests(Expression.tests("\"if\"", fields.texts("if"), schema));
    }
  }

  private void readCondition() throws MalformedException {
    boolean absent = fields.isSet("if_absent");
    boolean exists = fields.isSet("if_exists");
    require(
        !absent || !(exists || fields.has("if_version")),
        "give if_absent or " + (exists ? "if_exists" : "if_version") + ", not both");
    WriteCondition.Builder condition = operation.getConditionBuilder();
    if (absent || exists) {
      condition.setExists(exists);
    }
    if (fields.has("if_version")) {
      condition.setVersion(fields.option("if_version", new Converters.Version()::convert));
    }
  }

  private long ttlMillis() throws MalformedException {
    return fields.option("ttl", Converters::duration).toMillis();
  }

  /** A string is read by its key's type, as an argument of {@code chord table get} is. */
  private PrimaryKey key(Schema schema) throws MalformedException {
    List<KeyAttribute> keys = schema.keys().all();
    List<AttributeValue> values = new ArrayList<>(fields.list("key"));
    require(
        values.size() == keys.size(),
        "\"key\" must list the values of "
            + String.join(" and ", keys.stream().map(key -> quoted(key.getName())).toList()));
    for (int i = 0; i < keys.size(); i++) {
      if (values.get(i).hasStringValue()) {
        values.set(i, ValueType.of(keys.get(i)).read(values.get(i).getStringValue()));
      }
    }
    return keys.size() == 1 ? Items.key(values.get(0)) : Items.key(values.get(0), values.get(1));
  }

  private List<AttributeChange> changes() throws MalformedException {
    Map<String, AttributeValue> sets = fields.object("set");
    Map<String, AttributeValue> additions = fields.object("add");
    Map<String, AttributeValue> deletions = fields.object("delete");
    List<String> computations = fields.texts("compute");
    List<String> removals = fields.texts("remove");
    int count =
        sets.size() + additions.size() + deletions.size() + computations.size() + removals.size();
    require(
        count > 0,
        "nothing to change; give \"set\", \"compute\", \"add\", \"delete\" or \"remove\"");
    require(count <= TableLimits.CHANGES, "an update may have at most 2,048 changes");
    List<AttributeChange> changes = new ArrayList<>();
    sets.forEach(
        (path, value) -> changes.add(Expression.changeAt("\"set\"", path).setSet(value).build()));
    for (Map.Entry<String, AttributeValue> addition : additions.entrySet()) {
      changes.add(addition(addition.getKey(), addition.getValue()));
    }
    for (Map.Entry<String, AttributeValue> deletion : deletions.entrySet()) {
      changes.add(
          Expression.changeAt("\"delete\"", deletion.getKey())
              .setDeleteMembers(ItemJson.members(deletion.getValue()))
              .build());
    }
    computations.forEach(formula -> changes.add(Expression.computation("\"compute\"", formula)));
    removals.forEach(
        path -> changes.add(Expression.changeAt("\"remove\"", path).setRemove(true).build()));
    Expression.requireApart(changes);
    return changes;
  }

  private static AttributeChange addition(String path, AttributeValue given)
      throws MalformedException {
    AttributeChange.Builder change = Expression.changeAt("\"add\"", path);
    return switch (given.getKindCase()) {
      case NUMBER_VALUE -> change.setAdd(given.getNumberValue()).build();
      case STRING_VALUE ->
          change.setAdd(ValueType.NUMBER.read(given.getStringValue()).getNumberValue()).build();
      case LIST_VALUE, STRING_SET_VALUE, NUMBER_SET_VALUE, BINARY_SET_VALUE ->
          change.setAddMembers(ItemJson.members(given)).build();
      default ->
          throw new MalformedException(
              "\"add\" needs a number for " + quoted(path) + ", or a list of a set's members");
    };
  }

  private void allowOnKey(String... own) throws MalformedException {
    allow(List.of("op", "key", "key_base64"), own, op + " on a plain key");
  }

  private void allowOnItem(String... own) throws MalformedException {
    allow(List.of("op", "table", "if"), own, op + " on an item");
  }

  private void allow(List<String> common, String[] own, String what) throws MalformedException {
    fields.allowOnly(
        Stream.of(common, List.of(own), CONDITIONS).flatMap(List::stream).toList(), what);
  }

  private MalformedException unknownOp() {
    return new MalformedException(
        "unknown op " + quoted(op) + "; the ops are put, delete, incr, update, check and get");
  }
}
