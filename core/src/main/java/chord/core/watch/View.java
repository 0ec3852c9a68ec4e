package chord.core.watch;

import chord.core.id.Bytes;
import chord.core.replication.KeyRecord;
import chord.core.table.Attribute;
import chord.core.table.Item;
import chord.core.table.ItemKey;
import chord.core.table.format.ItemFormat;
import chord.core.table.format.MalformedRecordException;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a watcher has been told: the version of each key that has a value. That is enough to tell
 * news from repeats, and to find the keys that have gone while the watch was not looking.
 */
final class View {
  /** What one remembered key takes on the heap, beyond two copies of its sort key. */
  private static final int OVERHEAD = 160;

  /** The sort value is kept for the notice of a delete, since a tombstone has no attributes. */
  private record Told(long version, @Nullable Attribute sort) {}

  private final Topic topic;
  private final @Nullable ItemKey item;
  private final @Nullable String sortAttribute;
  private final NavigableMap<Bytes, Told> told = new TreeMap<>();
  private long bytes;

  /**
   * Starts with nothing told.
   *
   * @param item what the client asked for; null for a plain key
   * @param sortAttribute given only for a partition
   */
  View(Topic topic, @Nullable ItemKey item, @Nullable String sortAttribute) {
    this.topic = topic;
    this.item = item;
    this.sortAttribute = sortAttribute;
    if (!topic.partition()) {
      // No value has this version, so the first state is news even if it is "absent".
      Attribute sort = item == null ? null : item.sort();
      remember(topic.key().sortKey(), new Told(Notice.NO_VERSION.bits(), sort));
    }
  }

  /** The memory that it holds. */
  long bytes() {
    return bytes;
  }

  int size() {
    return told.size();
  }

  /** A touch, a restamp and a delete of an absent key are not. */
  boolean isNews(KeyRecord record) {
    Told known = told.get(record.key().sortKey());
    return known == null
        ? !record.isTombstone()
        : record.isTombstone() || known.version() != record.version().bits();
  }

  /** The news, in order, if these are all the records with sort keys in [from, to). */
  Collection<KeyRecord> difference(Bytes from, Bytes to, List<KeyRecord> records) {
    NavigableMap<Bytes, KeyRecord> state = new TreeMap<>();
    for (Bytes sort : told.tailMap(from).keySet()) {
      if (sort.compareTo(to) >= 0) {
        break;
      }
      state.put(sort, KeyRecord.of(topic.key().withSortKey(sort), Notice.NO_VERSION, null));
    }
    records.forEach(record -> state.put(record.key().sortKey(), record));
    state.values().removeIf(record -> !isNews(record));
    return state.values();
  }

  /** Takes note of news, and puts it in words. May throw {@link MalformedRecordException}. */
  Notice apply(KeyRecord record) {
    Item found = item == null ? null : ItemFormat.item(record);
    Bytes sortKey = record.key().sortKey();
    Told before = told.remove(sortKey);
    bytes -= before == null ? 0 : weight(sortKey);
    Attribute sort = before != null ? before.sort() : sortOf(found);
    if (!record.isTombstone()) {
      remember(sortKey, new Told(record.version().bits(), sort));
    }
    return item == null
        ? new Notice.KeyChanged(record.value(), record.version())
        : new Notice.ItemChanged(new ItemKey(item.partition(), sort), found, record.version());
  }

  private @Nullable Attribute sortOf(@Nullable Item found) {
    if (found != null && sortAttribute != null) {
      return found.get(sortAttribute);
    }
    return item == null ? null : item.sort();
  }

  private void remember(Bytes sortKey, Told latest) {
    told.put(sortKey, latest);
    bytes += weight(sortKey);
  }

  private static int weight(Bytes sortKey) {
    return OVERHEAD + 2 * sortKey.size();
  }
}
