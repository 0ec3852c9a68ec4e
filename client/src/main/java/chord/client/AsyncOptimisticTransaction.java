package chord.client;

import static com.google.protobuf.ByteString.copyFromUtf8;

import chord.client.Targets.Target;
import chord.proto.v1.GetItemRequest;
import chord.proto.v1.GetRequest;
import chord.proto.v1.GetResponse;
import chord.proto.v1.PrimaryKey;
import chord.proto.v1.StoredItem;
import chord.proto.v1.TransactRequest;
import chord.proto.v1.TransactionOperation;
import chord.proto.v1.WriteCondition;
import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** {@link OptimisticTransaction} without blocking. Several reads may be in flight together. */
public final class AsyncOptimisticTransaction {
  private final AsyncChordClient client;
  private final Targets targets;
  private final Map<Target, CompletableFuture<Optional<GetResponse>>> values = new HashMap<>();
  private final Map<Target, CompletableFuture<Optional<StoredItem>>> items = new HashMap<>();

  /** For each read that has been answered, the check that it still holds. */
  private final Map<Target, TransactionOperation> checks = new LinkedHashMap<>();

  private final List<TransactionOperation> writes = new ArrayList<>();
  private boolean over;

  AsyncOptimisticTransaction(AsyncChordClient client, Targets targets) {
    this.client = client;
    this.targets = targets;
  }

  public synchronized CompletableFuture<Optional<ByteString>> get(ByteString key) {
    requireRunning();
    TransactionOperation check = only(new Transaction().check(key));
    Target target = targets.of(check);
    TransactionOperation own = lastWrite(writes, target);
    if (own != null) {
      return CompletableFuture.completedFuture(
          own.hasPut() ? Optional.of(own.getPut().getValue()) : Optional.empty());
    }
    GetRequest request = GetRequest.newBuilder().setKey(key).build();
    return readOnce(values, check, () -> client.get(request), GetResponse::getVersion)
        .thenApply(found -> found.map(GetResponse::getValue));
  }

  public CompletableFuture<Optional<String>> get(String key) {
    return get(copyFromUtf8(key)).thenApply(found -> found.map(ByteString::toStringUtf8));
  }

  public synchronized CompletableFuture<Optional<Map<String, @Nullable Object>>> getItem(
      String table, PrimaryKey key) {
    requireRunning();
    TransactionOperation check = only(new Transaction().checkItem(table, key));
    GetItemRequest request = GetItemRequest.newBuilder().setTable(table).setKey(key).build();
    List<TransactionOperation> earlier = List.copyOf(writes);
    return targets
        .prepare(earlier)
        .thenCompose(
            prepared -> {
              TransactionOperation own = lastWrite(earlier, targets.of(check));
              if (own != null) {
                return CompletableFuture.completedFuture(
                    Optional.of(own)
                        .filter(TransactionOperation::hasPutItem)
                        .map(put -> Items.toJava(put.getPutItem().getItemMap())));
              }
              return readOnce(
                      items, check, () -> client.tables().get(request), StoredItem::getVersion)
                  .thenApply(found -> found.map(Items::toJava));
            });
  }

  public void put(ByteString key, ByteString value) {
    write(new Transaction().put(key, value));
  }

  public void put(String key, String value) {
    write(new Transaction().put(key, value));
  }

  public void put(ByteString key, ByteString value, Duration ttl) {
    write(new Transaction().put(key, value, ttl));
  }

  public void put(String key, String value, Duration ttl) {
    write(new Transaction().put(key, value, ttl));
  }

  public void delete(ByteString key) {
    write(new Transaction().delete(key));
  }

  public void delete(String key) {
    write(new Transaction().delete(key));
  }

  public void putItem(String table, Map<String, ?> item) {
    write(new Transaction().putItem(table, item));
  }

  public void deleteItem(String table, PrimaryKey key) {
    write(new Transaction().deleteItem(table, key));
  }

  /** Ends the run, and gives the transaction that checks its reads and perhaps makes its writes. */
  synchronized CompletableFuture<TransactRequest> end(boolean withWrites) {
    over = true;
    Map<Target, TransactionOperation> operations = new LinkedHashMap<>(checks);
    List<TransactionOperation> made = withWrites ? List.copyOf(writes) : List.of();
    return targets
        .prepare(made)
        .thenApply(
            prepared -> {
              for (TransactionOperation write : made) {
                operations.merge(
                    targets.of(write),
                    write,
                    (before, last) -> last.toBuilder().setCondition(before.getCondition()).build());
              }
              return TransactRequest.newBuilder().addAllOperations(operations.values()).build();
            });
  }

  private synchronized <R> CompletableFuture<Optional<R>> readOnce(
      Map<Target, CompletableFuture<Optional<R>>> reads,
      TransactionOperation check,
      Supplier<CompletableFuture<Outcome<R>>> read,
      ToLongFunction<R> version) {
    return reads.computeIfAbsent(
        targets.of(check), target -> read.get().thenApply(got -> note(check, got, version)));
  }

  /** The check is noted before the function can see what was read. */
  private synchronized <R> Optional<R> note(
      TransactionOperation check, Outcome<R> read, ToLongFunction<R> version) {
    Optional<R> found =
        read instanceof Outcome.NotFound
            ? Optional.empty()
            : Optional.of(ReadFailedException.valueOf(read));
    WriteCondition.Builder unchanged = WriteCondition.newBuilder();
    found.ifPresentOrElse(
        content -> unchanged.setVersion(version.applyAsLong(content)),
        () -> unchanged.setExists(false));
    checks.put(targets.of(check), check.toBuilder().setCondition(unchanged).build());
    return found;
  }

  private synchronized void write(Transaction one) {
    requireRunning();
    writes.add(only(one));
  }

  private @Nullable TransactionOperation lastWrite(
      List<TransactionOperation> among, Target target) {
    for (int i = among.size() - 1; i >= 0; i--) {
      if (targets.isOn(among.get(i), target)) {
        return among.get(i);
      }
    }
    return null;
  }

  private void requireRunning() {
    if (over) {
      throw new IllegalStateException("this run of the transaction's function has ended");
    }
  }

  private static TransactionOperation only(Transaction one) {
    return one.toRequest().getOperations(0);
  }
}
