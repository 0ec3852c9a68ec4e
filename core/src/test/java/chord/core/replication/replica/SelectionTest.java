package chord.core.replication.replica;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.port.MemoryStore;
import chord.core.port.Store;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.RecordFormat;
import chord.core.replication.ReplicaMessage.Scanned;
import chord.core.replication.Span;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class SelectionTest {
  private final Store store = new MemoryStore(Runnable::run, Long.MAX_VALUE);

  @Test
  void longRunsOfOtherSpacesEndPagesThatNameNoneOfTheirKeys() {
    List<Key> wanted = new ArrayList<>();
    for (int i = 0; i < 30_000; i++) {
      Bytes name = Bytes.utf8("key" + i);
      Key key =
          new Key(Point.hash(name.unwrap()), i % 5000 == 0 ? 1 : i % 2 * 2, name, Bytes.EMPTY);
      KeyRecord record = new KeyRecord(key, new Stamp(1), new Stamp(1), Value.of(name));
      store.<Boolean>submit(
          transaction -> {
            transaction.put(RecordFormat.recordKey(key), RecordFormat.record(record));
            return true;
          },
          done -> {});
      if (key.space() == 1) {
        wanted.add(key);
      }
    }

    List<Scanned> pages = new ArrayList<>();
    for (Key from = Key.firstAt(Point.ZERO);
        from != null;
        from = pages.get(pages.size() - 1).next()) {
      assertThat(from.name()).isEqualTo(Bytes.EMPTY);
      store.submit(
          new Selection(Span.onwards(from, 1, Bytes.EMPTY, 20, 1 << 20), 1 << 20)::from,
          page -> pages.add((Scanned) page));
    }

    assertThat(pages).hasSize(8);
    assertThat(pages.stream().flatMap(page -> page.records().stream()).map(KeyRecord::key))
        .containsExactlyElementsOf(new TreeSet<>(wanted));
  }
}
