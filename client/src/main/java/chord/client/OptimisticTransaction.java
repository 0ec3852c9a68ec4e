package chord.client;

import chord.proto.v1.PrimaryKey;
import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One run of a function in {@link ChordClient#atomically}. Writes wait for the commit, and the
 * run's own reads see them. Reading a key again gives the same value.
 *
 * <p>A read that fails throws an unchecked exception. Let it pass: {@code atomically} returns the
 * read's failure.
 */
public final class OptimisticTransaction {
  private final AsyncOptimisticTransaction run;

  OptimisticTransaction(AsyncOptimisticTransaction run) {
    this.run = run;
  }

  /** A key's value; empty if it has none. */
  public Optional<ByteString> get(ByteString key) {
    return ConflictRetries.await(run.get(key));
  }

  /** The same as text. */
  public Optional<String> get(String key) {
    return ConflictRetries.await(run.get(key));
  }

  /** An item as plain values, in a map that the caller may change and put back. */
  public Optional<Map<String, @Nullable Object>> getItem(String table, PrimaryKey key) {
    return ConflictRetries.await(run.getItem(table, key));
  }

  public void put(ByteString key, ByteString value) {
    run.put(key, value);
  }

  public void put(String key, String value) {
    run.put(key, value);
  }

  public void put(ByteString key, ByteString value, Duration ttl) {
    run.put(key, value, ttl);
  }

  public void put(String key, String value, Duration ttl) {
    run.put(key, value, ttl);
  }

  public void delete(ByteString key) {
    run.delete(key);
  }

  public void delete(String key) {
    run.delete(key);
  }

  public void putItem(String table, Map<String, ?> item) {
    run.putItem(table, item);
  }

  public void deleteItem(String table, PrimaryKey key) {
    run.deleteItem(table, key);
  }
}
