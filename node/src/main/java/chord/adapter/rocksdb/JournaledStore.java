package chord.adapter.rocksdb;

import chord.core.port.Store;
import java.io.IOException;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The sorted map on disk: a small write-ahead log of our own, the {@link Journal}, in front of
 * RocksDB. One thread makes changes and then commits them, all or none. After any exception it must
 * only be closed.
 *
 * <pre>{@code
 * change -+-> Overlay (memory; read first) -- checkpoint, one sync --> RocksDB, with the epoch
 *         |
 *         +-- commit, one sync --> Journal (the changes of that epoch)
 * }</pre>
 *
 * <p>A change is durable when {@link #commit} returns, and from then on is always in one of two
 * places:
 *
 * <ul>
 *   <li>A small commit is one journal entry, tagged with the present {@link Epoch}. Its changes
 *       stay in the {@link Overlay}. This is the usual case, and is why the journal exists: it is
 *       overwritten in place, which syncs faster than RocksDB's growing log, and RocksDB gets few,
 *       sorted batches.
 *   <li>A checkpoint writes the whole overlay to RocksDB, together with the next epoch's number. So
 *       one atomic write both takes the journal's entries over and voids them. A commit that the
 *       journal cannot take, for its size or because it deletes a range, is made as a checkpoint.
 * </ul>
 *
 * <p>A start replays the entries of the epoch that RocksDB holds. After a crash within a checkpoint
 * that is either the old epoch, whose entries are all still there, or the new one, which needs
 * none.
 *
 * <p>The journal starts again only after the checkpoint is durable, with an empty entry of the new
 * epoch. If RocksDB ever lacks an epoch that the journal names, it has lost an acknowledged write:
 * that is how {@link StartupCheck} tells damage from a torn write.
 */
final class JournaledStore implements Store.Transaction, AutoCloseable {
  private final Database database;
  private final Overlay overlay;
  private final Journal journal;
  private final Garbage garbage;
  private Epoch epoch;
  private boolean checkpointDue;
  private long bytes;

  /** Takes the database over, and brings it up to date with its journal. */
  static JournaledStore open(Database database) {
    try {
      return new JournaledStore(database);
    } catch (IOException e) {
      database.close();
      throw database.refusal(e);
    } catch (RuntimeException e) {
      database.close();
      throw e;
    }
  }

  private JournaledStore(Database database) throws IOException {
    this.database = database;
    this.journal = new Journal(database.journal());
    this.overlay = new Overlay(database.rocks(), database::failure);
    this.garbage = new Garbage(overlay, database.size());
    epoch = Epoch.load(overlay);
    if (epoch.isFirst()) {
      journal.allocate();
    }
    journal.replay(
        epoch,
        (key, value) -> {
          garbage.noteChange(key, value);
          apply(key, value);
        });
    // What was replayed may never have been synced, and a torn entry must not be written over.
    checkpoint();
  }

  private void apply(byte[] key, byte @Nullable [] value) {
    if (value == null) {
      overlay.delete(key);
    } else {
      overlay.put(key, value);
    }
  }

  Garbage garbage() {
    return garbage;
  }

  /** How much has been read and written since the last commit, all of which may be in memory. */
  long bytes() {
    return bytes;
  }

  /** Whether RocksDB has all the changes. */
  boolean isCheckpointed() {
    return overlay.isEmpty() && garbage.isStored();
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    byte[] value = overlay.get(key);
    bytes += value == null ? 0 : value.length;
    return value;
  }

  @Override
  public void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
    overlay.scan(from, to, counting(visitor));
  }

  @Override
  public void scanBackwards(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
    overlay.scanBackwards(from, to, counting(visitor));
  }

  @Override
  public void put(byte[] key, byte[] value) {
    garbage.noteChange(key, value);
    change(key, value);
  }

  @Override
  public void delete(byte[] key) {
    garbage.noteChange(key, null);
    change(key, null);
  }

  @Override
  public void delete(byte[] key, byte[] value) {
    garbage.noteDeleted(key, value);
    change(key, null);
  }

  @Override
  public void deleteRange(byte[] from, byte[] to) {
    overlay.deleteRange(from, to);
    garbage.noteDropped(new KeyRange(from, to, true), database.size(from, to));
    checkpointDue = true;
  }

  /** Returns once the changes, if there are any, are on the disk. */
  void commit() {
    bytes = 0;
    if (checkpointDue) {
      checkpoint();
      return;
    }
    try {
      journal.commit(epoch);
    } catch (IOException e) {
      throw database.failure(e);
    }
  }

  /** Commits, and leaves nothing in the journal. */
  void checkpoint() {
    epoch = epoch.advance(overlay);
    garbage.store();
    overlay.commit();
    garbage.publish();
    checkpointDue = false;
    try {
      journal.begin(epoch);
    } catch (IOException e) {
      throw database.failure(e);
    }
  }

  /** Writes nothing, so changes that were not committed are lost, just as in a crash. */
  @Override
  public void close() {
    database.close();
  }

  private void change(byte[] key, byte @Nullable [] value) {
    apply(key, value);
    bytes += key.length + (value == null ? 0 : value.length);
    checkpointDue = checkpointDue || !journal.add(key, value);
  }

  private BiPredicate<byte[], byte[]> counting(BiPredicate<byte[], byte[]> visitor) {
    return (key, value) -> {
      bytes += key.length + value.length;
      return visitor.test(key, value);
    };
  }
}
