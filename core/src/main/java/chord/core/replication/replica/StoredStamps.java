package chord.core.replication.replica;

import chord.core.port.Store.Transaction;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Stamp;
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
  private final Map<Key, Stamp> scanned = new HashMap<>();
  private final boolean scannedAll;
  private long bytes;

  StoredStamps(Transaction store, List<KeyRecord> records) {
    this.store = store;
    this.scannedAll = records.size() >= LEAST_RUN && isInOrder(records) && scan(records);
  }

  /** Null if the store has no record of the key, which must be one of the write's. */
  @Nullable Stamp of(Key key) {
    if (scannedAll) {
      return scanned.get(key);
    }
    byte[] present = store.get(StoreFormat.recordKey(key));
    return present == null ? null : StoreFormat.readStamp(present);
  }

  private static boolean isInOrder(List<KeyRecord> records) {
    for (int i = 1; i < records.size(); i++) {
      if (records.get(i - 1).key().compareTo(records.get(i).key()) > 0) {
        return false;
      }
    }
    return true;
  }

  private boolean scan(List<KeyRecord> records) {
    store.scan(
        StoreFormat.recordKey(records.get(0).key()),
        StoreFormat.recordKey(records.get(records.size() - 1).key().successor()),
        (key, record) -> {
          scanned.put(StoreFormat.readRecordKey(key), StoreFormat.readStamp(record));
          bytes += key.length + record.length;
          return bytes <= MOST_SCANNED;
        });
    return bytes <= MOST_SCANNED;
  }
}
