package chord.core.replication.leader.register;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Range;
import chord.core.replication.Attempt;
import chord.core.replication.Group;
import chord.core.replication.Intent;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Stamp;
import chord.core.replication.Term;
import chord.core.replication.Value;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.WonBallot;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReadCacheTest {
  private static final Key KEY = Key.plain(Bytes.utf8("key"));

  private final ReadCache cache = new ReadCache(Settings.builder().build());
  private final LedRange led = newBallot();

  @ParameterizedTest
  @CsvSource({"100, 100", "100, 90", "100, 5000", "5000, 5000", "5000, 0"})
  void keyHasNoEntryWhileItIsWrittenAndTheNewRecordAfterwards(int before, int after) {
    cache.put(led, KEY, record(1, before));
    ReadCache.Entry old = cache.peek(led, KEY);
    assertThat(old.record()).isEqualTo(record(1, before));

    cache.drop(KEY);
    assertThat(cache.read(led, KEY)).isNull();
    assertThat(cache.peek(led, KEY)).isNull();

    cache.renew(old, record(2, after));
    assertThat(cache.read(led, KEY).record()).isEqualTo(record(2, after));
  }

  @Test
  void entryLastsOnlyAsLongAsItsBallot() {
    cache.put(led, KEY, record(1, 10));
    LedRange later = newBallot();
    assertThat(cache.read(later, KEY)).isNull();

    cache.put(later, KEY, null);
    assertThat(cache.read(later, KEY).record()).isNull();
    assertThat(cache.read(led, KEY)).isNull();
  }

  @Test
  void recordWithAnIntentIsRecalledButNeverRead() {
    Key decision = new Key(KEY.point(), Key.DECISIONS, Bytes.utf8("d"), Bytes.EMPTY);
    KeyRecord locked = record(2, 10).with(Intent.toRead(new Attempt(decision, 7)));
    cache.put(led, KEY, record(1, 10));
    cache.drop(KEY);
    cache.putUnfinished(led, locked);
    assertThat(cache.read(led, KEY)).isNull();
    assertThat(cache.peek(led, KEY).record()).isEqualTo(locked);

    cache.put(led, KEY, locked);
    assertThat(cache.read(led, KEY)).isNull();
    assertThat(cache.peek(led, KEY).record()).isEqualTo(locked);
  }

  /** All keys have one point and so one shortcut, or each its own; and few fit in the cache. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void entryIsNeverAnotherKeysNorOlderThanTheLastWrite(boolean onePoint) {
    ReadCache small = new ReadCache(Settings.builder().cachedBytes(8 << 10).build());
    Map<Key, KeyRecord> latest = new HashMap<>();
    SplittableRandom random = new SplittableRandom(1);
    int hits = 0;
    for (int step = 1; step < 20_000; step++) {
      Key own = Key.plain(Bytes.utf8("key" + random.nextInt(20)));
      Key key = onePoint ? new Key(KEY.point(), Key.PLAIN, own.name(), Bytes.EMPTY) : own;
      ReadCache.Entry entry = small.read(led, key);
      if (entry != null) {
        assertThat(entry.record()).isEqualTo(latest.get(key));
        hits++;
      }
      if (random.nextBoolean()) {
        Value value = Value.of(Bytes.wrap(new byte[random.nextInt(3) * random.nextInt(600)]));
        latest.put(key, KeyRecord.of(key, new Stamp(step), value));
        small.drop(key);
      }
      if (random.nextBoolean()) {
        small.put(led, key, latest.get(key));
      }
    }
    assertThat(hits).isGreaterThan(2_000);
  }

  @Test
  void evictedKeysAreGone() {
    ReadCache small = new ReadCache(Settings.builder().cachedBytes(8 << 10).build());
    List<Key> keys = IntStream.range(0, 500).mapToObj(i -> Key.plain(Bytes.utf8("k" + i))).toList();

    keys.forEach(key -> small.put(led, key, null));

    assertThat(keys).filteredOn(key -> small.peek(led, key) != null).hasSizeBetween(10, 20);
  }

  private static KeyRecord record(long stamp, int bytes) {
    Value value = new Value(Bytes.wrap(new byte[bytes]), 3, Value.MEMCACHED, 99);
    return new KeyRecord(KEY, new Stamp(stamp + 1), new Stamp(stamp), value, 42);
  }

  private static LedRange newBallot() {
    Group group = new Group(Term.FIRST, List.of(new Peer(new NodeId(1), "a:1", 0)), List.of());
    return new LedRange(Range.ALL, new WonBallot(Term.FIRST.ballot(), 100), group);
  }
}
