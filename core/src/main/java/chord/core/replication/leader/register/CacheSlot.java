package chord.core.replication.leader.register;

import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.RecordFormat;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.WonBallot;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A key's room in the {@link ReadCache}. A write empties it and mostly fills it again, which is far
 * cheaper than to have the key evicted and admitted. The key and a small record are kept encoded:
 * one array costs the garbage collector and the CPU's cache much less than a dozen objects.
 */
final class CacheSlot {
  static final int MOST_ENCODED = 1 << 10;

  final int room;
  int writesSinceRead;

  private final int keyBytes;

  /** Null while it is empty. */
  private @Nullable WonBallot wonBallot;

  /** The key, and then any small record. */
  private byte[] encoded;

  private @Nullable KeyRecord large;

  CacheSlot(Key key, int room) {
    this.room = room;
    this.encoded = key.toBytes();
    this.keyBytes = encoded.length;
  }

  boolean isFor(Key key) {
    return Arrays.equals(encoded, 0, keyBytes, key.toBytes(), 0, key.bytes());
  }

  /** Up to an eighth of the room may go to waste. */
  boolean fits(int weight) {
    return weight <= room && weight >= room - room / 8;
  }

  void fill(ReadCache.Entry entry) {
    wonBallot = entry.wonBallot();
    writesSinceRead = entry.writesSinceRead();
    large = room > MOST_ENCODED ? entry.record() : null;
    KeyRecord small = room > MOST_ENCODED ? null : entry.record();
    int size = keyBytes + (small == null ? 0 : RecordFormat.recordBytes(small));
    encoded = encoded.length == size ? encoded : Arrays.copyOf(encoded, size);
    if (small != null) {
      RecordFormat.writeRecord(afterKey(), small);
    }
  }

  void empty() {
    wonBallot = null;
    large = null;
  }

  ReadCache.@Nullable Entry entry(LedRange led, Key key) {
    if (!led.wonBallot().equals(wonBallot)) {
      return null;
    }
    KeyRecord record =
        encoded.length == keyBytes ? large : RecordFormat.readRecord(key, afterKey());
    return new ReadCache.Entry(led.wonBallot(), record, writesSinceRead);
  }

  private ByteBuffer afterKey() {
    return ByteBuffer.wrap(encoded).position(keyBytes);
  }
}
