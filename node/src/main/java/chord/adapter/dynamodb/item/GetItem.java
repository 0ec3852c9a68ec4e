package chord.adapter.dynamodb.item;

import chord.adapter.dynamodb.api.ApiRequest;
import chord.adapter.dynamodb.api.Backend;
import chord.adapter.dynamodb.api.Json;
import chord.adapter.dynamodb.api.Members;
import chord.adapter.dynamodb.expression.Expressions;
import chord.adapter.dynamodb.value.AttributeJson;
import chord.core.table.Item;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.concurrent.CompletableFuture;

/** The operation GetItem. */
final class GetItem {
  private GetItem() {}

  static CompletableFuture<ObjectNode> run(ApiRequest request, Backend backend) {
    Members body = request.body();
    String table = body.tableName();
    Capacity capacity = Capacity.of(body);
    ObjectNode json = body.raw("Key").required();
    boolean consistent = body.bool("ConsistentRead").orElse(false);
    body.validate();
    Item key = AttributeJson.readItem(json);
    Read read = new Read(table, key, Expressions.ofGet(body).projection(), consistent);
    return backend
        .withTable(
            table,
            view -> {
              read.match(view);
              read.check(view);
              return Read.fetch(read, view, backend);
            })
        .thenApply(
            found -> {
              ObjectNode answer = Json.object();
              found.ifPresent(
                  item -> answer.set("Item", AttributeJson.write(read.projection().apply(item))));
              capacity.read(read, found.orElse(null));
              return capacity.addTo(answer);
            });
  }
}
