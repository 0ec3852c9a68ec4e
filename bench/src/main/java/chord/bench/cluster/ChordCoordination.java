package chord.bench.cluster;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import chord.client.ChordClient;
import chord.client.Outcome;
import chord.client.Transaction;
import chord.client.WatchEvent;
import chord.proto.v1.GetRequest;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** chord's transactions and watches. The client gives each transaction a token, as by default. */
final class ChordCoordination implements CoordinationClient {
  private final ChordClient client;

  ChordCoordination(ChordClient client) {
    this.client = client;
  }

  @Override
  public CompletableFuture<?> putBoth(
      byte[] key, byte[] value, byte[] otherKey, byte[] otherValue) {
    return commit(
        new Transaction()
            .put(unsafeWrap(key), unsafeWrap(value))
            .put(unsafeWrap(otherKey), unsafeWrap(otherValue)));
  }

  @Override
  public CompletableFuture<List<Versioned>> readBoth(String key, String otherKey) {
    return read(key).thenCombine(read(otherKey), List::of);
  }

  @Override
  public CompletableFuture<Boolean> putBothIfUnchanged(Versioned one, Versioned other) {
    Transaction both =
        new Transaction()
            .put(one.key(), one.value())
            .ifVersion(one.version())
            .put(other.key(), other.value())
            .ifVersion(other.version());
    return client
        .async()
        .transact(both)
        .thenApply(
            outcome -> {
              if (outcome instanceof Outcome.Mismatch) {
                return false;
              }
              outcome.orThrow();
              return true;
            });
  }

  @Override
  public CompletableFuture<?> transferByIncrements(String from, String to) {
    return commit(new Transaction().increment(from, -1).increment(to, 1));
  }

  @Override
  public CompletableFuture<?> watch(byte[] key, Consumer<byte[]> listener) {
    CompletableFuture<Void> inPlace = new CompletableFuture<>();
    Consumer<WatchEvent> onEvent =
        event -> {
          if (event instanceof WatchEvent.KeyChanged change) {
            if (inPlace.isDone() && change.found() != null) {
              listener.accept(change.found().getValue().toByteArray());
            }
          } else if (event instanceof WatchEvent.Current) {
            inPlace.complete(null);
          } else if (event instanceof WatchEvent.Ended ended) {
            inPlace.completeExceptionally(new IOException(ended.why().reason()));
          }
        };
    client.async().watch(unsafeWrap(key), onEvent);
    return inPlace;
  }

  @Override
  public void close() {
    client.close();
  }

  private CompletableFuture<?> commit(Transaction transaction) {
    return client.async().transact(transaction).thenApply(Outcome::orThrow);
  }

  private CompletableFuture<Versioned> read(String key) {
    return client
        .async()
        .get(GetRequest.newBuilder().setKey(copyFromUtf8(key)).build())
        .thenApply(Outcome::orThrow)
        .thenApply(got -> new Versioned(key, got.getValue().toStringUtf8(), got.getVersion()));
  }
}
