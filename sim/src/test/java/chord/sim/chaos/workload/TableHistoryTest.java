package chord.sim.chaos.workload;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.replication.Stamp;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Expectation;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemKey;
import chord.core.table.TableOutcome.Found;
import chord.core.table.TableOutcome.Unknown;
import chord.core.table.TableOutcome.Written;
import chord.sim.chaos.workload.TableHistory.Reading;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** One item is in room 1 from time 2, and in room 2 from some time between 10 and 12. */
class TableHistoryTest {
  private static final ItemKey KEY = new ItemKey(Decimal.of(0), null);
  private static final Found FIRST = inRoom(1);
  private static final Found SECOND = inRoom(2);

  private final TableHistory history = new TableHistory(item -> KEY);

  TableHistoryTest() {
    history.wrote(KEY, FIRST.item(), Expectation.NONE, 1, 2, new Written(FIRST.version()));
    history.wrote(KEY, SECOND.item(), Expectation.NONE, 10, 12, new Written(SECOND.version()));
  }

  @Test
  void queryThatOverlapsAWriteMayShowEitherSide() {
    query(1, 9, 11, FIRST);
    query(1, 9, 11);
    query(2, 9, 11, SECOND);
    query(2, 9, 11);

    assertThat(history.violations()).isEmpty();
  }

  @Test
  void itemThatMatchedThroughoutMustComeExactlyOnce() {
    query(2, 13, 14);
    query(1, 3, 4, FIRST, FIRST);

    assertThat(history.violations()).hasSize(2).allMatch(text -> text.contains("throughout"));
  }

  @Test
  void itemThatNeverMatchedMustNotCome() {
    query(1, 13, 14, FIRST);
    query(1, 13, 14, SECOND);
    query(3, 13, 14, inRoom(3));

    assertThat(history.violations()).hasSize(3).allMatch(text -> text.contains("never matched"));
  }

  @Test
  void writeInDoubtExcusesAMissingItemOnlyWhileItCouldLand() {
    Expectation onFirst =
        new Expectation(Expectation.Presence.ANY, FIRST.version(), ItemCondition.ALWAYS);
    history.wrote(KEY, null, onFirst, 5, 6, new Unknown(""));

    query(1, 7, 8);
    assertThat(history.violations()).isEmpty();
    query(2, 13, 14);
    assertThat(history.violations()).hasSize(1);
  }

  private void query(int room, long start, long end, Found... items) {
    Predicate<Item> matches = item -> Decimal.of(room).equals(item.get("room"));
    history.read(new Reading("room " + room, start, end, matches, "room", List.of(items)));
  }

  private static Found inRoom(int room) {
    return new Found(new Item(Map.of("room", Decimal.of(room))), new Stamp(room));
  }
}
