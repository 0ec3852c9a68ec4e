package chord.adapter.dynamodb.item;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.Backend;
import chord.adapter.dynamodb.api.Json;
import chord.adapter.dynamodb.expression.Expressions;
import chord.adapter.dynamodb.value.AttributeJson;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemSize;
import chord.core.table.Paging;
import chord.core.table.TableOutcome.Page;
import chord.core.table.eval.Conditions;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Fills one of DynamoDB's pages from the tables' own, which may be shorter. If time or memory runs
 * out after some items have been read, the page ends there.
 *
 * <p>The filter is applied here, since it must not see what an index does not project.
 */
final class PageReader {
  private final Backend backend;
  private final Source source;
  private final ItemCondition filter;
  private final boolean onlyCounts;
  private final UnaryOperator<Item> select;
  private final boolean fetchesFromTable;
  private final ArrayNode items = Json.array();
  private int count;
  private int scanned;
  private int bytesRead;

  /** What DynamoDB would read from the table beside a local index, each item in whole units. */
  private long bytesFetched;

  /**
   * The last item that was read; null if none has been, or none can follow. Between pages it is
   * only the key, since nothing is charged for it.
   */
  private @Nullable Item last;

  PageReader(Backend backend, Source source, Expressions expressions, Selection selection) {
    this.backend = backend;
    this.source = source;
    this.filter = expressions.condition();
    this.onlyCounts = selection.onlyCounts();
    this.select = selection.from(source);
    this.fetchesFromTable = selection.needsTable(source, expressions.tested());
  }

  /** Fetches pages until one meets a limit or reaches the end. */
  CompletableFuture<Void> read(Paging paging, Function<Paging, CompletableFuture<Page>> fetch) {
    return readOn(paging, fetch)
        .exceptionally(
            failure -> {
              ApiException obstacle = Errors.requireUnavailable(failure);
              if (last == null) {
                throw obstacle;
              }
              return null;
            });
  }

  private CompletableFuture<Void> readOn(
      Paging paging, Function<Paging, CompletableFuture<Page>> fetch) {
    return fetch
        .apply(paging)
        .thenCompose(
            page -> {
              try {
                page.items().forEach(found -> take(found.item()));
              } finally {
                last = last == null ? null : source.keyOf(last);
              }
              Paging rest = paging.rest(page);
              if (rest != null) {
                return readOn(rest, fetch);
              }
              // As in DynamoDB, a page that meets a limit has a key even if nothing follows.
              if (!paging.isMet(page.items().size(), page.read(), page.readBytes())) {
                last = null;
              }
              return CompletableFuture.completedFuture(null);
            });
  }

  private void take(Item item) {
    if (!source.holds(item)) {
      last = item;
      return;
    }
    Item visible = source.visible(item);
    if (Conditions.holds(filter, visible)) {
      if (!onlyCounts) {
        items.add(HeldItems.require(select.apply(visible), backend));
      }
      count++;
    }
    scanned++;
    bytesRead += ItemSize.of(source.projected(item));
    bytesFetched += fetchesFromTable ? Capacity.inWholeReads(ItemSize.of(item)) : 0;
    last = item;
  }

  ObjectNode answer(Capacity capacity, String table, boolean consistent) {
    capacity.read(table, source.index(), bytesRead, consistent);
    if (bytesFetched > 0) {
      capacity.read(table, null, bytesFetched, consistent);
    }
    ObjectNode answer = Json.object().put("Count", count).put("ScannedCount", scanned);
    if (!onlyCounts) {
      answer.set("Items", items);
    }
    if (last != null) {
      answer.set("LastEvaluatedKey", AttributeJson.write(last));
    }
    return capacity.addTo(answer);
  }
}
