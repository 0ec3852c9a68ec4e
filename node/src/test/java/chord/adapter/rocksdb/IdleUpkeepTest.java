package chord.adapter.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.FlushOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileMetaData;

class IdleUpkeepTest {
  private static final int MIB = 1 << 20;

  @TempDir Path directory;
  private Database database;
  private JournaledStore store;
  private IdleUpkeep upkeep;

  @BeforeEach
  void open() {
    database = new Database(directory, Volume::of);
    store = JournaledStore.open(database);
    upkeep = new IdleUpkeep(database.rocks());
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void memtableIsFlushedOnlyOnceEvenSmallWritesHaveStopped() throws RocksDBException {
    put(0, 5 * MIB);
    for (int i = 1; i <= 5; i++) {
      put(i, 1);
      upkeep.review();
    }
    assertThat(levelZero()).isEmpty();

    upkeep.review();
    assertThat(levelZero()).hasSize(1);
  }

  @Test
  void filesOfLevelZeroAreMergedIntoOneThatHasTheLatestValues() throws RocksDBException {
    for (int file = 1; file <= 4; file++) {
      put(0, file);
      put(file, MIB);
      if (file == 4) {
        store.deleteRange(key(1), key(2));
        store.commit();
      }
      try (FlushOptions options = new FlushOptions()) {
        database.rocks().flush(options);
      }
    }
    upkeep.review();
    assertThat(levelZero()).as("the memtable is empty, but there have been writes").hasSize(4);

    upkeep.review();

    assertThat(levelZero()).hasSize(1);
    assertThat(levelZero().get(0).size()).as("compressed").isLessThan(MIB);
    close();
    open();
    assertThat(store.get(key(0))).hasSize(4);
    assertThat(store.get(key(1))).isNull();
    assertThat(store.get(key(2))).hasSize(MIB);
  }

  private void put(int key, int bytes) {
    store.put(key(key), new byte[bytes]);
    store.checkpoint();
  }

  private static byte[] key(int number) {
    return new byte[] {'r', (byte) number};
  }

  private List<SstFileMetaData> levelZero() {
    return database.rocks().getColumnFamilyMetaData().levels().get(0).files();
  }
}
