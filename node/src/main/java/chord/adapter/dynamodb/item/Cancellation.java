package chord.adapter.dynamodb.item;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.Json;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Collects the reasons for which a transaction is cancelled, one for each of its actions. */
final class Cancellation {
  private static final String NONE = "None";

  private final ArrayNode reasons = Json.array();

  Cancellation(int actions) {
    for (int i = 0; i < actions; i++) {
      reasons.addObject().put("Code", NONE);
    }
  }

  void invalid(int action, ApiException fault) {
    reason(action).put("Code", "ValidationError").put("Message", fault.getMessage());
  }

  /** The item is given only if the client has asked for it, and there is one. */
  void conditionFailed(int action, @Nullable JsonNode item) {
    reason(action).put("Code", "ConditionalCheckFailed").put("Message", Errors.CONDITION_FAILED);
    if (item != null) {
      reason(action).set("Item", item);
    }
  }

  boolean has(int action) {
    return !code(action).equals(NONE);
  }

  ApiException error() {
    List<String> codes = IntStream.range(0, reasons.size()).mapToObj(this::code).toList();
    return ApiException.of(
            "TransactionCanceledException",
            "Transaction cancelled, please refer cancellation reasons for specific reasons "
                + codes)
        .with("CancellationReasons", reasons);
  }

  private ObjectNode reason(int action) {
    return (ObjectNode) reasons.get(action);
  }

  private String code(int action) {
    return reason(action).path("Code").asText();
  }
}
