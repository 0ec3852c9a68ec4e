package chord.adapter.dynamodb.item;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.Backend;
import chord.adapter.dynamodb.api.Members;
import chord.adapter.dynamodb.expression.Expressions;
import chord.adapter.dynamodb.value.AttributeJson;
import chord.core.table.Item;
import chord.core.table.ItemSize;
import chord.core.table.Paging;
import chord.core.table.TableOutcome;
import chord.core.table.TableRequest.Paged;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What Query and Scan have in common: most of their parameters, and the reading of a page. */
abstract sealed class PagedRead permits Query, Scan {
  private static final int PAGE_BYTES = 1 << 20;

  final String table;
  final @Nullable String index;
  private final Members body;
  private final Backend backend;
  private final Capacity capacity;
  private final boolean consistent;
  private final @Nullable ObjectNode startJson;

  PagedRead(Members body, Backend backend) {
    this.body = body;
    this.backend = backend;
    table = body.tableName();
    capacity = Capacity.of(body);
    Selection.readSelect(body);
    index = body.name("IndexName").orNull();
    consistent = body.bool("ConsistentRead").orElse(false);
    startJson = body.raw("ExclusiveStartKey").orNull();
  }

  /** What the tables are asked, with no filter. Throws if the request does not fit its source. */
  abstract Paged request(Source source, Paging paging);

  /** The error for a start key that lies outside what is read. */
  abstract String whyOutside(Source source);

  /** Whether a page may end with a key from which to go on. */
  boolean canResume(Source source) {
    return true;
  }

  @Nullable Item start() {
    return startJson == null ? null : AttributeJson.readItem(startJson);
  }

  /** A limit of 0 is none. */
  CompletableFuture<ObjectNode> read(Expressions expressions, int limit) {
    Selection selection = Selection.of(body, expressions.projection());
    Item start = start();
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
          expressions.checkRead(view);
          Paging paging =
              new Paging(
                  0,
                  canResume(source) ? limit : 0,
                  PAGE_BYTES,
                  item -> ItemSize.of(source.projected(item)),
                  null,
                  start);
          PageReader page = new PageReader(backend, source, expressions, selection);
          return page.read(paging, rest -> fetch(source, rest))
              .thenCompose(done -> requireSameSource(source))
              .thenApply(done -> page.answer(capacity, table, consistent));
        });
  }

  private CompletableFuture<TableOutcome.Page> fetch(Source source, Paging paging) {
    return backend
        .execute(request(source, paging))
        .thenApply(
            outcome -> {
              if (!(outcome instanceof TableOutcome.Refused refusal)) {
                return (TableOutcome.Page) outcome;
              }
              throw switch (refusal.reason()) {
                case BAD_CURSOR -> ApiException.validation(whyOutside(source));
                case UNKNOWN_INDEX -> Source.noSuchIndex(String.valueOf(index));
                case INDEX_NOT_READY ->
                    ApiException.validation(
                        "Cannot read from backfilling global secondary index: " + index);
                default -> Errors.of(refusal);
              };
            });
  }

  /**
   * The table or index may have been made anew with another key or projection, which the read has
   * only now brought to this node's notice. The error has the read run again on a fresh view.
   */
  private CompletableFuture<Void> requireSameSource(Source source) {
    return backend
        .withTable(table, CompletableFuture::completedFuture)
        .thenAccept(
            now -> {
              if (!source.isLike(new Source(now, index))) {
                throw ApiException.validation("The table or index was replaced while it was read");
              }
            });
  }
}
