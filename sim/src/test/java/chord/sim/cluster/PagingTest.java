package chord.sim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Point;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Attribute.Text;
import chord.core.table.Expectation;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemPath;
import chord.core.table.ItemSize;
import chord.core.table.Paging;
import chord.core.table.Segment;
import chord.core.table.SortRange;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome.Found;
import chord.core.table.TableOutcome.Page;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableRequest;
import chord.core.table.TableRequest.Query;
import chord.core.table.TableRequest.Scan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Segments, limits and keys to start after, on sixty messages of six users in seven rooms. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PagingTest {
  private static final String INDEX = Chat.BY_ROOM.index();
  private static final ItemCondition NOTHING = new ItemCondition.Exists(ItemPath.of("none"));
  private static final Paging ALL = Paging.of(0, null);

  private final TestRing ring = TestRing.of(7, 3);
  private final Chat chat = new Chat(ring);
  private final List<Item> indexed = new ArrayList<>();

  @BeforeAll
  void fill() {
    List<TableRequest.PutItem> puts =
        IntStream.range(0, 60).mapToObj(i -> Chat.say("user" + i % 6, i, "room" + i % 7)).toList();
    chat.runAll(puts);
    puts.forEach(put -> indexed.add(put.item()));
    ring.run(Chat.put("user9", 0, "text", new Text("in no room")));
    ring.run(Chat.BY_ROOM);
    ring.healTables();
  }

  @Test
  void segmentsOfATableOrAnIndexHoldEachItemOnce() {
    List<Item> table = read(paging -> scan(null, Segment.WHOLE, paging), ALL);
    assertThat(table).hasSize(61).containsAll(indexed);
    for (int total : List.of(1, 2, 13)) {
      assertThat(inSegments(null, total)).isEqualTo(table);
      assertThat(inSegments(INDEX, total)).containsExactlyInAnyOrderElementsOf(indexed);
    }
  }

  @Test
  void theMostSegmentsCoverTheRingWithNoGapOrOverlap() {
    Point next = Point.ZERO;
    for (int i = 0; i < TableLimits.SEGMENTS; i++) {
      Segment segment = new Segment(i, TableLimits.SEGMENTS);
      if (!segment.range().first().equals(next)) {
        throw new AssertionError(segment + " does not start at " + next);
      }
      next = segment.range().last().next();
    }
    assertThat(next).isEqualTo(Point.ZERO);
    assertThat(ring.run(scan(null, new Segment(999_999, 1_000_000), ALL))).isInstanceOf(Page.class);
    for (Segment bad :
        List.of(
            new Segment(0, 0), new Segment(2, 2), new Segment(-1, 2), new Segment(0, 1_000_001))) {
      assertRefused(scan(null, bad, ALL), Reason.INVALID);
    }
  }

  @Test
  void pagingByKeyGivesWhatCursorsDo() {
    List<Function<Paging, TableRequest>> reads =
        List.of(
            paging -> scan(null, Segment.WHOLE, paging),
            paging -> scan(INDEX, Segment.WHOLE, paging),
            paging -> query(null, "user1", true, paging),
            paging -> query(INDEX, "room1", false, paging),
            paging -> query(INDEX, "room1", true, paging));
    for (Function<Paging, TableRequest> request : reads) {
      List<Item> byKey = new ArrayList<>();
      Page page = (Page) ring.run(request.apply(after(4, null)));
      while (page.lastKey() != null) {
        assertThat(page.read()).isBetween(1, 4);
        page.items().forEach(found -> byKey.add(found.item()));
        page = (Page) ring.run(request.apply(after(4, page.lastKey())));
      }
      assertThat(byKey).hasSizeGreaterThan(8).isEqualTo(read(request, ALL));
    }
  }

  @Test
  void keyToStartAfterNeedNotBeAnItems() {
    Item between = new Item(Map.of("user", new Text("user1"), "time", Decimal.of(45)));
    Item inRoom =
        new Item(Map.of("room", new Text("room1"), "time", Decimal.of(50), "user", new Text("a")));

    assertThat(times(paging -> query(null, "user1", false, paging), between))
        .containsExactly(49, 55);
    assertThat(times(paging -> query(null, "user1", true, paging), between)).startsWith(43, 37);
    assertThat(times(paging -> query(INDEX, "room1", false, paging), inRoom))
        .containsExactly(50, 57);
    assertThat(times(paging -> query(INDEX, "room1", true, paging), inRoom)).startsWith(43);
  }

  @Test
  void keyToStartAfterMustFitWhatIsRead() {
    Item key = new Item(Map.of("user", new Text("user1"), "time", Decimal.of(1)));
    Item mistyped = new Item(Map.of("user", new Text("user1"), "time", new Text("1")));

    assertRefused(query(null, "user2", false, after(0, key)), Reason.BAD_CURSOR);
    assertRefused(query(INDEX, "room1", false, after(0, key)), Reason.MISSING_KEY);
    assertRefused(query(null, "user1", false, after(0, mistyped)), Reason.WRONG_KEY_TYPE);
    assertRefused(query(null, "user1", false, after(0, indexed.get(1))), Reason.INVALID);
    assertThat(
            IntStream.range(0, 3)
                .mapToObj(i -> ring.run(scan(null, new Segment(i, 3), after(0, key)))))
        .filteredOn(Page.class::isInstance)
        .hasSize(1);
  }

  /** A page is filtered on the node's loop, where all else waits meanwhile. */
  @Test
  void costlyFilterEndsThePageEarlyAndMissesNothing() {
    TestRing wide = TestRing.of(8, 1);
    Text large = new Text("a".repeat(200_000));
    new Chat(wide)
        .runAll(
            Stream.concat(
                    IntStream.range(0, 3).mapToObj(i -> Chat.put("large", i, "text", large)),
                    IntStream.range(0, 30)
                        .mapToObj(i -> Chat.put("small", i, "text", new Text("a"))))
                .toList());
    Map<String, ItemCondition> filters =
        Map.of("large", lacks(new Text("b"), TableLimits.SEARCHES), "small", lacks(large, 15));

    filters.forEach(
        (user, filter) -> {
          List<Integer> counts = new ArrayList<>();
          for (Paging paging = ALL; paging != null; ) {
            Query query =
                new Query("chat", null, new Text(user), SortRange.ALL, false, filter, paging);
            Page page = (Page) wide.run(query);
            counts.add(page.items().size());
            paging = paging.rest(page);
          }
          assertThat(counts)
              .isEqualTo(user.equals("large") ? List.of(1, 1, 1) : List.of(12, 12, 6));
        });
  }

  private static ItemCondition lacks(Text part, int times) {
    ItemCondition contains =
        new ItemCondition.Comparison(ItemPath.of("text"), ItemCondition.Operator.CONTAINS, part);
    return new ItemCondition.Not(new ItemCondition.Or(Collections.nCopies(times, contains)));
  }

  @Test
  void limitsCountWhatTheFilterDropsAndThePageNamesItsLastKey() {
    int size = ItemSize.of(indexed.get(1));
    for (Paging paging :
        List.of(
            after(3, null),
            new Paging(0, 0, 2 * size + 1, null, null, null),
            new Paging(0, 0, 30, item -> 10, null, null))) {
      Page page =
          (Page)
              ring.run(
                  new Query(
                      "chat", INDEX, new Text("room1"), SortRange.ALL, false, NOTHING, paging));

      assertThat(page.items()).isEmpty();
      assertThat(page.read()).isEqualTo(3);
      assertThat(page.lastKey()).isEqualTo(indexed.get(15));
      assertThat(paging.rest(page)).isNull();
    }
  }

  @Test
  void limitIsMetExactlyOverPagesThatEndEarly() {
    ring.run(new TableRequest.CreateTable("long", Chat.CREATE.key()));
    chat.runAll(
        IntStream.range(0, 200)
            .mapToObj(
                i ->
                    new TableRequest.PutItem(
                        "long", Chat.say("ann", i, "").item(), Expectation.NONE))
            .toList());
    Function<Paging, TableRequest> scan =
        paging -> new Scan("long", null, Segment.WHOLE, ItemCondition.ALWAYS, paging);

    assertThat(((Page) ring.run(scan.apply(after(150, null)))).read()).isLessThan(150);
    assertThat(read(scan, after(150, null))).hasSize(150);
  }

  private List<Item> inSegments(String index, int total) {
    return IntStream.range(0, total)
        .mapToObj(i -> read(paging -> scan(index, new Segment(i, total), paging), ALL))
        .flatMap(List::stream)
        .toList();
  }

  private List<Integer> times(Function<Paging, TableRequest> request, Item after) {
    return read(request, after(0, after)).stream()
        .map(item -> ((Decimal) item.get("time")).value().intValue())
        .toList();
  }

  private List<Item> read(Function<Paging, TableRequest> request, Paging first) {
    List<Item> items = new ArrayList<>();
    for (Paging paging = first; paging != null; ) {
      Page page = (Page) ring.run(request.apply(paging));
      page.items().stream().map(Found::item).forEach(items::add);
      paging = paging.rest(page);
    }
    return items;
  }

  private static Paging after(int readLimit, Item key) {
    return new Paging(0, readLimit, 0, null, null, key);
  }

  private static Scan scan(String index, Segment segment, Paging paging) {
    return new Scan("chat", index, segment, ItemCondition.ALWAYS, paging);
  }

  private static Query query(String index, String partition, boolean descending, Paging paging) {
    return new Query(
        "chat",
        index,
        new Text(partition),
        SortRange.ALL,
        descending,
        ItemCondition.ALWAYS,
        paging);
  }

  private void assertRefused(TableRequest request, Reason reason) {
    assertThat(ring.run(request))
        .isInstanceOfSatisfying(
            Refused.class, refused -> assertThat(refused.reason()).isEqualTo(reason));
  }
}
