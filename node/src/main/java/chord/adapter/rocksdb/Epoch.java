package chord.adapter.rocksdb;

import chord.core.port.Store;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The generation of the journal, which each checkpoint raises. The journal is overwritten in place,
 * so only its epoch tells a live entry from a stale one. The database stores it under these keys:
 *
 * <pre>
 * 0           secret:8, written by the first checkpoint
 * 0 number:8  nothing; each checkpoint writes its own, and deletes the one before
 * </pre>
 *
 * <p>RocksDB tolerates a truncated end on any of its logs, not only the newest. A checkpoint that
 * is lost that way leaves a second number behind, or takes the secret with it, and so is noticed.
 *
 * @param secret random for each store, so that no value of a user's can pass for an entry
 */
record Epoch(long secret, long number) {
  static final byte PREFIX = 0;
  private static final byte[] SECRET = {PREFIX};

  /**
   * The epoch that the last checkpoint began; if there has been none, a first one.
   *
   * @throws DamageException if an earlier checkpoint is missing
   */
  static Epoch load(Store.Transaction database) throws DamageException {
    if (numbers(database).size() != (database.get(SECRET) == null ? 0 : 1)) {
      throw new DamageException("its database has lost an earlier checkpoint");
    }
    Epoch stored = latest(database);
    return stored != null ? stored : new Epoch(new SecureRandom().nextLong(), 0);
  }

  /** The latest epoch that a damaged database shows, if it shows any. */
  static @Nullable Epoch latest(Store.Transaction database) {
    byte[] secret = database.get(SECRET);
    List<Long> numbers = numbers(database);
    return secret == null || numbers.isEmpty()
        ? null
        : new Epoch(ByteBuffer.wrap(secret).getLong(), numbers.get(numbers.size() - 1));
  }

  private static List<Long> numbers(Store.Transaction database) {
    List<Long> numbers = new ArrayList<>();
    database.scan(
        key(0),
        new byte[] {PREFIX, 1},
        (key, nothing) -> numbers.add(ByteBuffer.wrap(key).getLong(1)));
    return numbers;
  }

  boolean isFirst() {
    return number == 0;
  }

  /** Makes the changes that begin the next epoch, and returns it. */
  Epoch advance(Store.Transaction checkpoint) {
    if (isFirst()) {
      checkpoint.put(SECRET, ByteBuffer.allocate(8).putLong(secret).array());
    } else {
      checkpoint.delete(key(number));
    }
    checkpoint.put(key(number + 1), new byte[0]);
    return new Epoch(secret, number + 1);
  }

  private static byte[] key(long number) {
    return ByteBuffer.allocate(9).put(PREFIX).putLong(number).array();
  }
}
