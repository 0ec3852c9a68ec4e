package chord.adapter.dynamodb.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.concurrent.CompletableFuture;

/**
 * One operation of the API, such as PutItem. It may throw an {@link ApiException}, or fail with
 * one. It runs on the node's loop, which it must not block.
 */
@FunctionalInterface
public interface Operation {
  CompletableFuture<ObjectNode> run(ApiRequest request, Backend backend);
}
