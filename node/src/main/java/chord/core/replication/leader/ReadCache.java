package chord.core.replication.leader;

import chord.core.Settings;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import org.jspecify.annotations.Nullable;

/**
 * Settled records, good for as long as the ballot that settled them lasts (rule 10). An entry is
 * made in its key's turn and dropped before any write to the key goes out, so while this node still
 * leads, it is the key's present state. Only a quorum can say that it does.
 */
final class ReadCache {
  /** The record is null for a key that has none. */
  record Entry(Tenure tenure, @Nullable KeyRecord record) {}

  /** What an entry takes on the heap, beyond its weight in a message. */
  private static final int OVERHEAD = 320;

  private final Cache<Key, Entry> entries;

  ReadCache(Settings settings) {
    entries =
        Caffeine.newBuilder()
            .maximumWeight(settings.cachedBytes())
            .weigher(
                (Key key, Entry entry) ->
                    OVERHEAD
                        + KeyRecord.weight(
                            key, entry.record() == null ? null : entry.record().value()))
            .executor(Runnable::run)
            .build();
  }

  @Nullable Entry get(Piece piece, Key key) {
    Entry entry = entries.getIfPresent(key);
    return entry != null && entry.tenure().equals(piece.tenure()) ? entry : null;
  }

  void put(Piece piece, Key key, @Nullable KeyRecord record) {
    entries.put(key, new Entry(piece.tenure(), record));
  }

  void drop(Key key) {
    entries.invalidate(key);
  }
}
