package chord.core.replication;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Bytes;
import chord.core.id.Point;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class StoredRecordTest {
  private final Random random = new Random(1);

  @Test
  void whatIsReadInPlaceAgreesWithTheDecodedRecord() {
    for (int i = 0; i < 2000; i++) {
      KeyRecord record = anyRecord();
      StoredRecord stored = StoredRecord.of(record);
      assertThat(stored.decode()).isEqualTo(record);
      assertAgreesWithItsDecoding(stored, sizesOf(stored));
    }
  }

  /** A replica stores what passes the check, and must be able to read it ever after. */
  @Test
  void damagedRecordFailsTheCheckOrStillDecodes() {
    int refused = 0;
    int passed = 0;
    for (int i = 0; i < 20_000; i++) {
      StoredRecord sound = StoredRecord.of(anyRecord());
      StoredRecord damaged =
          random.nextInt(4) == 0
              ? new StoredRecord(damage(sound.storedKey()), sound.bytes())
              : new StoredRecord(sound.storedKey(), damage(sound.bytes()));
      List<Integer> sizes;
      try {
        sizes = sizesOf(damaged);
      } catch (IllegalArgumentException | IndexOutOfBoundsException malformed) {
        refused++;
        continue;
      }
      passed++;
      assertAgreesWithItsDecoding(damaged, sizes);
    }
    assertThat(refused).isGreaterThan(1000);
    assertThat(passed).isGreaterThan(1000);
  }

  private static void assertAgreesWithItsDecoding(StoredRecord stored, List<Integer> sizes) {
    KeyRecord record = stored.decode();
    Intent intent = record.intent();
    Value value = record.value();
    assertThat(stored.storedKey()).isEqualTo(RecordFormat.recordKey(record.key()));
    assertThat(stored.point()).isEqualTo(record.key().point());
    assertThat(stored.space()).isEqualTo(record.key().space());
    assertThat(stored.stamp()).isEqualTo(record.stamp());
    assertThat(stored.hasIntent()).isEqualTo(intent != null);
    assertThat(stored.isGarbage()).isEqualTo(record.isGarbage());
    assertThat(stored.expiresAt())
        .isEqualTo(value == null || intent != null ? Value.FOREVER : value.expiresAt());
    assertThat(stored.holdsItem())
        .isEqualTo(isItem(value) || (intent != null && isItem(intent.value())));
    assertThat(sizes)
        .contains(sizeOf(value), intent == null ? sizeOf(value) : sizeOf(intent.value()));
  }

  private static List<Integer> sizesOf(StoredRecord stored) {
    List<Integer> sizes = new ArrayList<>();
    stored.check((space, keyPart, valueBytes) -> sizes.add(valueBytes));
    return sizes;
  }

  private static boolean isItem(@Nullable Value value) {
    return value != null && value.origin() == Value.MEMCACHED;
  }

  private static int sizeOf(@Nullable Value value) {
    return value == null ? 0 : value.bytes().size();
  }

  private byte[] damage(byte[] bytes) {
    if (random.nextBoolean()) {
      return Arrays.copyOf(bytes, random.nextInt(bytes.length + 20));
    }
    byte[] damaged = bytes.clone();
    damaged[random.nextInt(bytes.length)] = (byte) (random.nextInt(8) - 2);
    return damaged;
  }

  private KeyRecord anyRecord() {
    Value value = anyValue();
    long writtenAt = value != null && random.nextBoolean() ? 7 : KeyRecord.UNTIMED;
    KeyRecord record =
        new KeyRecord(anyKey(random.nextInt(256)), anyStamp(), anyStamp(), value, writtenAt);
    Attempt attempt = new Attempt(anyKey(Key.DECISIONS), random.nextLong());
    return switch (random.nextInt(3)) {
      case 0 -> record;
      case 1 -> record.with(Intent.toRead(attempt));
      default -> record.with(new Intent(attempt, anyStamp(), anyValue()));
    };
  }

  private Key anyKey(int space) {
    return new Key(Point.random(random), space, anyBytes(), anyBytes());
  }

  private Stamp anyStamp() {
    return new Stamp(random.nextLong());
  }

  private @Nullable Value anyValue() {
    return random.nextInt(3) == 0
        ? null
        : new Value(anyBytes(), random.nextInt(), random.nextInt(3), random.nextInt(3));
  }

  private Bytes anyBytes() {
    byte[] bytes = new byte[random.nextInt(6)];
    random.nextBytes(bytes);
    return Bytes.wrap(bytes);
  }
}
