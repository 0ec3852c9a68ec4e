package chord.bench.trial;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import chord.bench.cluster.StoreCluster;
import chord.client.AsyncAlwaysWritable;
import chord.client.ChordClient;
import chord.client.Outcome;
import chord.load.Dataset;
import chord.load.Distribution;
import chord.load.LoadOperation;
import chord.proto.v1.ApGetRequest;
import chord.proto.v1.ApPutRequest;
import com.google.protobuf.ByteString;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntSupplier;

/**
 * Puts and gets of chord's always-writable keys. Each put carries the context of its key's last,
 * and no key has two in flight, so that siblings do not pile up.
 */
final class AlwaysWritableRequests implements AutoCloseable {
  /** A key that no put is using, with its latest context. */
  private record Idle(ByteString key, String context) {}

  private final ChordClient client;
  private final Dataset data;
  private final int keys;
  private final Queue<Idle> idle = new ConcurrentLinkedQueue<>();

  AlwaysWritableRequests(StoreCluster cluster, Dataset data, int keys) {
    this.client = ChordClient.connect(cluster.addresses().toArray(String[]::new));
    this.data = data;
    this.keys = keys;
  }

  /** Writes key number n over whatever it holds. It must run for each key before the others. */
  LoadOperation fill() {
    return n -> {
      ByteString key = unsafeWrap(data.key(n));
      return calls()
          .update(
              ApPutRequest.newBuilder().setKey(key).build(), siblings -> unsafeWrap(data.value()))
          .thenAccept(written -> idle.add(new Idle(key, written.orThrow().getContext())));
    };
  }

  LoadOperation put() {
    return n -> {
      Idle next = idle.remove();
      ApPutRequest put =
          ApPutRequest.newBuilder()
              .setKey(next.key())
              .setValue(unsafeWrap(data.value()))
              .setContext(next.context())
              .build();
      return calls()
          .put(put)
          .thenApply(outcome -> outcome.orThrow().getContext())
          .whenComplete(
              (context, error) -> idle.add(error == null ? new Idle(next.key(), context) : next));
    };
  }

  /** Fails unless it finds a value, and at the key's leader. */
  LoadOperation get() {
    IntSupplier numbers = Distribution.UNIFORM.over(keys);
    return n ->
        calls()
            .get(ApGetRequest.newBuilder().setKey(unsafeWrap(data.key(numbers.getAsInt()))).build())
            .thenApply(Outcome::orThrow)
            .thenAccept(
                found -> {
                  if (found.getSiblingsCount() == 0 || !found.getComplete()) {
                    throw new IllegalStateException("a get was empty or incomplete");
                  }
                });
  }

  @Override
  public void close() {
    client.close();
  }

  private AsyncAlwaysWritable calls() {
    return client.async().alwaysWritable();
  }
}
