package chord.core.replication.replica;

import chord.core.id.Bytes;
import chord.core.port.Store.Transaction;
import chord.core.replication.RecordFormat;
import chord.core.replication.Stamp;
import chord.core.replication.StoredRecord;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the stamps that a store has under the keys of a write. A move's page is a run of keys in
 * order, of which its newcomer has hardly any. One short scan then spares a read for each.
 */
final class StoredStamps {
  /** Starting a scan costs about as much as this many reads. */
  private static final int LEAST_RUN = 8;

  /** The scan gives up after this many bytes, since its span may be full of other records. */
  private static final int MOST_SCANNED = 16 << 10;

  private final Transaction store;
  private final Map<Bytes, Stamp> scanned = new HashMap<>();
  private final boolean scannedAll;
  private long bytes;

  StoredStamps(Transaction store, List<StoredRecord> records) {
    this.store = store;
    this.scannedAll = records.size() >= LEAST_RUN && isInOrder(records) && scan(records);
  }

  /** Null if the store has no record of the key, which must be one of the write's. */
  @Nullable Stamp of(byte[] storedKey) {
    if (scannedAll) {
      return scanned.get(Bytes.wrap(storedKey));
    }
    byte[] present = store.get(storedKey);
    return present == null ? null : RecordFormat.readStamp(present);
  }

  private static boolean isInOrder(List<StoredRecord> records) {
    for (int i = 1; i < records.size(); i++) {
      if (Arrays.compareUnsigned(records.get(i - 1).storedKey(), records.get(i).storedKey()) > 0) {
        return false;
      }
    }
    return true;
  }

  private boolean scan(List<StoredRecord> records) {
    store.scan(
        records.get(0).storedKey(),
        IndexFormat.successor(records.get(records.size() - 1).storedKey()),
        (key, record) -> {
          scanned.put(Bytes.wrap(key), RecordFormat.readStamp(record));
          bytes += key.length + record.length;
          return bytes <= MOST_SCANNED;
        });
    return bytes <= MOST_SCANNED;
  }
}
