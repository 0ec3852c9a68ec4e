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
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

  private static KeyRecord record(long stamp, int bytes) {
    Value value = new Value(Bytes.wrap(new byte[bytes]), 3, Value.MEMCACHED, 99);
    return new KeyRecord(KEY, new Stamp(stamp + 1), new Stamp(stamp), value, 42);
  }

  private static LedRange newBallot() {
    Group group = new Group(Term.FIRST, List.of(new Peer(new NodeId(1), "a:1", 0)), List.of());
    return new LedRange(Range.ALL, new WonBallot(Term.FIRST.ballot(), 100), group);
  }
}
