package chord.bench.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.KV;
import io.etcd.jetcd.KeyValue;
import io.etcd.jetcd.kv.GetResponse;
import io.etcd.jetcd.kv.TxnResponse;
import io.etcd.jetcd.op.Cmp;
import io.etcd.jetcd.op.CmpTarget;
import io.etcd.jetcd.op.Op;
import io.etcd.jetcd.options.GetOption;
import io.etcd.jetcd.options.PutOption;
import io.etcd.jetcd.options.WatchOption;
import io.etcd.jetcd.watch.WatchResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** etcd's transactions and watches, through jetcd. A version is a key's modification revision. */
final class EtcdCoordination implements CoordinationClient {
  private final io.etcd.jetcd.Client client;
  private final KV kv;

  EtcdCoordination(io.etcd.jetcd.Client client) {
    this.client = client;
    this.kv = client.getKVClient();
  }

  @Override
  public CompletableFuture<?> putBoth(
      byte[] key, byte[] value, byte[] otherKey, byte[] otherValue) {
    return kv.txn().Then(put(key, value), put(otherKey, otherValue)).commit();
  }

  /** One request serves both, and etcd keeps a transaction that only reads out of its log. */
  @Override
  public CompletableFuture<List<Versioned>> readBoth(String key, String otherKey) {
    return kv.txn()
        .Then(get(key), get(otherKey))
        .commit()
        .thenApply(both -> both.getGetResponses().stream().map(EtcdCoordination::found).toList());
  }

  @Override
  public CompletableFuture<Boolean> putBothIfUnchanged(Versioned one, Versioned other) {
    return kv.txn()
        .If(unchanged(one), unchanged(other))
        .Then(put(one), put(other))
        .commit()
        .thenApply(TxnResponse::isSucceeded);
  }

  @Override
  public CompletableFuture<?> transferByIncrements(String from, String to) {
    throw new UnsupportedOperationException("etcd has no increment");
  }

  @Override
  public CompletableFuture<?> watch(byte[] key, Consumer<byte[]> listener) {
    CompletableFuture<Void> inPlace = new CompletableFuture<>();
    Consumer<WatchResponse> onResponse =
        response -> {
          response.getEvents().forEach(e -> listener.accept(e.getKeyValue().getValue().getBytes()));
          inPlace.complete(null);
        };
    Consumer<Throwable> onError = inPlace::completeExceptionally;
    WatchOption confirmed = WatchOption.builder().withCreateNotify(true).build();
    client.getWatchClient().watch(ByteSequence.from(key), confirmed, onResponse, onError);
    return inPlace;
  }

  @Override
  public void close() {
    client.close();
  }

  private static Op get(String key) {
    return Op.get(ByteSequence.from(key, UTF_8), GetOption.DEFAULT);
  }

  private static Op put(Versioned entry) {
    return put(entry.key().getBytes(UTF_8), entry.value().getBytes(UTF_8));
  }

  private static Op put(byte[] key, byte[] value) {
    return Op.put(ByteSequence.from(key), ByteSequence.from(value), PutOption.DEFAULT);
  }

  private static Cmp unchanged(Versioned entry) {
    ByteSequence key = ByteSequence.from(entry.key(), UTF_8);
    return new Cmp(key, Cmp.Op.EQUAL, CmpTarget.modRevision(entry.version()));
  }

  private static Versioned found(GetResponse response) {
    KeyValue entry = response.getKvs().get(0);
    return new Versioned(
        entry.getKey().toString(UTF_8), entry.getValue().toString(UTF_8), entry.getModRevision());
  }
}
