package chord.adapter.grpc.codec;

import static chord.adapter.grpc.codec.ItemCodec.attribute;

import chord.adapter.grpc.codec.ItemCodec.InvalidRequestException;
import chord.core.replication.Stamp;
import chord.core.table.Expectation;
import chord.core.table.Expectation.Presence;
import chord.core.table.ItemKey;
import chord.core.table.Paging;
import chord.core.table.Returning;
import chord.core.table.Segment;
import chord.core.table.SortRange;
import chord.core.table.TableRequest;
import chord.proto.Limits;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.BatchDeleteItemsRequest;
import chord.proto.v1.BatchGetItemsRequest;
import chord.proto.v1.BatchPutItemsRequest;
import chord.proto.v1.DeleteItemRequest;
import chord.proto.v1.GetItemRequest;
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
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Turns requests about items into the core's, or throws {@link InvalidRequestException}. */
public final class TableRequests {
  private TableRequests() {}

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
        paging(
            request.getLimit(),
            request.getReadLimit(),
            request.getByteLimit(),
            request.getCursor(),
            request.getAfterMap()));
  }

  public static TableRequest of(ScanTableRequest request) {
    return new TableRequest.Scan(
        request.getTable(),
        request.getIndex().isEmpty() ? null : request.getIndex(),
        new Segment(signed(request.getSegment()), Math.max(1, signed(request.getTotalSegments()))),
        Expressions.allOf(request.getFilterList()),
        paging(
            request.getLimit(),
            request.getReadLimit(),
            request.getByteLimit(),
            request.getCursor(),
            request.getAfterMap()));
  }

  /** The batch's puts, by their places in it. */
  public static Map<Integer, TableRequest> of(BatchPutItemsRequest request) {
    return batch(
        request.getItemsList(),
        item ->
            new TableRequest.PutItem(
                request.getTable(),
                ItemCodec.item(item.getValuesMap()),
                Expectation.NONE,
                request.getSkipUnfitIndexes(),
                Returning.NOTHING));
  }

  /** The batch's deletes, by their places in it. */
  public static Map<Integer, TableRequest> of(BatchDeleteItemsRequest request) {
    return batch(
        request.getKeysList(),
        key -> new TableRequest.DeleteItem(request.getTable(), key(key), Expectation.NONE));
  }

  /** The batch's gets, by their places in it. */
  public static Map<Integer, TableRequest> of(BatchGetItemsRequest request) {
    return batch(
        request.getKeysList(), key -> new TableRequest.GetItem(request.getTable(), key(key)));
  }

  private static <T> Map<Integer, TableRequest> batch(
      List<T> entries, Function<T, TableRequest> decode) {
    if (entries.size() > Limits.MAX_BATCH_ENTRIES) {
      throw new InvalidRequestException("a batch must have at most 1,000 items");
    }
    Map<Integer, TableRequest> requests = new LinkedHashMap<>();
    entries.forEach(entry -> requests.put(requests.size(), decode.apply(entry)));
    return requests;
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

  /** A client that follows cursors may leave its first key in the request. */
  private static Paging paging(
      int limit,
      int readLimit,
      int byteLimit,
      ByteString cursor,
      Map<String, AttributeValue> after) {
    return new Paging(
        signed(limit),
        signed(readLimit),
        signed(byteLimit),
        null,
        cursor.isEmpty() ? null : KeyCodec.bytes(cursor),
        cursor.isEmpty() && !after.isEmpty() ? ItemCodec.item(after) : null);
  }

  private static int signed(int unsigned) {
    return unsigned < 0 ? Integer.MAX_VALUE : unsigned;
  }
}
