package chord.adapter.dynamodb.item;

import chord.adapter.dynamodb.api.ApiRequest;
import chord.adapter.dynamodb.api.Backend;
import chord.adapter.dynamodb.api.Json;
import chord.adapter.dynamodb.api.Members;
import chord.adapter.dynamodb.api.TableView;
import chord.adapter.dynamodb.expression.Expressions;
import chord.adapter.dynamodb.value.AttributeJson;
import chord.core.table.Expectation;
import chord.core.table.Item;
import chord.core.table.ItemKey;
import chord.core.transaction.Operation;
import chord.core.transaction.Transaction;
import chord.core.transaction.TransactionOutcome;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The operation TransactGetItems. */
final class TransactGet {
  private TransactGet() {}

  static CompletableFuture<ObjectNode> run(ApiRequest request, Backend backend) {
    Members body = request.body();
    Capacity capacity = Capacity.ofTransaction(body, false);
    List<Members> items =
        body.objects("TransactItems").length(1, Transaction.MOST_OPERATIONS).required();
    body.validate();
    List<Read> reads =
        items.stream().map(item -> read(item.object("Get").required(), body)).toList();
    return Target.checkTransaction(reads, backend)
        .thenCompose(
            views -> {
              List<Operation> gets = reads.stream().map(read -> operation(read, views)).toList();
              return backend.execute(new Transaction(gets, null));
            })
        .thenApply(verdict -> answer(reads, verdict, capacity, backend));
  }

  private static Read read(Members get, Members body) {
    body.validate();
    String table = get.tableName();
    ObjectNode json = get.raw("Key").required();
    body.validate();
    Item key = AttributeJson.readItem(json);
    return new Read(table, key, Expressions.ofTransactGet(get).projection(), true);
  }

  private static Operation operation(Read read, Map<String, TableView> views) {
    ItemKey key = Keys.of(read.in(views).key(), read.item());
    return new Operation.ReadItem(read.table(), key, Expectation.NONE, true);
  }

  private static ObjectNode answer(
      List<Read> reads, TransactionOutcome verdict, Capacity capacity, Backend backend) {
    if (verdict instanceof TransactionOutcome.Invalid invalid) {
      throw Errors.of(invalid.refusal());
    }
    List<TransactionOutcome.Result> results = ((TransactionOutcome.Committed) verdict).results();
    ObjectNode answer = Json.object();
    ArrayNode responses = answer.putArray("Responses");
    for (int i = 0; i < reads.size(); i++) {
      Item found = Effect.of(results.get(i)).after();
      ObjectNode response = responses.addObject();
      if (found != null) {
        response.set("Item", HeldItems.require(reads.get(i).projection().apply(found), backend));
      }
      capacity.read(reads.get(i), found);
    }
    return capacity.addAllTo(answer);
  }
}
