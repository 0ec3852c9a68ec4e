package chord.adapter.rocksdb;

import static chord.adapter.rocksdb.StoreFiles.bytes;
import static chord.adapter.rocksdb.StoreFiles.random;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The collector is told the time, which here passes only as the test says. */
class ValueCollectorTest {
  private static final int MIB = 1 << 20;
  private static final int VALUE = MIB / 16;
  private static final int KEYS = 384;

  /** Its files of values end at 1 MiB, and its reserve is 32 MiB. */
  private static final Volume VOLUME = new Volume(64 * MIB, () -> 64 * MIB);

  private static final long PLENTY = 1L << 40;

  @TempDir Path directory;
  private SeparatingStore store;
  private ValueCollector collector;
  private long now;
  private long free = PLENTY;

  @BeforeEach
  void fill() {
    open();
    forEvery(1, i -> store.put(key(i), value(i)));
    pass(1);
  }

  @AfterEach
  void close() {
    store.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"delete", "tombstone", "small value"})
  void spaceComesBackWithinTenSecondsOfTheLastChange(String change) throws IOException {
    forEvery(
        4,
        i -> {
          switch (change) {
            case "delete" -> store.delete(key(i));
            case "tombstone" -> store.put(key(i), new byte[17]);
            default -> store.put(key(i), new byte[100]);
          }
        });

    pass(11);

    assertThat(onDisk()).isBetween(18L * MIB, 18L * MIB + MIB / 4);
    IntStream.range(0, KEYS)
        .filter(i -> i % 4 != 0)
        .forEach(i -> assertThat(store.get(key(i))).isEqualTo(value(i)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void droppedRangeGivesItsSpaceBackThoughTheNodeCrashedMeanwhile(boolean crash)
      throws IOException {
    store.deleteRange(key(0), key(KEYS / 2));
    store.commit();
    if (crash) {
      close();
      open();
    }

    pass(2);

    assertThat(onDisk()).isEqualTo(12L * MIB);
  }

  @Test
  void littleGarbageIsLeftUnlessItWouldFillTheVolume() throws IOException {
    forEvery(32, i -> store.delete(key(i)));
    pass(30);
    assertThat(onDisk()).isEqualTo(24L * MIB);

    free = VOLUME.reserve() / 8;
    pass(30);
    assertThat(onDisk()).as("with no room to move values").isEqualTo(24L * MIB);

    free = VOLUME.reserve() - 1;
    pass(2);
    assertThat(onDisk()).isEqualTo(24L * MIB - KEYS / 32 * VALUE);
  }

  @Test
  void garbageStaysAtHalfThoughWritesLeaveNoTimeToRest() throws IOException {
    Random random = new Random(1);
    for (int group = 0; group < 150; group++) {
      IntStream.range(0, 16).forEach(i -> store.put(key(random.nextInt(KEYS)), random(VALUE)));
      store.commit();
      collector.step(now, free);
    }

    assertThat(onDisk()).isBetween(44L * MIB, 52L * MIB);
  }

  @Test
  void cleaningWaitsForTheLastOfSeveralDrops() throws IOException {
    for (int drop = 0; drop < 3; drop++) {
      int offset = drop;
      IntStream.range(0, KEYS / 16)
          .map(file -> 16 * file + offset)
          .forEach(i -> store.deleteRange(key(i), key(i + 1)));
      store.commit();
      pass(12);
      assertThat(onDisk()).isEqualTo(24L * MIB);
    }

    pass(8);

    assertThat(onDisk()).isLessThan(20L * MIB);
  }

  @Test
  void overwritesDoNotFillAVolumeThatIsMostlyLiveValues() throws IOException {
    Random random = new Random(1);
    long room = 31L * MIB;
    for (int group = 0; group < 100; group++) {
      IntStream.range(0, 16).forEach(i -> store.put(key(random.nextInt(KEYS)), value(i)));
      store.commit();
      assertThat(onDisk()).isLessThan(room);
      collector.step(now, VOLUME.reserve() + room - onDisk());
    }
  }

  @Test
  void storeThatIsLeftAloneGetsNoMoreWork() {
    store.put(bytes("small"), bytes("v"));
    store.commit();
    pass(600);

    assertThat(collector.step(now + Duration.ofDays(1).toNanos(), free))
        .isEqualTo(ValueCollector.NEVER);
  }

  private void open() {
    store = SeparatingStore.open(new Database(directory, path -> VOLUME));
    collector = new ValueCollector(store, VOLUME.reserve(), now);
  }

  private void forEvery(int stride, IntConsumer change) {
    IntStream.range(0, KEYS).filter(i -> i % stride == 0).forEach(change);
    store.commit();
  }

  /** Lets the collector finish its work after each second. */
  private void pass(int seconds) {
    for (int second = 0; second < seconds; second++) {
      now += Duration.ofSeconds(1).toNanos();
      for (long rest = 0; rest != ValueCollector.NEVER; rest = collector.step(now, free)) {
        now += rest;
      }
    }
  }

  private long onDisk() throws IOException {
    return StoreFiles.valueFiles(directory).stream().mapToLong(f -> f.toFile().length()).sum();
  }

  private static byte[] value(int i) {
    return ByteBuffer.allocate(VALUE).putInt(i).array();
  }

  private static byte[] key(int i) {
    return bytes("k%04d".formatted(i));
  }
}
