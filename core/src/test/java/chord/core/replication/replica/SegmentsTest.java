package chord.core.replication.replica;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.port.MapTransaction;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.KeyspaceSize;
import chord.core.replication.Stamp;
import chord.core.replication.StoredRecord;
import chord.core.replication.Value;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import org.junit.jupiter.api.Test;

class SegmentsTest {
  private static final int PAGE = 16;
  private static final Settings SETTINGS =
      Settings.builder().pageRecords(PAGE).pageBytes(400).build();
  private static final List<Range> ALL = List.of(Range.ALL);

  private final NavigableMap<byte[], byte[]> contents = new TreeMap<>(Arrays::compareUnsigned);
  private int recordsRead;
  private final MapTransaction store =
      new MapTransaction(contents) {
        @Override
        protected void change(byte[] key, byte[] value) {
          set(key, value);
        }

        @Override
        public void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
          super.scan(
              from,
              to,
              (key, value) -> {
                recordsRead += key[0] == StoreFormat.SEGMENT ? 0 : 1;
                return visitor.test(key, value);
              });
        }
      };
  private Segments segments;
  private Records records;
  private long stamps;

  SegmentsTest() {
    restart();
  }

  @Test
  void countsAreExactAfterAnyChangesAndRestarts() {
    Random random = new Random(1);
    Map<Key, Integer> model = new HashMap<>();
    for (int round = 0; round < 100; round++) {
      Range held = Range.of(Point.random(random)).hull(Range.of(Point.random(random)));
      for (int step = 0; step < 60; step++) {
        Key key = random.nextBoolean() ? plain(random.nextInt(150)) : item(random.nextInt(150));
        int size = random.nextInt(10) == 0 ? 500 : random.nextInt(20);
        int choice = random.nextInt(200);
        if (choice == 0) {
          records.drop(store, held);
          model.keySet().removeIf(each -> held.contains(each.point()));
        } else if (choice == 1) {
          restart();
        } else if (choice < 30) {
          segments.recount(store, List.of(held));
        } else if (choice < 80) {
          KeyRecord tombstone = write(key, null);
          records.remove(store, choice < 60 ? List.of(tombstone) : List.of());
          model.remove(key);
        } else {
          write(key, Value.of(Bytes.wrap(new byte[size])));
          model.put(key, size + 4 + key.sortKey().size());
        }
      }

      Segments.Progress counted = settle(List.of(held));

      assertThat(counted.keys()).isEqualTo(model.size());
      assertThat(counted.bytes()).isEqualTo(model.values().stream().mapToLong(n -> n).sum());
      assertThat(segments.sizes(List.of(held)).stream().mapToLong(KeyspaceSize::keys).sum())
          .isEqualTo(model.keySet().stream().filter(key -> held.contains(key.point())).count());
    }
  }

  @Test
  void fewChangesAreCountedAtOnceAndManyLater() {
    fill(2000);
    recordsRead = 0;

    write(item(1000), null);
    write(item(1500), null);
    write(item(1500), Value.of(Bytes.EMPTY));
    assertThat(settle(ALL).keys()).isEqualTo(1999);
    assertThat(recordsRead).isZero();

    for (int i = 0; i <= PAGE; i++) {
      write(item(i), null);
    }
    assertThat(restart().exact()).isFalse();
    assertThat(settle(ALL).keys()).isEqualTo(1998 - PAGE);
  }

  @Test
  void changeToAHugePartitionRereadsOnePageAndARestartNone() {
    fill(2000);
    restart();
    recordsRead = 0;

    write(item(1000), null);
    assertThat(restart().exact()).isFalse();
    assertThat(settle(ALL).keys()).isEqualTo(1999);
    assertThat(recordsRead).isBetween(1, PAGE + 1);

    recordsRead = 0;
    assertThat(restart().keys()).isEqualTo(1999);
    settle(ALL);
    assertThat(recordsRead).isZero();
  }

  @Test
  void storeWithNoCountsIsCountedInBoundedSteps() {
    fill(500);
    contents.keySet().removeIf(key -> key[0] == StoreFormat.SEGMENT);
    restart();
    recordsRead = 0;

    segments.recount(store, ALL);

    assertThat(recordsRead).isBetween(1, PAGE + 1);
    assertThat(settle(ALL).keys()).isEqualTo(500);
  }

  @Test
  void emptiedSegmentsJoinIntoOne() {
    fill(500);
    for (int i = 0; i < 500; i++) {
      records.remove(store, List.of(write(item(i), null)));
    }

    settle(ALL);

    assertThat(contents).hasSize(1);
  }

  @Test
  void keysStayInTheirRangeWhenAnEmptyNeighbourCrossesItsStart() {
    Point point = plain(1).point();
    Range held = new Range(point.previous().previous(), Point.MAX);
    records.drop(store, new Range(Point.ZERO, point.previous()));
    write(plain(1), Value.of(Bytes.EMPTY));

    settle(List.of(held));

    assertThat(segments.sizes(List.of(held))).map(KeyspaceSize::keys).containsExactly(1L);
  }

  private void fill(int items) {
    for (int i = 0; i < items; i++) {
      write(item(i), Value.of(Bytes.EMPTY));
    }
    settle(ALL);
  }

  private Segments.Progress restart() {
    segments = new Segments(SETTINGS);
    records = new Records(SETTINGS, segments, new Indexes(SETTINGS));
    return segments.load(store);
  }

  private Segments.Progress settle(List<Range> held) {
    Segments.Progress progress;
    do {
      progress = segments.recount(store, held);
    } while (!progress.exact());
    return progress;
  }

  private KeyRecord write(Key key, Value value) {
    KeyRecord record = KeyRecord.of(key, new Stamp(++stamps), value);
    records.write(store, List.of(StoredRecord.of(record)), List.of());
    return record;
  }

  private static Key plain(int number) {
    return Key.plain(fourBytes(number));
  }

  /** All are in one partition, whose value takes four bytes. */
  private static Key item(int number) {
    byte[] name = ByteBuffer.allocate(12).putLong(7).array();
    return new Key(Point.hash(name), Key.ITEMS, Bytes.wrap(name), fourBytes(number));
  }

  private static Bytes fourBytes(int number) {
    return Bytes.wrap(ByteBuffer.allocate(4).putInt(number).array());
  }
}
