package chord.adapter.rocksdb;

import java.util.Arrays;
import java.util.Comparator;

/** The keys in [from, to), and the direction in which a scan goes through them. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record KeyRange(byte[] from, byte[] to, boolean forwards) {
  Comparator<byte[]> order() {
    Comparator<byte[]> ascending = Arrays::compareUnsigned;
    return forwards ? ascending : ascending.reversed();
  }

  byte[] start() {
    return forwards ? from : to;
  }

  byte[] end() {
    return forwards ? to : from;
  }

  boolean contains(byte[] key) {
    return Arrays.compareUnsigned(from, key) <= 0 && Arrays.compareUnsigned(key, to) < 0;
  }
}
