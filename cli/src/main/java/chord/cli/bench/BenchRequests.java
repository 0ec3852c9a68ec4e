package chord.cli.bench;

import chord.client.AsyncChordClient;
import chord.client.Outcome;
import chord.client.Transaction;
import chord.load.Dataset;
import chord.load.LoadOperation;
import chord.proto.v1.DeleteRequest;
import chord.proto.v1.GetRequest;
import chord.proto.v1.GetResponse;
import chord.proto.v1.PutRequest;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;

/** The requests of one benchmark, on keys under a prefix that no one else uses. */
final class BenchRequests {
  enum Workload {
    PUT,
    GET,
    MIXED,
    CAS,
    TXN
  }

  private final String prefix =
      "chord-bench/" + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong()) + "/";
  private final AtomicLong conflicts = new AtomicLong();
  private final AsyncChordClient client;
  private final Dataset data;

  BenchRequests(AsyncChordClient client, int valueSize) {
    this.client = client;
    this.data = new Dataset(prefix, valueSize);
  }

  String prefix() {
    return prefix;
  }

  /** How many compare-and-sets have lost a race since this was last asked. */
  long takeConflicts() {
    return conflicts.getAndSet(0);
  }

  LoadOperation of(Workload workload, IntSupplier keys) {
    return switch (workload) {
      case PUT -> n -> put(keys.getAsInt());
      case GET -> n -> get(keys.getAsInt());
      case MIXED -> n -> n % 2 == 0 ? put(keys.getAsInt()) : get(keys.getAsInt());
      case CAS -> n -> compareAndSet(keys.getAsInt());
      case TXN -> n -> putTwo(keys);
    };
  }

  /** Writes the key of each number. */
  LoadOperation fill() {
    return triedTwice(this::put);
  }

  /** Deletes the key of each number. */
  LoadOperation clear() {
    return triedTwice(
        n ->
            client
                .delete(DeleteRequest.newBuilder().setKey(key(n)).build())
                .thenApply(Outcome::orThrow));
  }

  /** So that a node's crash, which fails the requests in flight, does not end the sweep. */
  private static LoadOperation triedTwice(LoadOperation operation) {
    return n ->
        operation
            .start(n)
            .thenAccept(answer -> {})
            .exceptionallyCompose(error -> operation.start(n).thenAccept(answer -> {}));
  }

  private CompletableFuture<GetResponse> get(long number) {
    return client
        .get(GetRequest.newBuilder().setKey(key(number)).build())
        .thenApply(Outcome::orThrow);
  }

  private CompletionStage<?> put(long number) {
    return client.put(write(number).build()).thenApply(Outcome::orThrow);
  }

  /** The distribution must have at least two keys. */
  private CompletionStage<?> putTwo(IntSupplier keys) {
    int first = keys.getAsInt();
    int second = keys.getAsInt();
    while (second == first) {
      second = keys.getAsInt();
    }
    return client
        .transact(new Transaction().put(key(first), value()).put(key(second), value()))
        .thenApply(Outcome::orThrow);
  }

  private CompletionStage<?> compareAndSet(long number) {
    return get(number)
        .thenCompose(read -> client.put(write(number).setIfVersion(read.getVersion()).build()))
        .thenAccept(
            outcome -> {
              if (outcome instanceof Outcome.Mismatch) {
                conflicts.incrementAndGet();
              } else {
                outcome.orThrow();
              }
            });
  }

  private PutRequest.Builder write(long number) {
    return PutRequest.newBuilder().setKey(key(number)).setValue(value());
  }

  private ByteString value() {
    return UnsafeByteOperations.unsafeWrap(data.value());
  }

  private ByteString key(long number) {
    return UnsafeByteOperations.unsafeWrap(data.key(number));
  }
}
