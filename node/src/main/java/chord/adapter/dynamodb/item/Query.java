package chord.adapter.dynamodb.item;

import static java.util.Objects.requireNonNull;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.ApiRequest;
import chord.adapter.dynamodb.api.Backend;
import chord.adapter.dynamodb.api.Members;
import chord.adapter.dynamodb.expression.Expressions;
import chord.adapter.dynamodb.expression.KeyCondition;
import chord.core.table.Attribute;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.Paging;
import chord.core.table.TableRequest;
import chord.core.table.TableRequest.Paged;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The operation Query. */
final class Query extends PagedRead {
  private final boolean descending;
  private final int limit;
  private final Expressions expressions;

  private Query(Members body, Backend backend) {
    super(body, backend);
    descending = !body.bool("ScanIndexForward").orElse(true);
    limit = body.integer("Limit").orElse(0);
    body.validate();
    if (body.has("Limit") && limit < 1) {
      throw ApiException.validation(
          "1 validation error detected: Value at 'Limit' failed to satisfy constraint: Member must have value greater than or equal to 1");
    }
    expressions = Expressions.ofQuery(body);
  }

  static CompletableFuture<ObjectNode> run(ApiRequest request, Backend backend) {
    Query query = new Query(request.body(), backend);
    return query.read(query.expressions, query.limit);
  }

  @Override
  Paged request(Source source, Paging paging) {
    KeyCondition wanted = expressions.keyCondition(source.key());
    Keys.checkKey(
        source.key(), new Item(Map.of(source.key().partition().attribute(), wanted.partition())));
    if (source.hasOneItemPartitions() && start() != null) {
      throw ApiException.validation(
          "The provided ExclusiveStartKey is invalid: The query can return at most one row and cannot be restarted");
    }
    List<String> hidden = source.hidden(expressions.tested());
    if (!hidden.isEmpty()) {
      throw ApiException.invalidParameter(
          "Secondary index %s does not project one or more filter attributes: %s"
              .formatted(index, hidden));
    }
    return new TableRequest.Query(
        table, index, wanted.partition(), wanted.range(), descending, ItemCondition.ALWAYS, paging);
  }

  @Override
  boolean canResume(Source source) {
    return !source.hasOneItemPartitions();
  }

  @Override
  String whyOutside(Source source) {
    Attribute partition = Keys.of(source.key(), requireNonNull(start())).partition();
    return partition.equals(expressions.keyCondition(source.key()).partition())
        ? "The provided starting key does not match the range key predicate"
        : "The provided starting key is outside query boundaries based on provided conditions";
  }
}
