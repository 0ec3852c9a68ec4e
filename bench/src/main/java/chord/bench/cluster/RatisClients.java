package chord.bench.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;

/** Puts and gets through the asynchronous calls of Ratis's clients, each through any of them. */
record RatisClients(List<RaftClient> clients) {
  /** A client answers under its lock, where a call to another client could deadlock. */
  CompletableFuture<ByteString> put(byte[] key, byte[] value) {
    return any().async().send(RatisMap.put(key, value)).thenApplyAsync(RatisClients::answer);
  }

  /** Unordered, so that no read waits for the answer to another. */
  CompletableFuture<ByteString> get(byte[] key) {
    return any()
        .async()
        .sendReadOnlyUnordered(RatisMap.get(key))
        .thenApply(
            reply -> {
              ByteString value = answer(reply);
              if (value.isEmpty()) {
                throw new IllegalStateException("key not found");
              }
              return value;
            });
  }

  void close() {
    try {
      for (RaftClient client : clients) {
        client.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private RaftClient any() {
    return clients.get(ThreadLocalRandom.current().nextInt(clients.size()));
  }

  private static ByteString answer(RaftClientReply reply) {
    if (!reply.isSuccess()) {
      throw new IllegalStateException(reply.getException());
    }
    return reply.getMessage().getContent();
  }
}
