package chord.ycsb;

import java.util.List;
import java.util.Optional;

/** The blocking calls that YCSB needs of a key-value store. One that fails throws. */
public interface RecordStore extends AutoCloseable {
  Optional<byte[]> get(byte[] key);

  void put(byte[] key, byte[] value);

  /** A put of a new key, which some stores have another call for. */
  default void insert(byte[] key, byte[] value) {
    put(key, value);
  }

  default void delete(byte[] key) {
    throw new UnsupportedOperationException("no deletes");
  }

  /** The values of up to so many keys with the prefix, in key order, from the start key on. */
  default List<byte[]> scan(byte[] prefix, byte[] start, int count) {
    throw new UnsupportedOperationException("no scans in key order");
  }

  @Override
  void close();
}
