package chord.core.replication.replica;

import static chord.core.replication.replica.IndexFormat.NOTHING;
import static chord.core.replication.replica.IndexFormat.TOMBSTONE_DUE;

import chord.core.Settings;
import chord.core.id.Range;
import chord.core.port.Store.Transaction;
import chord.core.replication.Key;
import chord.core.replication.RecordFormat;
import chord.core.replication.StoredRecord;
import chord.core.replication.Value;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps three indexes of a replica's records, in the transactions that change the records: keys by
 * name, memcached items, and tombstones and deadlines by time. Like {@link Records}, it runs with
 * the store and not on the loop. {@link IndexFormat} gives the bytes.
 *
 * <p>An index never lacks a record, but may have more, since a blind write does not see what it
 * replaces. So every reader checks an entry against its record. A key other than a decision has at
 * most one entry of each kind, and loses them all with its record. A decision's entries that are
 * out of date go when a pass meets them.
 *
 * <p>A name, or the mark of an item, stays for as long as the key has any record. So a replica
 * whose half-written delete hides an acknowledged value still shows the key to a quorum read.
 */
final class Indexes {
  /** In place of a time: there is no deadline to look after. */
  static final long NEVER = Long.MAX_VALUE;

  private final KnownEntries knownNames;
  private final KnownEntries knownItems;

  Indexes(Settings settings) {
    this.knownNames = new KnownEntries(settings.cachedBytes() / 2);
    this.knownItems = new KnownEntries(settings.cachedBytes() / 2);
  }

  /** When the record next needs upkeep. One with an intent is written again before it does. */
  static long dueOf(StoredRecord record) {
    if (record.isGarbage()) {
      return TOMBSTONE_DUE;
    }
    long deadline = record.expiresAt();
    return deadline == Value.FOREVER ? NEVER : Math.max(TOMBSTONE_DUE + 1, deadline);
  }

  /**
   * Every transaction with a token leaves a decision, whose deadline hardly ever changes. So each
   * of its deadlines simply gets an entry, with no read, and one that is out of date goes when it
   * is due.
   */
  static boolean filesEveryDeadline(int space) {
    return space == Key.DECISIONS;
  }

  /** The transaction stores these records. Only one with a deadline costs a read. */
  void add(Transaction store, Collection<StoredRecord> records) {
    Map<Key, Long> deadlines = new LinkedHashMap<>();
    for (StoredRecord record : records) {
      byte[] storedKey = record.storedKey();
      if (IndexFormat.hasNames(record.space()) && knownNames.add(storedKey)) {
        Key key = record.key();
        store.put(IndexFormat.name(key.space(), key.name()), IndexFormat.nameValue(key));
      }
      if (record.space() == Key.PLAIN && record.holdsItem() && knownItems.add(storedKey)) {
        store.put(IndexFormat.item(storedKey), NOTHING);
      }
      long due = dueOf(record);
      if (due == TOMBSTONE_DUE || (due != NEVER && filesEveryDeadline(record.space()))) {
        store.put(IndexFormat.due(storedKey, due), NOTHING);
      } else if (due != NEVER) {
        deadlines.put(record.key(), due);
      }
    }
    // An entry that is too early stays until it is met, so putting a deadline off writes nothing.
    deadlines.forEach(
        (key, due) -> {
          long filed = filedDeadline(store, key);
          if (due < filed) {
            moveDeadline(store, key, filed, due);
          }
        });
  }

  /** The transaction deletes this record. */
  void remove(Transaction store, StoredRecord record) {
    Key key = record.key();
    if (filesEveryDeadline(key.space())) {
      long due = dueOf(record);
      if (due != NEVER) {
        store.delete(IndexFormat.due(key, due), NOTHING);
      }
      return;
    }
    moveDeadline(store, key, filedDeadline(store, key), NEVER);
    deleteIfPresent(store, IndexFormat.due(key, TOMBSTONE_DUE));
    if (key.space() == Key.PLAIN) {
      knownItems.remove(record.storedKey());
      deleteIfPresent(store, IndexFormat.item(record.storedKey()));
    }
    if (IndexFormat.hasNames(key.space())) {
      knownNames.remove(record.storedKey());
      store.delete(IndexFormat.name(key.space(), key.name()), IndexFormat.nameValue(key));
    }
  }

  /** Drops the range's entries of items, which unlike the others are in ring order. */
  void dropItems(Transaction store, Range range) {
    byte[] from = IndexFormat.item(RecordFormat.recordKey(Key.firstAt(range.first())));
    byte[] to = IndexFormat.itemsEnd(range.last());
    if (hasAny(store, from, to)) {
      store.deleteRange(from, to);
      knownItems.clear();
    }
  }

  /**
   * Corrects an entry by name or by time that its record does not bear out.
   *
   * @param due that of the record, or {@link #NEVER} if there is none
   */
  void correct(Transaction store, byte[] entry, Key key, long due) {
    long filed = IndexFormat.readDue(entry);
    if (filed == TOMBSTONE_DUE || filesEveryDeadline(key.space())) {
      knownNames.remove(RecordFormat.recordKey(key));
      store.delete(entry);
    } else {
      moveDeadline(store, key, filed, due == TOMBSTONE_DUE ? NEVER : due);
    }
  }

  static boolean hasAny(Transaction store, byte[] from, byte[] to) {
    List<byte[]> first = new ArrayList<>();
    store.scan(from, to, (key, value) -> !first.add(key));
    return !first.isEmpty();
  }

  private static long filedDeadline(Transaction store, Key key) {
    byte[] due = store.get(IndexFormat.deadline(key));
    return due == null ? NEVER : ByteBuffer.wrap(due).getLong();
  }

  private static void moveDeadline(Transaction store, Key key, long from, long to) {
    if (from != NEVER) {
      store.delete(IndexFormat.due(key, from), NOTHING);
    }
    if (to != NEVER) {
      store.put(IndexFormat.due(key, to), NOTHING);
      store.put(IndexFormat.deadline(key), ByteBuffer.allocate(Long.BYTES).putLong(to).array());
    } else if (from != NEVER) {
      store.delete(IndexFormat.deadline(key));
    }
  }

  /** A read is cheaper than the trace that a needless delete would leave for scans to pass over. */
  private static void deleteIfPresent(Transaction store, byte[] entry) {
    if (store.get(entry) != null) {
      store.delete(entry, NOTHING);
    }
  }
}
