package chord.adapter.rocksdb;

import static java.util.Objects.requireNonNull;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.rocksdb.AbstractRocksIterator;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.SstFileReader;
import org.rocksdb.SstFileReaderIterator;

/**
 * A cursor over one of RocksDB's iterators that goes on after a bad block. RocksDB does not say
 * where such a block ends, so the cursor searches for the nearest key that it can seek to.
 */
abstract class SkippingCursor extends Cursor {
  /** The search tells keys apart by at least this many bytes. */
  private static final int PRECISION = 64;

  /** An iterator. RocksDB's two kinds have no common way to give a key or a value. */
  private record Entries(
      AbstractRocksIterator<?> iterator, Supplier<byte[]> key, Supplier<byte[]> value) {}

  private final KeyRange range;
  private @Nullable Entries open;

  private SkippingCursor(KeyRange range, byte[] earliest) {
    super(earliest);
    this.range = range;
  }

  static Cursor over(RocksDB database, ReadOptions reading, KeyRange range) {
    return new SkippingCursor(range, range.start()) {
      @Override
      Entries open() {
        RocksIterator iterator = database.newIterator(reading);
        return new Entries(iterator, iterator::key, iterator::value);
      }
    };
  }

  static Cursor over(TableFile table, Options options, ReadOptions reading, KeyRange range) {
    byte[] edge = range.forwards() ? table.first() : table.last();
    return new SkippingCursor(range, Collections.max(List.of(edge, range.start()), range.order())) {
      private @Nullable SstFileReader reader;

      @Override
      Entries open() throws RocksDBException {
        if (reader == null) {
          reader = new SstFileReader(options);
          reader.open(table.path().toString());
        }
        SstFileReaderIterator iterator = reader.newIterator(reading);
        return new Entries(iterator, iterator::key, iterator::value);
      }

      @Override
      public void close() {
        super.close();
        if (reader != null) {
          reader.close();
        }
      }
    };
  }

  abstract Entries open() throws RocksDBException;

  @Override
  final byte @Nullable [] nextKey() {
    try {
      if (open == null) {
        seek(key());
      } else {
        step();
      }
      if (!range.forwards() && Arrays.equals(currentKey(), range.to())) {
        step();
      }
      if (hasFailed()) {
        skipBadBlock();
      }
    } catch (RocksDBException unreadableFile) {
      return null;
    }
    byte[] key = currentKey();
    return key != null && range.contains(key) ? key : null;
  }

  private byte @Nullable [] currentKey() {
    return open != null && open.iterator().isValid() ? open.key().get() : null;
  }

  @Override
  final byte[] value() {
    return requireNonNull(open).value().get();
  }

  /** Doubles its stride until a seek succeeds, and then bisects back towards the bad block. */
  private void skipBadBlock() throws RocksDBException {
    int width = Math.max(PRECISION, key().length + 1);
    BigInteger bad = number(key(), width);
    BigInteger end = number(range.end(), width);
    BigInteger stride = BigInteger.valueOf(range.forwards() ? 1 : -1);
    BigInteger good;
    while (true) {
      good = range.forwards() ? bad.add(stride).min(end) : bad.add(stride).max(end);
      if (seek(bytes(good, width))) {
        break;
      } else if (good.equals(end)) {
        return;
      }
      bad = good;
      stride = stride.shiftLeft(1);
    }
    while (good.subtract(bad).abs().compareTo(BigInteger.ONE) > 0) {
      BigInteger middle = good.add(bad).shiftRight(1);
      if (seek(bytes(middle, width))) {
        good = middle;
      } else {
        bad = middle;
      }
    }
    seek(bytes(good, width));
  }

  private boolean seek(byte[] target) throws RocksDBException {
    // An iterator that has failed stays so.
    if (open != null && hasFailed()) {
      iterator().close();
      open = null;
    }
    if (open == null) {
      open = open();
    }
    if (range.forwards()) {
      iterator().seek(target);
    } else {
      iterator().seekForPrev(target);
    }
    return !hasFailed();
  }

  private void step() {
    if (range.forwards()) {
      iterator().next();
    } else {
      iterator().prev();
    }
  }

  private boolean hasFailed() {
    try {
      iterator().status();
      return false;
    } catch (RocksDBException e) {
      return true;
    }
  }

  private AbstractRocksIterator<?> iterator() {
    return requireNonNull(open).iterator();
  }

  private static BigInteger number(byte[] key, int width) {
    return new BigInteger(1, Arrays.copyOf(key, width));
  }

  private static byte[] bytes(BigInteger number, int width) {
    byte[] marked = number.setBit(8 * width).toByteArray();
    return Arrays.copyOfRange(marked, 1, marked.length);
  }

  @Override
  public void close() {
    if (open != null) {
      open.iterator().close();
    }
  }
}
