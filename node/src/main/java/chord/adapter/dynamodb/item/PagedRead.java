package chord.adapter.dynamodb.item;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.ApiRequest;
import chord.adapter.dynamodb.api.Backend;
import chord.adapter.dynamodb.api.Members;
import chord.adapter.dynamodb.expression.Expressions;
import chord.adapter.dynamodb.expression.KeyCondition;
import chord.adapter.dynamodb.value.AttributeJson;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemSize;
import chord.core.table.Paging;
import chord.core.table.Segment;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome;
import chord.core.table.TableRequest;
import chord.core.table.TableRequest.Paged;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The operations Query and Scan: their parameters, and the requests that the tables are sent. */
final class PagedRead {
  private static final int PAGE_BYTES = 1 << 20;

  private final Members body;
  private final Backend backend;
  private final String table;
  private final Capacity capacity;
  private final @Nullable String index;
  private final boolean consistent;
  private final @Nullable ObjectNode startJson;

  private PagedRead(Members body, Backend backend) {
    this.body = body;
    this.backend = backend;
    table = Tables.name(body);
    capacity = Capacity.of(body);
    Selection.readSelect(body);
    index = body.name("IndexName").orNull();
    consistent = body.bool("ConsistentRead").orElse(false);
    startJson = body.raw("ExclusiveStartKey").orNull();
  }

  static CompletableFuture<ObjectNode> query(ApiRequest request, Backend backend) {
    return new PagedRead(request.body(), backend).query();
  }

  static CompletableFuture<ObjectNode> scan(ApiRequest request, Backend backend) {
    return new PagedRead(request.body(), backend).scan();
  }

  private CompletableFuture<ObjectNode> query() {
    boolean descending = !body.bool("ScanIndexForward").orElse(true);
    Integer limit = body.integer("Limit").orNull();
    body.validate();
    if (limit != null && limit < 1) {
      throw ApiException.validation(
          "1 validation error detected: Value at 'Limit' failed to satisfy constraint: Member must have value greater than or equal to 1");
    }
    Expressions expressions = Expressions.ofQuery(body);
    return read(
        expressions,
        limit == null ? 0 : limit,
        "The provided starting key is outside query boundaries based on provided conditions",
        source -> {
          KeyCondition wanted = keyCondition(expressions, source);
          return paging ->
              new TableRequest.Query(
                  table,
                  index,
                  wanted.partition(),
                  wanted.range(),
                  descending,
                  ItemCondition.ALWAYS,
                  paging);
        });
  }

  private KeyCondition keyCondition(Expressions expressions, Source source) {
    KeyCondition wanted = expressions.keyCondition(source.key());
    Keys.checkKey(
        source.key(), new Item(Map.of(source.key().partition().attribute(), wanted.partition())));
    List<String> hidden = source.hidden(expressions.tested());
    if (!hidden.isEmpty()) {
      throw ApiException.invalidParameter(
          "Secondary index "
              + index
              + " does not project one or more filter attributes: "
              + hidden);
    }
    return wanted;
  }

  private CompletableFuture<ObjectNode> scan() {
    int limit = body.integer("Limit").min(1).orElse(0);
    Segment segment = segment();
    return read(
        Expressions.ofScan(body),
        limit,
        "The provided starting key is invalid: Invalid ExclusiveStartKey. Please use ExclusiveStartKey with correct Segment. TotalSegments: %s Segment: %s"
            .formatted(segment.total(), segment.number()),
        source ->
            paging -> new TableRequest.Scan(table, index, segment, ItemCondition.ALWAYS, paging));
  }

  private Segment segment() {
    Integer number = body.integer("Segment").range(0, TableLimits.SEGMENTS - 1).orNull();
    Integer total = body.integer("TotalSegments").range(1, TableLimits.SEGMENTS).orNull();
    body.validate();
    if (number == null && total == null) {
      return Segment.WHOLE;
    } else if (total == null) {
      throw ApiException.validation(
          "The TotalSegments parameter is required but was not present in the request when Segment parameter is present");
    } else if (number == null) {
      throw ApiException.validation(
          "The Segment parameter is required but was not present in the request when parameter TotalSegments is present");
    } else if (number >= total) {
      throw ApiException.validation(
          "The Segment parameter is zero-based and must be less than parameter TotalSegments: Segment: %s is not less than TotalSegments: %s"
              .formatted(number, total));
    }
    return new Segment(number, total);
  }

  /**
   * Reads the page.
   *
   * @param startOutside the error for a start key that lies outside what is read
   * @param plan checks the request against its source, and gives the maker of the tables' requests
   */
  private CompletableFuture<ObjectNode> read(
      Expressions expressions,
      int limit,
      String startOutside,
      Function<Source, Function<Paging, Paged>> plan) {
    Selection selection = Selection.of(body, expressions.projection());
    Item start = startJson == null ? null : AttributeJson.readItem(startJson);
    return backend.withTable(
        table,
        view -> {
          Source source = new Source(view, index);
          if (consistent && source.isGlobalIndex()) {
            throw ApiException.validation(
                "Consistent reads are not supported on global secondary indexes");
          } else if (start != null) {
            source.checkStart(start);
          }
          Function<Paging, Paged> requests = plan.apply(source);
          expressions.checkRead(view);
          Paging paging =
              new Paging(
                  0, limit, PAGE_BYTES, item -> ItemSize.of(source.projected(item)), null, start);
          PageReader page = new PageReader(backend, source, expressions.condition(), selection);
          return page.read(paging, rest -> fetch(requests.apply(rest), startOutside))
              .thenCompose(done -> requireSameIndex(source))
              .thenApply(
                  done -> {
                    capacity.read(table, source.index(), page.bytesRead(), consistent);
                    return capacity.addTo(page.toJson());
                  });
        });
  }

  private CompletableFuture<TableOutcome.Page> fetch(Paged request, String startOutside) {
    return backend
        .execute(request)
        .thenApply(
            outcome -> {
              if (!(outcome instanceof TableOutcome.Refused refusal)) {
                return (TableOutcome.Page) outcome;
              }
              throw switch (refusal.reason()) {
                case BAD_CURSOR -> ApiException.validation(startOutside);
                case UNKNOWN_INDEX -> Source.noSuchIndex(String.valueOf(index));
                case INDEX_NOT_READY ->
                    ApiException.validation(
                        "Cannot read from backfilling global secondary index: " + index);
                default -> Errors.of(refusal);
              };
            });
  }

  /**
   * An index may have been made anew with another projection, which the read has only now brought
   * to this node's notice. The error has the read run again on a fresh view.
   */
  private CompletableFuture<Void> requireSameIndex(Source source) {
    return index == null
        ? CompletableFuture.completedFuture(null)
        : backend
            .withTable(table, CompletableFuture::completedFuture)
            .thenAccept(
                now -> {
                  if (!source.isLike(new Source(now, index))) {
                    throw Source.noSuchIndex(index);
                  }
                });
  }
}
