package chord.core.port;

import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A sorted map of bytes that changes by transactions, in the order they were submitted.
 *
 * <p>Each transaction sees the changes of all earlier ones, committed or not. A crash keeps some
 * prefix of the transactions, each whole, which includes every one that was reported done.
 */
public interface Store {
  /**
   * The map, as one transaction sees it. Keys start with a byte other than zero, and sort as
   * unsigned bytes. A transaction does its reading first, and a visitor changes nothing: whether it
   * sees its own changes is not defined. Arrays are handed over, never changed.
   */
  interface Transaction {
    byte @Nullable [] get(byte[] key);

    /** Shows the visitor the entries in [from, to) in order, for as long as it returns true. */
    void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor);

    /** The same from the last entry to the first. */
    void scanBackwards(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor);

    void put(byte[] key, byte[] value);

    void delete(byte[] key);

    /**
     * Deletes an entry that has this value, if it is there at all. A store that counts the room
     * that deletes free need then not read it.
     */
    default void delete(byte[] key, byte[] value) {
      delete(key);
    }

    /** Deletes the entries in [from, to). */
    void deleteRange(byte[] from, byte[] to);
  }

  /**
   * Runs the work, perhaps on another thread, so it must not touch the loop's state. Its result
   * goes to {@code done}, on the loop and in order, once this transaction and all before it are
   * durable.
   */
  <T> void submit(Function<Transaction, T> work, Consumer<T> done);

  /** The same for work that has no result. */
  default void write(Consumer<Transaction> work, Runnable done) {
    submit(
        transaction -> {
          work.accept(transaction);
          return true;
        },
        written -> done.run());
  }

  /**
   * Whether the store should be sent no new values. It says so early enough to have room still for
   * the writes on their way, and for the deletes and acceptor states that it must go on taking.
   * Never blocks.
   */
  boolean isFull();

  /** Whether the disk has stopped finishing transactions, as far as is known. Never blocks. */
  default boolean isStalled() {
    return false;
  }
}
