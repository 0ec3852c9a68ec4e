package chord.adapter.api;

import static chord.adapter.api.ItemCodec.attribute;

import chord.adapter.api.ItemCodec.SenselessException;
import chord.core.id.Bytes;
import chord.core.replication.Stamp;
import chord.core.table.Change;
import chord.core.table.Clause;
import chord.core.table.Clause.Operator;
import chord.core.table.Expectation;
import chord.core.table.Expectation.Presence;
import chord.core.table.ItemKey;
import chord.core.table.KeySchema;
import chord.core.table.SortRange;
import chord.core.table.TableLimits;
import chord.core.table.TableRequest;
import chord.proto.v1.AddIndexRequest;
import chord.proto.v1.AttributeChange;
import chord.proto.v1.AttributeTest;
import chord.proto.v1.CreateTableRequest;
import chord.proto.v1.DeleteItemRequest;
import chord.proto.v1.GetItemRequest;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.PrimaryKey;
import chord.proto.v1.PutItemRequest;
import chord.proto.v1.QueryRequest;
import chord.proto.v1.ScanTableRequest;
import chord.proto.v1.SortBound;
import chord.proto.v1.UpdateItemRequest;
import chord.proto.v1.WriteCondition;
import com.google.protobuf.ByteString;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns requests about tables into the core's, or throws {@link SenselessException}. */
final class TableRequests {
  private TableRequests() {}

  static TableRequest of(CreateTableRequest request) {
    return new TableRequest.CreateTable(
        request.getTable(),
        schema(request.getPartitionKey(), request.hasSortKey() ? request.getSortKey() : null));
  }

  static TableRequest of(AddIndexRequest request) {
    return new TableRequest.AddIndex(
        request.getTable(),
        request.getIndex(),
        schema(request.getPartitionKey(), request.hasSortKey() ? request.getSortKey() : null));
  }

  static TableRequest of(GetItemRequest request) {
    return new TableRequest.GetItem(request.getTable(), key(request.getKey()));
  }

  static TableRequest of(PutItemRequest request) {
    return new TableRequest.PutItem(
        request.getTable(),
        ItemCodec.item(request.getItemMap()),
        expectation(request.getCondition()));
  }

  static TableRequest of(UpdateItemRequest request) {
    return new TableRequest.UpdateItem(
        request.getTable(),
        key(request.getKey()),
        request.getChangesList().stream().map(TableRequests::change).toList(),
        expectation(request.getCondition()));
  }

  static TableRequest of(DeleteItemRequest request) {
    return new TableRequest.DeleteItem(
        request.getTable(), key(request.getKey()), expectation(request.getCondition()));
  }

  static TableRequest of(QueryRequest request) {
    return new TableRequest.Query(
        request.getTable(),
        request.getIndex().isEmpty() ? null : request.getIndex(),
        attribute(request.getPartition()),
        new SortRange(
            request.hasFrom() ? bound(request.getFrom()) : null,
            request.hasTo() ? bound(request.getTo()) : null,
            request.hasPrefix() ? attribute(request.getPrefix()) : null),
        request.getDescending(),
        clauses(request.getFilterList()),
        limit(request.getLimit()),
        cursor(request.getCursor()));
  }

  static TableRequest of(ScanTableRequest request) {
    return new TableRequest.Scan(
        request.getTable(),
        clauses(request.getFilterList()),
        limit(request.getLimit()),
        cursor(request.getCursor()));
  }

  private static KeySchema schema(KeyAttribute partition, @Nullable KeyAttribute sort) {
    return new KeySchema(part(partition), sort == null ? null : part(sort));
  }

  private static KeySchema.Part part(KeyAttribute key) {
    return new KeySchema.Part(
        key.getName(),
        switch (key.getType()) {
          case KEY_TYPE_STRING -> KeySchema.Type.STRING;
          case KEY_TYPE_NUMBER -> KeySchema.Type.NUMBER;
          case KEY_TYPE_BINARY -> KeySchema.Type.BINARY;
          case UNRECOGNIZED -> throw new SenselessException("unknown key type");
        });
  }

  private static ItemKey key(PrimaryKey key) {
    return new ItemKey(
        attribute(key.getPartition()), key.hasSort() ? attribute(key.getSort()) : null);
  }

  private static Expectation expectation(WriteCondition condition) {
    Presence asked = condition.getExists() ? Presence.PRESENT : Presence.ABSENT;
    return new Expectation(
        condition.hasExists() ? asked : Presence.ANY,
        condition.hasVersion() ? new Stamp(condition.getVersion()) : null,
        clauses(condition.getTestsList()));
  }

  private static List<Clause> clauses(List<AttributeTest> tests) {
    return tests.stream().map(TableRequests::clause).toList();
  }

  private static Clause clause(AttributeTest test) {
    String name = test.getAttribute();
    return switch (test.getTestCase()) {
      case EQUAL -> new Clause(name, Operator.EQUAL, attribute(test.getEqual()));
      case NOT_EQUAL -> new Clause(name, Operator.NOT_EQUAL, attribute(test.getNotEqual()));
      case LESS -> new Clause(name, Operator.LESS, attribute(test.getLess()));
      case AT_MOST -> new Clause(name, Operator.AT_MOST, attribute(test.getAtMost()));
      case GREATER -> new Clause(name, Operator.GREATER, attribute(test.getGreater()));
      case AT_LEAST -> new Clause(name, Operator.AT_LEAST, attribute(test.getAtLeast()));
      case BEGINS_WITH -> new Clause(name, Operator.PREFIX, attribute(test.getBeginsWith()));
      case CONTAINS -> new Clause(name, Operator.CONTAINS, attribute(test.getContains()));
      case EXISTS ->
          new Clause(name, test.getExists() ? Operator.EXISTS : Operator.NOT_EXISTS, null);
      case TEST_NOT_SET -> throw new SenselessException("no test is set for " + name);
    };
  }

  private static Change change(AttributeChange change) {
    String name = change.getAttribute();
    return switch (change.getActionCase()) {
      case SET -> new Change.Assign(name, attribute(change.getSet()));
      case REMOVE -> new Change.Remove(name);
      case ADD -> new Change.Add(name, ItemCodec.decimal(change.getAdd()));
      case ACTION_NOT_SET -> throw new SenselessException("no action is set for " + name);
    };
  }

  private static SortRange.Bound bound(SortBound bound) {
    return new SortRange.Bound(attribute(bound.getValue()), !bound.getExclusive());
  }

  private static int limit(int unsigned) {
    return (int) Math.min(Integer.toUnsignedLong(unsigned), TableLimits.PAGE_ITEMS);
  }

  private static @Nullable Bytes cursor(ByteString cursor) {
    return cursor.isEmpty() ? null : Commands.bytes(cursor);
  }
}
