package chord.core.rollback;

import chord.core.id.Mark;
import chord.core.port.Store;
import chord.core.replication.replica.StoreFormat;
import java.nio.ByteBuffer;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a store to give it {@link Mark}s: it counts the commits of each start of the node. A
 * transaction that changes anything also stores the new count, so a copy of the store holds exactly
 * the marks made before it was taken.
 */
public final class StoreHistory implements Store {
  private record Counted<T>(T result, long commits) {}

  private final Store store;
  private final byte[] key;

  /** Used only inside transactions, which may run on another thread than the loop. */
  private long commitsBegun;

  private Mark synced;

  public StoreHistory(Store store, long token) {
    this.store = store;
    this.key = key(token);
    this.synced = new Mark(token, 0);
  }

  /** Covers every transaction that has been reported done. */
  public Mark mark() {
    return synced;
  }

  /** Whether the store has lived through the mark. */
  public static boolean contains(Transaction store, Mark mark) {
    byte[] commits = store.get(key(mark.token()));
    return commits != null && ByteBuffer.wrap(commits).getLong() >= mark.commits();
  }

  @Override
  public <T> void submit(Function<Transaction, T> work, Consumer<T> done) {
    store.submit(
        transaction -> {
          Watched watched = new Watched(transaction);
          T result = work.apply(watched);
          if (watched.changed) {
            transaction.put(key, ByteBuffer.allocate(Long.BYTES).putLong(++commitsBegun).array());
          }
          return new Counted<>(result, commitsBegun);
        },
        counted -> {
          if (counted.commits() > synced.commits()) {
            synced = new Mark(synced.token(), counted.commits());
          }
          done.accept(counted.result());
        });
  }

  @Override
  public boolean isFull() {
    return store.isFull();
  }

  @Override
  public boolean isStalled() {
    return store.isStalled();
  }

  /** The same store, for changes that are not worth a new mark. */
  Store uncounted() {
    return store;
  }

  private static byte[] key(long token) {
    return ByteBuffer.allocate(1 + Long.BYTES).put(StoreFormat.HISTORY).putLong(token).array();
  }

  /** Notes whether a transaction changes anything. One that only reads must not cost a sync. */
  private static final class Watched implements Transaction {
    private final Transaction transaction;
    private boolean changed;

    Watched(Transaction transaction) {
      this.transaction = transaction;
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
      return transaction.get(key);
    }

    @Override
    public void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
      transaction.scan(from, to, visitor);
    }

    @Override
    public void scanBackwards(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
      transaction.scanBackwards(from, to, visitor);
    }

    @Override
    public void put(byte[] key, byte[] value) {
      changed = true;
      transaction.put(key, value);
    }

    @Override
    public void delete(byte[] key) {
      changed = true;
      transaction.delete(key);
    }

    @Override
    public void delete(byte[] key, byte[] value) {
      changed = true;
      transaction.delete(key, value);
    }

    @Override
    public void deleteRange(byte[] from, byte[] to) {
      changed = true;
      transaction.deleteRange(from, to);
    }
  }
}
