package chord.sim.cluster;

import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Value;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Checks that a disk's indexes agree with its records. It reads their bytes by itself, so that it
 * shares no mistake with the replica.
 *
 * <p>Every record must have its entries. An entry may be out of date, but must have a record,
 * unless its range was dropped and the sweep is still to come, or it is a deadline that a decision
 * once had.
 */
final class IndexAudit {
  private static final long TOMBSTONE = 0;

  private final Machine machine;
  private final List<KeyRecord> records;
  private final Set<Key> named = new TreeSet<>();
  private final Set<Key> items = new TreeSet<>();
  private final Set<Key> tombstones = new TreeSet<>();
  private final Map<Key, List<Long>> byTime = new TreeMap<>();
  private final Map<Key, List<Long>> byKey = new TreeMap<>();
  private final Map<Key, List<Long>> decisions = new TreeMap<>();
  private final List<Range> dropped = new ArrayList<>();
  private boolean built;

  IndexAudit(Machine machine, List<KeyRecord> records) {
    this.machine = machine;
    this.records = records;
    machine.indexEntries().forEach(this::read);
  }

  void check(List<String> problems) {
    if (!built) {
      problems.add(machine + " has not built its indexes");
      return;
    }
    if (!byTime.equals(byKey)) {
      problems.add(machine + " has deadlines " + byTime + " by time, but " + byKey + " by key");
    }
    Set<Key> orphans = new TreeSet<>(items);
    Stream.of(named, tombstones, byKey.keySet())
        .flatMap(Set::stream)
        .filter(key -> dropped.stream().noneMatch(range -> range.contains(key.point())))
        .forEach(orphans::add);
    for (KeyRecord record : records) {
      orphans.remove(record.key());
      if (!isIndexed(record)) {
        problems.add(machine + " lacks an index entry of " + record);
      }
    }
    if (!orphans.isEmpty()) {
      problems.add(machine + " has index entries but no records of " + orphans);
    }
  }

  private boolean isIndexed(KeyRecord record) {
    Key key = record.key();
    Value value = record.value();
    boolean plain = key.space() == Key.PLAIN;
    if ((plain || key.space() == Key.ALWAYS_WRITABLE) && !named.contains(key)) {
      return false;
    } else if (plain
        && value != null
        && value.origin() == Value.MEMCACHED
        && !items.contains(key)) {
      return false;
    } else if (record.intent() != null) {
      return true;
    }
    return value == null
        ? tombstones.contains(key)
        : value.expiresAt() == Value.FOREVER
            || decisions.getOrDefault(key, List.of()).contains(value.expiresAt())
            || byKey.getOrDefault(key, List.of()).stream().anyMatch(at -> at <= value.expiresAt());
  }

  private void read(byte[] entry, byte[] value) {
    ByteBuffer in = ByteBuffer.wrap(entry);
    switch (in.get()) {
      case 'c' -> items.add(Key.read(in));
      case 'd' -> readByTime(in.position(2).getLong(), Key.read(in));
      case 'e' -> {
        Bytes name = Bytes.wrap(Arrays.copyOfRange(entry, 2, entry.length));
        Point point =
            value.length == 0 ? Point.hash(name.unwrap()) : Point.read(ByteBuffer.wrap(value));
        named.add(new Key(point, entry[1], name, Bytes.EMPTY));
      }
      case 'f' -> byKey.put(Key.read(in), List.of(ByteBuffer.wrap(value).getLong()));
      default -> {
        if (in.hasRemaining()) {
          dropped.add(new Range(Point.read(in), Point.read(in)));
        } else {
          built = value.length == 0;
        }
      }
    }
  }

  private void readByTime(long due, Key key) {
    if (due == TOMBSTONE) {
      tombstones.add(key);
    } else {
      (key.space() == Key.DECISIONS ? decisions : byTime)
          .computeIfAbsent(key, same -> new ArrayList<>())
          .add(due);
    }
  }
}
