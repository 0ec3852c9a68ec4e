package chord.ycsb;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.Vector;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import site.ycsb.ByteIterator;
import site.ycsb.DBException;
import site.ycsb.Status;
import site.ycsb.StringByteIterator;

/** The binding on the ring that {@code scripts/ycsb-test.sh} starts. */
@EnabledIfSystemProperty(named = ChordBinding.PEERS, matches = ".+")
@SuppressWarnings("JdkObsolete")
class ChordBindingTest {
  private final ChordBinding db = new ChordBinding();
  private final String table = UUID.randomUUID().toString();

  @BeforeEach
  void connect() throws DBException {
    db.setProperties(System.getProperties());
    db.init();
  }

  @AfterEach
  void disconnect() {
    db.cleanup();
  }

  @Test
  void anUpdateKeepsTheOtherFields() {
    insert(table, "k", Map.of("a", "1", "b", "2"));
    assertThat(db.update(table, "k", fields(Map.of("b", "3")))).isEqualTo(Status.OK);
    assertThat(read("k", null)).isEqualTo(Map.of("a", "1", "b", "3"));
    assertThat(read("k", Set.of("b"))).isEqualTo(Map.of("b", "3"));
  }

  @Test
  void aDeletedRecordIsNeitherReadNorUpdated() {
    insert(table, "k", Map.of("a", "1"));
    assertThat(db.delete(table, "k")).isEqualTo(Status.OK);
    assertThat(db.update(table, "k", fields(Map.of("a", "2")))).isEqualTo(Status.NOT_FOUND);
    assertThat(db.read(table, "k", null, new HashMap<>())).isEqualTo(Status.NOT_FOUND);
  }

  @Test
  void aScanGoesInKeyOrderFromItsStartAndStaysInItsTable() {
    for (String key : List.of("h", "b", "f", "d")) {
      insert(table, key, Map.of("key", key));
    }
    insert(table + "2", "a", Map.of("key", "of another table"));
    assertThat(scan("b", 1)).containsExactly("b");
    assertThat(scan("b", 3)).containsExactly("b", "d", "f");
    assertThat(scan("c", 1)).containsExactly("d");
    assertThat(scan("c", 2)).containsExactly("d", "f");
    assertThat(scan("f", 5_000)).containsExactly("f", "h");
    assertThat(scan("i", 2)).isEmpty();
  }

  @Test
  void aScanOfMoreThanOneResponseHoldsIsWholeAndInOrder() {
    List<String> keys = List.of("a", "b", "c", "d", "e", "f");
    keys.forEach(key -> insert(table, key, Map.of("key", key, "bulk", "x".repeat(1 << 20))));
    assertThat(scan("a", 6)).isEqualTo(keys);
  }

  @Test
  void aRefusedWriteIsNotCountedAsDone() {
    assertThat(db.insert(table, "k".repeat(2_000), fields(Map.of("a", "1"))))
        .isEqualTo(Status.BAD_REQUEST);
  }

  private void insert(String into, String key, Map<String, String> record) {
    assertThat(db.insert(into, key, fields(record))).isEqualTo(Status.OK);
  }

  private Map<String, String> read(String key, Set<String> wanted) {
    Map<String, ByteIterator> record = new HashMap<>();
    assertThat(db.read(table, key, wanted, record)).isEqualTo(Status.OK);
    return StringByteIterator.getStringMap(record);
  }

  private List<String> scan(String start, int count) {
    Vector<HashMap<String, ByteIterator>> records = new Vector<>();
    assertThat(db.scan(table, start, count, Set.of("key"), records)).isEqualTo(Status.OK);
    return records.stream().map(record -> record.get("key").toString()).toList();
  }

  private static Map<String, ByteIterator> fields(Map<String, String> record) {
    return StringByteIterator.getByteIteratorMap(record);
  }
}
