package chord.adapter.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LatestChangesTest {
  private static final byte[] ALPHABET = {0, 1, 127, -128, -1};

  private final ChangeLog log = new ChangeLog();
  private final LatestChanges changes = new LatestChanges(log);
  private final NavigableMap<byte[], byte[]> model = new TreeMap<>(Arrays::compareUnsigned);
  private final Random random = new Random(1);

  @ParameterizedTest
  @ValueSource(ints = {1, 20, 3000})
  void agreesWithASortedMapHoweverManyChangesComeBetweenTwoReads(int mostChanges) {
    for (int step = 0; step < 20 + 1000 / mostChanges; step++) {
      for (int left = random.nextInt(mostChanges + 1); left > 0; left--) {
        change();
      }
      switch (random.nextInt(8)) {
        case 0 -> forget(key(), key());
        case 1, 2, 3 -> assertFound(key());
        default -> assertSorted();
      }
      if (random.nextInt(3 + 200 / mostChanges) == 0) {
        log.clear();
        changes.clear();
        model.clear();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4, 30, 200})
  void sortsKeysThatAllBeginAlike(int common) {
    for (int i = 0; i < 500; i++) {
      byte[] rest = key();
      byte[] key = new byte[common + rest.length];
      System.arraycopy(rest, 0, key, common, rest.length);
      log.add(key, rest);
      model.put(key, rest);
    }

    assertSorted();
  }

  private void change() {
    byte[] key = key();
    byte[] value = null;
    if (random.nextInt(5) > 0) {
      value = new byte[random.nextInt(50) == 0 ? 4090 + random.nextInt(12) : random.nextInt(4)];
      random.nextBytes(value);
    }
    log.add(key, value);
    model.put(key, value);
  }

  private void forget(byte[] from, byte[] to) {
    changes.forget(from, to);
    if (Arrays.compareUnsigned(from, to) < 0) {
      model.subMap(from, to).clear();
    }
  }

  private void assertFound(byte[] key) {
    int change = changes.find(key);
    assertThat(change != LatestChanges.NONE).isEqualTo(model.containsKey(key));
    if (change != LatestChanges.NONE) {
      assertThat(log.value(change)).isEqualTo(model.get(key));
    }
  }

  private void assertSorted() {
    assertThat(changes.size()).isEqualTo(model.size());
    int rank = 0;
    for (Map.Entry<byte[], byte[]> expected : model.entrySet()) {
      int change = changes.at(rank++);
      assertThat(log.key(change)).isEqualTo(expected.getKey());
      assertThat(log.value(change)).isEqualTo(expected.getValue());
    }
    byte[] any = key();
    assertThat(changes.rankOf(any)).isEqualTo(model.headMap(any).size());
  }

  /** Many repeat, many begin alike, and many are the start of another. */
  private byte[] key() {
    byte[] key = new byte[1 + random.nextInt(random.nextBoolean() ? 4 : 12)];
    for (int i = 0; i < key.length; i++) {
      key[i] = ALPHABET[random.nextInt(ALPHABET.length)];
    }
    return key;
  }
}
