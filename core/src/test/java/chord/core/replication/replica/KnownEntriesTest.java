package chord.core.replication.replica;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Bytes;
import chord.core.replication.Key;
import chord.core.replication.RecordFormat;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KnownEntriesTest {
  @Test
  void neverClaimsAnEntryThatWasNotAddedOrWasRemoved() {
    Random random = new Random(1);
    KnownEntries known = new KnownEntries(4096);
    Set<Bytes> present = new HashSet<>();
    int claimed = 0;
    for (int i = 0; i < 100_000; i++) {
      Bytes entry = Bytes.utf8(Integer.toString(random.nextInt(1000), 36));
      if (random.nextInt(3) == 0) {
        known.remove(storedKey(entry));
        present.remove(entry);
      } else if (known.add(storedKey(entry))) {
        present.add(entry);
      } else {
        assertThat(present.contains(entry)).isTrue();
        claimed++;
      }
    }
    assertThat(claimed).isPositive();
  }

  @Test
  void knowsNearlyAllOfAWorkingSetOnceItHasGrownToFit() {
    KnownEntries known = new KnownEntries(16 << 20);
    long unknown = 0;
    for (int pass = 0; pass < 4; pass++) {
      unknown =
          IntStream.range(0, 10_000)
              .filter(i -> known.add(storedKey(Bytes.utf8("user:" + i))))
              .count();
    }
    assertThat(unknown).isLessThan(100);
  }

  private static byte[] storedKey(Bytes name) {
    return RecordFormat.recordKey(Key.plain(name));
  }
}
