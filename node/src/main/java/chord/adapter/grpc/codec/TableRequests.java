package chord.adapter.grpc.codec;

import static chord.adapter.grpc.codec.ItemCodec.attribute;

import chord.adapter.grpc.codec.ItemCodec.InvalidRequestException;
import chord.core.id.Bytes;
import chord.core.replication.Stamp;
import chord.core.table.Change;
import chord.core.table.Expectation;
import chord.core.table.Expectation.Presence;
import chord.core.table.ItemCondition;
import chord.core.table.ItemCondition.Exists;
import chord.core.table.ItemCondition.Not;
import chord.core.table.ItemCondition.Operator;
import chord.core.table.ItemKey;
import chord.core.table.ItemPath;
import chord.core.table.KeySchema;
import chord.core.table.Returning;
import chord.core.table.SortRange;
import chord.core.table.TableLimits;
import chord.core.table.TableRequest;
import chord.proto.Limits;
import chord.proto.v1.AddIndexRequest;
import chord.proto.v1.AttributeChange;
import chord.proto.v1.AttributeTest;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.BatchPutItemsRequest;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns requests about tables into the core's, or throws {@link InvalidRequestException}. */
public final class TableRequests {
  private TableRequests() {}

  public static TableRequest of(CreateTableRequest request) {
    return new TableRequest.CreateTable(
        request.getTable(),
        schema(request.getPartitionKey(), request.hasSortKey() ? request.getSortKey() : null),
        request.getTtlAttribute().isEmpty() ? null : request.getTtlAttribute());
  }

  public static TableRequest of(AddIndexRequest request) {
    return new TableRequest.AddIndex(
        request.getTable(),
        request.getIndex(),
        schema(request.getPartitionKey(), request.hasSortKey() ? request.getSortKey() : null));
  }

  public static TableRequest of(GetItemRequest request) {
    return new TableRequest.GetItem(request.getTable(), key(request.getKey()));
  }

  public static TableRequest of(PutItemRequest request) {
    return new TableRequest.PutItem(
        request.getTable(),
        ItemCodec.item(request.getItemMap()),
        expectation(request.getCondition()));
  }

  public static TableRequest of(UpdateItemRequest request) {
    return new TableRequest.UpdateItem(
        request.getTable(),
        key(request.getKey()),
        request.getChangesList().stream().map(TableRequests::change).toList(),
        expectation(request.getCondition()));
  }

  public static TableRequest of(DeleteItemRequest request) {
    return new TableRequest.DeleteItem(
        request.getTable(), key(request.getKey()), expectation(request.getCondition()));
  }

  public static TableRequest of(QueryRequest request) {
    return new TableRequest.Query(
        request.getTable(),
        request.getIndex().isEmpty() ? null : request.getIndex(),
        attribute(request.getPartition()),
        new SortRange(
            request.hasFrom() ? bound(request.getFrom()) : null,
            request.hasTo() ? bound(request.getTo()) : null,
            request.hasPrefix() ? attribute(request.getPrefix()) : null),
        request.getDescending(),
        allOf(request.getFilterList()),
        limit(request.getLimit()),
        cursor(request.getCursor()));
  }

  public static TableRequest of(ScanTableRequest request) {
    return new TableRequest.Scan(
        request.getTable(),
        allOf(request.getFilterList()),
        limit(request.getLimit()),
        cursor(request.getCursor()));
  }

  /** The batch's puts, by their places in it. */
  public static Map<Integer, TableRequest> of(BatchPutItemsRequest request) {
    if (request.getItemsCount() > Limits.MAX_BATCH_ENTRIES) {
      throw new InvalidRequestException("a batch must have at most 1,000 items");
    }
    Map<Integer, TableRequest> puts = new LinkedHashMap<>();
    for (var item : request.getItemsList()) {
      puts.put(
          puts.size(),
          new TableRequest.PutItem(
              request.getTable(),
              ItemCodec.item(item.getValuesMap()),
              Expectation.NONE,
              request.getSkipUnfitIndexes(),
              Returning.NOTHING));
    }
    return puts;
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
          case UNRECOGNIZED -> throw new InvalidRequestException("unknown key type");
        });
  }

  static ItemKey key(PrimaryKey key) {
    return new ItemKey(
        attribute(key.getPartition()), key.hasSort() ? attribute(key.getSort()) : null);
  }

  static Expectation expectation(WriteCondition condition) {
    Presence asked = condition.getExists() ? Presence.PRESENT : Presence.ABSENT;
    return new Expectation(
        condition.hasExists() ? asked : Presence.ANY,
        condition.hasVersion() ? new Stamp(condition.getVersion()) : null,
        allOf(condition.getTestsList()));
  }

  private static ItemCondition allOf(List<AttributeTest> tests) {
    return new ItemCondition.And(tests.stream().map(TableRequests::condition).toList());
  }

  private static ItemCondition condition(AttributeTest test) {
    ItemPath path = ItemCodec.path(test);
    return switch (test.getTestCase()) {
      case EQUAL -> comparison(path, Operator.EQUAL, test.getEqual());
      case NOT_EQUAL -> new Not(comparison(path, Operator.EQUAL, test.getNotEqual()));
      case LESS -> comparison(path, Operator.LESS, test.getLess());
      case AT_MOST -> comparison(path, Operator.AT_MOST, test.getAtMost());
      case GREATER -> comparison(path, Operator.GREATER, test.getGreater());
      case AT_LEAST -> comparison(path, Operator.AT_LEAST, test.getAtLeast());
      case BEGINS_WITH -> comparison(path, Operator.PREFIX, test.getBeginsWith());
      case CONTAINS -> comparison(path, Operator.CONTAINS, test.getContains());
      case EXISTS -> test.getExists() ? new Exists(path) : new Not(new Exists(path));
      case TEST_NOT_SET -> throw new InvalidRequestException("no test is set for " + path);
    };
  }

  private static ItemCondition comparison(
      ItemPath path, Operator operator, AttributeValue operand) {
    return new ItemCondition.Comparison(path, operator, attribute(operand));
  }

  static Change change(AttributeChange change) {
    ItemPath path = ItemCodec.path(change);
    return switch (change.getActionCase()) {
      case SET -> new Change.Assign(path, attribute(change.getSet()));
      case REMOVE -> new Change.Remove(path);
      case ADD -> new Change.Add(path, ItemCodec.decimal(change.getAdd()));
      case ACTION_NOT_SET -> throw new InvalidRequestException("no action is set for " + path);
    };
  }

  private static SortRange.Bound bound(SortBound bound) {
    return new SortRange.Bound(attribute(bound.getValue()), !bound.getExclusive());
  }

  private static int limit(int unsigned) {
    return (int) Math.min(Integer.toUnsignedLong(unsigned), TableLimits.PAGE_ITEMS);
  }

  private static @Nullable Bytes cursor(ByteString cursor) {
    return cursor.isEmpty() ? null : KeyCodec.bytes(cursor);
  }
}
