package chord.adapter.dynamodb;

import chord.adapter.dynamodb.api.Operation;
import chord.adapter.dynamodb.http.CallTimer;
import chord.adapter.dynamodb.http.Endpoint;
import chord.adapter.dynamodb.http.Listener;
import chord.adapter.dynamodb.item.ItemOperations;
import chord.adapter.dynamodb.table.TableOperations;
import chord.adapter.loop.Loop;
import chord.core.node.Node;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A node's DynamoDB port. Closing the loop closes it, and its connections. */
public final class DynamoDbServer {
  private DynamoDbServer() {}

  /**
   * Starts to listen, and returns the port. Not to be called on the loop.
   *
   * @param tls null for plain HTTP
   * @param descriptors how many its connections may take
   * @param node asked on the loop; empty until the node has joined its ring
   */
  public static int listen(
      InetSocketAddress address,
      @Nullable SslContext tls,
      int descriptors,
      Loop loop,
      Supplier<Optional<Node>> node,
      CallTimer timer)
      throws IOException {
    Map<String, Operation> operations = new HashMap<>(TableOperations.all());
    operations.putAll(ItemOperations.all());
    return new Listener(new Endpoint(loop, node, operations, timer), address, tls, descriptors)
        .listen();
  }
}
