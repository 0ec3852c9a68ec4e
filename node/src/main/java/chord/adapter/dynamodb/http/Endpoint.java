package chord.adapter.dynamodb.http;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.Operation;
import chord.adapter.loop.Loop;
import chord.adapter.loop.MemoryBudget;
import chord.core.node.Node;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** What all the connections of a port share: the node, the operations and the memory budget. */
public final class Endpoint {
  /** Each connection has this much memory of its own, so small requests pass whatever others do. */
  static final int OWN_BYTES = 16 << 10;

  /** DynamoDB's limit. */
  static final int MOST_BODY_BYTES = 16 << 20;

  /** Three quarters of it hold the largest request. */
  private static final long ENOUGH_MEMORY = 48 << 20;

  private static final int STALL_SECONDS = 30;

  private final Loop loop;
  private final Supplier<Optional<Node>> node;
  private final Map<String, Operation> operations;
  private final CallTimer timer;
  private final long memory =
      MemoryBudget.heapShare(Math.min(ENOUGH_MEMORY, Runtime.getRuntime().maxMemory() / 5));
  private final MemoryBudget budget;

  /** {@code node} is asked on the loop, and is empty until the node has joined its ring. */
  public Endpoint(
      Loop loop,
      Supplier<Optional<Node>> node,
      Map<String, Operation> operations,
      CallTimer timer) {
    this.loop = loop;
    this.node = node;
    this.operations = operations;
    this.timer = timer;
    this.budget = new MemoryBudget(loop, memory, OWN_BYTES, STALL_SECONDS);
  }

  Loop loop() {
    return loop;
  }

  CallTimer timer() {
    return timer;
  }

  MemoryBudget budget() {
    return budget;
  }

  /** The most memory that one request can ever get. */
  long mostRequestBytes() {
    return memory / 4 * 3;
  }

  /** Throws an {@link ApiException} while the node does not serve. */
  Node node() {
    Node joined =
        node.get()
            .orElseThrow(() -> ApiException.unavailable("the node has not joined its ring yet"));
    String closed = joined.whyClosed();
    if (closed != null) {
      throw ApiException.unavailable(closed);
    }
    return joined;
  }

  Operation operation(String name) {
    Operation operation = operations.get(name);
    if (operation == null) {
      throw RequestHead.unknownOperation(400, "chord does not support the operation " + name);
    }
    return operation;
  }
}
