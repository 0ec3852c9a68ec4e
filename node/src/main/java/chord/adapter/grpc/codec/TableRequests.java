package chord.adapter.grpc.codec;

import static chord.adapter.grpc.codec.ItemCodec.attribute;

import chord.adapter.grpc.codec.ItemCodec.InvalidRequestException;
import chord.core.id.Bytes;
import chord.core.replication.Stamp;
import chord.core.table.Expectation;
import chord.core.table.Expectation.Presence;
import chord.core.table.ItemKey;
import chord.core.table.KeySchema;
import chord.core.table.Returning;
import chord.core.table.SortRange;
import chord.core.table.TableLimits;
import chord.core.table.TableRequest;
import chord.proto.Limits;
import chord.proto.v1.AddIndexRequest;
import chord.proto.v1.BatchPutItemsRequest;
import chord.proto.v1.CreateTableRequest;
import chord.proto.v1.DeleteItemRequest;
import chord.proto.v1.GetItemRequest;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.PrimaryKey;
import chord.proto.v1.PutItemRequest;
import chord.proto.v1.QueryRequest;
import chord.proto.v1.ReturnItems;
import chord.proto.v1.ScanTableRequest;
import chord.proto.v1.SortBound;
import chord.proto.v1.UpdateItemRequest;
import chord.proto.v1.WriteCondition;
import chord.proto.v1.WriteItemRequest;
import com.google.protobuf.ByteString;
import java.util.LinkedHashMap;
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

  public static TableRequest of(WriteItemRequest request) {
    Returning returning = returning(request.getReturnItems(), request.hasUpdate());
    return switch (request.getWriteCase()) {
      case PUT -> put(request.getPut(), returning);
      case UPDATE -> update(request.getUpdate(), returning);
      case DELETE -> delete(request.getDelete(), returning);
      case WRITE_NOT_SET -> throw new InvalidRequestException("no write is set");
    };
  }

  public static TableRequest of(PutItemRequest request) {
    return put(request, Returning.NOTHING);
  }

  public static TableRequest of(UpdateItemRequest request) {
    return update(request, Returning.NEW_ITEM);
  }

  public static TableRequest of(DeleteItemRequest request) {
    return delete(request, Returning.NOTHING);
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
        Expressions.allOf(request.getFilterList()),
        limit(request.getLimit()),
        cursor(request.getCursor()));
  }

  public static TableRequest of(ScanTableRequest request) {
    return new TableRequest.Scan(
        request.getTable(),
        Expressions.allOf(request.getFilterList()),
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

  private static TableRequest put(PutItemRequest request, Returning returning) {
    return new TableRequest.PutItem(
        request.getTable(),
        ItemCodec.item(request.getItemMap()),
        expectation(request.getCondition()),
        false,
        returning);
  }

  private static TableRequest update(UpdateItemRequest request, Returning returning) {
    return new TableRequest.UpdateItem(
        request.getTable(),
        key(request.getKey()),
        Expressions.update(request.getChangesList()),
        expectation(request.getCondition()),
        returning);
  }

  private static TableRequest delete(DeleteItemRequest request, Returning returning) {
    return new TableRequest.DeleteItem(
        request.getTable(), key(request.getKey()), expectation(request.getCondition()), returning);
  }

  static Returning returning(ReturnItems asked, boolean isUpdate) {
    return switch (asked) {
      case RETURN_ITEMS_DEFAULT -> Returning.NOTHING.withNewItem(isUpdate);
      case RETURN_ITEMS_NONE -> Returning.NOTHING;
      case RETURN_ITEMS_OLD -> Returning.NOTHING.withOldItem(true);
      case RETURN_ITEMS_NEW -> Returning.NEW_ITEM;
      case RETURN_ITEMS_BOTH -> Returning.NEW_ITEM.withOldItem(true);
      case UNRECOGNIZED -> throw new InvalidRequestException("unknown value of return_items");
    };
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
        Expressions.allOf(condition.getTestsList()));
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
