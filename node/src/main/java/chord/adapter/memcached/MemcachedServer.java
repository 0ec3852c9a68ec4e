package chord.adapter.memcached;

import chord.adapter.loop.Loop;
import chord.adapter.loop.MemoryBudget;
import chord.adapter.memcached.protocol.TimeSource;
import chord.core.node.Node;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelOption;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A node's memcached port. Closing the loop closes it, and its connections. */
public final class MemcachedServer {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** When a client hangs up, Netty reads all that the kernel holds, wanted or not. */
  private static final int RECEIVE_BUFFER_BYTES = 128 << 10;

  private MemcachedServer() {}

  /**
   * Starts to listen, and returns the port. Not to be called on the loop.
   *
   * @param node asked on the loop; empty until the node has joined its ring
   */
  public static int listen(
      InetSocketAddress address,
      int itemLimit,
      int maxConnections,
      Loop loop,
      Supplier<Optional<Node>> node)
      throws IOException {
    MemcachedService service =
        new MemcachedService(
            (command, done) -> execute(loop, node.get(), command, done),
            loop,
            new NodeTime(node),
            itemLimit,
            MemoryBudget.heapShare(MemcachedService.LEAST_MEMORY),
            maxConnections,
            loop::fail);
    ServerBootstrap server =
        loop.newServer()
            .childOption(ChannelOption.SO_RCVBUF, RECEIVE_BUFFER_BYTES)
            .childOption(
                ChannelOption.RECVBUF_ALLOCATOR,
                new AdaptiveRecvByteBufAllocator(64, 2048, MemcachedService.OWN_BYTES))
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    return Loop.bind(server, address, service::accept);
  }

  private static void execute(
      Loop loop, Optional<Node> serving, Command command, Consumer<CommandOutcome> done) {
    if (serving.isPresent()) {
      loop.runGuarded(() -> serving.get().execute(command, TIMEOUT, done));
    } else {
      loop.execute(
          () ->
              done.accept(new CommandOutcome.Unavailable("the node has not joined its ring yet")));
    }
  }

  private record NodeTime(Supplier<Optional<Node>> node) implements TimeSource {
    @Override
    public OptionalLong now() {
      return node.get().map(serving -> serving.clock().now()).orElse(OptionalLong.empty());
    }

    @Override
    public boolean isDisputed() {
      return node.get().filter(serving -> serving.clock().isDisputed()).isPresent();
    }

    @Override
    public void afterCheck(Runnable task) {
      node.get().ifPresentOrElse(serving -> serving.clock().afterCheck(task), task);
    }
  }
}
