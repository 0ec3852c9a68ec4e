package chord.adapter.dynamodb.item;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.Backend;
import chord.adapter.dynamodb.api.Members;
import chord.adapter.dynamodb.api.TableView;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/** Finds the tables that a request names. */
final class Tables {
  private Tables() {}

  /** The name of the table for each key of a batch's {@code RequestItems}, which may be an ARN. */
  static Map<String, String> names(Members request, Set<String> keys, String operation) {
    request.validate();
    if (keys.isEmpty()) {
      throw ApiException.validation("The requestItems parameter is required for " + operation);
    }
    Map<String, String> names = new LinkedHashMap<>();
    keys.forEach(key -> names.put(key, request.tableName(key, "requestItems")));
    return names;
  }

  /**
   * Gives the tables' views by name, once a request has passed a check against them. Cached views
   * are tried first, but only fresh ones can be grounds for refusing the client.
   */
  static CompletableFuture<Map<String, TableView>> checked(
      Backend backend, Collection<String> tables, Consumer<Map<String, TableView>> check) {
    return views(tables, table -> backend.withTable(table, CompletableFuture::completedFuture))
        .thenCompose(
            cached -> {
              try {
                check.accept(cached);
                return CompletableFuture.completedFuture(cached);
              } catch (ApiException perhapsStale) {
                return views(tables, backend::describe)
                    .thenApply(
                        fresh -> {
                          check.accept(fresh);
                          return fresh;
                        });
              }
            });
  }

  private static CompletableFuture<Map<String, TableView>> views(
      Collection<String> tables, Function<String, CompletableFuture<TableView>> find) {
    Map<String, TableView> views = new HashMap<>();
    List<String> distinct = tables.stream().distinct().toList();
    return Parallel.each(
            distinct,
            distinct.size(),
            table -> find.apply(table).thenAccept(view -> views.put(table, view)))
        .thenApply(done -> views);
  }
}
