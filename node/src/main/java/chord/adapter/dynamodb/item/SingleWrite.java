package chord.adapter.dynamodb.item;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.ApiRequest;
import chord.adapter.dynamodb.api.Backend;
import chord.adapter.dynamodb.api.Json;
import chord.adapter.dynamodb.api.Members;
import chord.adapter.dynamodb.api.TableView;
import chord.adapter.dynamodb.expression.Expressions;
import chord.adapter.dynamodb.item.Action.Kind;
import chord.adapter.dynamodb.value.AttributeJson;
import chord.core.table.Attribute;
import chord.core.table.Change;
import chord.core.table.Item;
import chord.core.table.ItemPath;
import chord.core.table.Projection;
import chord.core.table.Returning;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The operations PutItem, UpdateItem and DeleteItem. */
final class SingleWrite {
  private final ApiRequest request;
  private final Backend backend;
  private final Capacity capacity;
  private final CollectionMetrics metrics;
  private final String returnValues;
  private final Action action;

  private SingleWrite(Kind kind, ApiRequest request, Backend backend) {
    this.request = request;
    this.backend = backend;
    Members body = request.body();
    String table = body.tableName();
    capacity = Capacity.of(body);
    metrics = new CollectionMetrics(body);
    returnValues =
        body.string("ReturnValues")
            .oneOf("ALL_NEW", "UPDATED_OLD", "ALL_OLD", "NONE", "UPDATED_NEW")
            .orElse("NONE");
    action =
        Action.read(
            kind,
            table,
            body,
            kind == Kind.UPDATE ? Expressions::ofUpdate : Expressions::ofPutOrDelete);
    if (kind != Kind.UPDATE && !List.of("ALL_OLD", "NONE").contains(returnValues)) {
      throw ApiException.validation("ReturnValues can only be ALL_OLD or NONE");
    }
  }

  static CompletableFuture<ObjectNode> put(ApiRequest request, Backend backend) {
    return new SingleWrite(Kind.PUT, request, backend).run();
  }

  static CompletableFuture<ObjectNode> update(ApiRequest request, Backend backend) {
    return new SingleWrite(Kind.UPDATE, request, backend).run();
  }

  static CompletableFuture<ObjectNode> delete(ApiRequest request, Backend backend) {
    return new SingleWrite(Kind.DELETE, request, backend).run();
  }

  private CompletableFuture<ObjectNode> run() {
    return backend.withTable(
        action.table(),
        view -> {
          action.match(view);
          action.check(view);
          Returning wanted = capacity.widen(returning(), view);
          return Effect.write(action, view, wanted, Tokens.ofInvocation(request, 0), backend)
              .thenApply(effect -> answer(view, effect));
        });
  }

  private boolean returnsOnlyUpdated() {
    return returnValues.startsWith("UPDATED_");
  }

  /** A token's results are stored for minutes, so no more is asked for than the answer needs. */
  private Returning returning() {
    List<ItemPath> updated =
        returnsOnlyUpdated() ? action.changes().stream().map(Change::path).toList() : List.of();
    return returnsOnlyUpdated() && updated.isEmpty()
        ? Returning.NOTHING
        : Returning.NOTHING
            .withOldItem(returnValues.endsWith("_OLD"))
            .withNewItem(returnValues.endsWith("_NEW"))
            .withProjection(new Projection(updated));
  }

  private ObjectNode answer(TableView view, Effect effect) {
    ObjectNode answer = Json.object();
    Item returned = returnValues.endsWith("_OLD") ? effect.before() : effect.after();
    if (returned != null && !returnValues.equals("NONE")) {
      // The keys of indexes may have come along, for the capacity.
      Map<String, Attribute> attributes = new LinkedHashMap<>(returned.attributes());
      attributes.keySet().removeIf(name -> returnsOnlyUpdated() && !action.mayChange(name));
      if (!attributes.isEmpty()) {
        answer.set("Attributes", AttributeJson.write(new Item(attributes)));
      }
    }
    capacity.write(action, view, effect);
    metrics.write(action, view);
    return capacity.addTo(metrics.addTo(answer));
  }
}
