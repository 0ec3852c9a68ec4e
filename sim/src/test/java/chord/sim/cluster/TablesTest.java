package chord.sim.cluster;

import static chord.sim.cluster.Chat.key;
import static chord.sim.cluster.Chat.put;
import static chord.sim.cluster.Chat.query;
import static chord.sim.cluster.Chat.say;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.ReplicaMessage;
import chord.core.table.Attribute;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Attribute.ListOf;
import chord.core.table.Attribute.MapOf;
import chord.core.table.Attribute.Null;
import chord.core.table.Attribute.Text;
import chord.core.table.Change;
import chord.core.table.Expectation;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemKey;
import chord.core.table.ItemPath;
import chord.core.table.SortRange;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Dropped;
import chord.core.table.TableOutcome.Found;
import chord.core.table.TableOutcome.Page;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableRequest;
import chord.core.table.TableRequest.CreateTable;
import chord.core.table.TableRequest.DeleteItem;
import chord.core.table.TableRequest.DropTable;
import chord.core.table.TableRequest.GetItem;
import chord.core.table.TableRequest.ListTables;
import chord.core.table.TableRequest.PutItem;
import chord.core.table.TableRequest.Query;
import chord.core.table.TableRequest.Scan;
import chord.core.table.TableRequest.UpdateItem;
import chord.core.table.format.TableKeys;
import chord.sim.world.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TablesTest {
  private final TestRing ring = TestRing.of(1, 4);
  private final Chat chat = new Chat(ring);

  @Test
  void badRequestsAreRefusedAndWriteNothing() {
    ring.run(Chat.BY_ROOM);
    ring.healTables();
    Item keyless = new Item(Map.of("user", new Text("ann")));

    assertRefused(new GetItem("nothing", key("ann", 1)), Reason.UNKNOWN_TABLE);
    assertRefused(new DropTable("nothing"), Reason.UNKNOWN_TABLE);
    assertRefused(query("nothing", "lobby", 0, null), Reason.UNKNOWN_INDEX);
    assertRefused(Chat.CREATE, Reason.TABLE_EXISTS);
    assertRefused(Chat.BY_ROOM, Reason.INDEX_EXISTS);
    assertRefused(new CreateTable("a b", Chat.CREATE.key()), Reason.INVALID);
    assertRefused(new PutItem("chat", keyless, Expectation.NONE), Reason.MISSING_KEY);
    assertRefused(put("ann", 1, "time", new Text("noon")), Reason.WRONG_KEY_TYPE);
    assertRefused(put("ann", 1, "room", Decimal.of(7)), Reason.WRONG_KEY_TYPE);
    assertRefused(say("a".repeat(2049), 1, "lobby"), Reason.KEY_TOO_LONG);
    assertRefused(say("ann", 1, "é".repeat(1025)), Reason.KEY_TOO_LONG);
    assertRefused(put("ann", 1, "text", new Text("a".repeat(400 << 10))), Reason.ITEM_TOO_LARGE);
    assertRefused(put("ann", 1, "n", Decimal.parse("1".repeat(39))), Reason.TOO_MANY_DIGITS);
    assertRefused(put("ann", 1, "n", Decimal.parse("1e126")), Reason.NUMBER_OVERFLOW);
    assertRefused(put("ann", 1, "deep", nested(33)), Reason.TOO_DEEP);
    assertRefused(put("ann", 1, "deep", nested(100_000)), Reason.TOO_DEEP);
    assertRefused(put("ann", 1, "text", new Text("\ud83d")), Reason.INVALID);
    assertRefused(update(new Change.Remove(ItemPath.of("time"))), Reason.KEY_CHANGED);
    assertRefused(
        update(
            new Change.Assign(ItemPath.of("n"), new Null()),
            new Change.Add(ItemPath.of("n"), Decimal.of(1))),
        Reason.WRONG_OPERAND_TYPE);
    assertRefused(
        update(
            new Change.Add(ItemPath.of("n"), Decimal.parse("1e40")),
            new Change.Add(ItemPath.of("n"), Decimal.of(1))),
        Reason.TOO_MANY_DIGITS);
    assertRefused(query(null, "ann", 0, Bytes.utf8("nonsense")), Reason.BAD_CURSOR);

    assertThat(chat.stored(TableKeys.ITEMS) + chat.stored(TableKeys.ENTRIES)).isZero();
  }

  @Test
  void conditionsAreAdmittedUpToEachLimit() {
    ItemPath room = ItemPath.of("room");
    Text large = new Text("a".repeat(1 << 20));
    ItemCondition test = new ItemCondition.Comparison(room, ItemCondition.Operator.CONTAINS, room);
    Map<Integer, IntFunction<ItemCondition>> limits =
        Map.of(
            600, n -> new ItemCondition.Or(Collections.nCopies(n, new ItemCondition.Exists(room))),
            300, n -> new ItemCondition.Or(Collections.nCopies(n, test)),
            9998, n -> new ItemCondition.In(room, Collections.nCopies(n, room)),
            2, n -> new ItemCondition.In(room, Collections.nCopies(n, large)),
            601, n -> Stream.iterate(test, ItemCondition.Not::new).skip(n - 1).findFirst().get());

    limits.forEach(
        (most, condition) -> {
          assertThat(deleteIf(condition.apply(most))).isInstanceOf(TableOutcome.Mismatch.class);
          assertThat(deleteIf(condition.apply(most + 1))).isInstanceOf(TableOutcome.Refused.class);
        });
  }

  private TableOutcome deleteIf(ItemCondition condition) {
    return ring.run(
        new TableRequest.DeleteItem(
            "chat",
            Chat.key("ann", 1),
            new Expectation(Expectation.Presence.ANY, null, condition)));
  }

  @Test
  void itemsAtTheLimitsComeBackWhole() {
    ring.run(Chat.BY_ROOM);
    String longest = "\0".repeat(2048);
    for (PutItem put :
        List.of(
            put("ann", 1, "deep", nested(32)),
            put("ann", 1, "text", new Text("a".repeat(409_500))),
            say(longest, 1, longest))) {
      ring.run(put);

      TableOutcome read =
          ring.run(new GetItem("chat", new ItemKey(put.item().get("user"), Decimal.of(1))));
      assertThat(((Found) read).item()).isEqualTo(put.item());
    }
    ring.healTables();
    assertThat(chat.room(longest)).hasSize(1);
  }

  @Test
  void cursorIsRefusedByAnotherPartitionOrDirectionOrANewTable() {
    chat.fill(8, 2);
    Bytes cursor = ((Page) ring.run(query(null, "user0", 1, null))).cursor();

    assertRefused(query(null, "user1", 1, cursor), Reason.BAD_CURSOR);
    assertRefused(
        new Query(
            "chat", null, new Text("user0"), SortRange.ALL, false, ItemCondition.ALWAYS, 1, cursor),
        Reason.BAD_CURSOR);
    assertRefused(new Scan("chat", ItemCondition.ALWAYS, 1, cursor), Reason.BAD_CURSOR);
    ring.run(new DropTable("chat"));
    ring.run(Chat.CREATE);
    assertRefused(query(null, "user0", 1, cursor), Reason.BAD_CURSOR);
  }

  @Test
  void concurrentAdditionsAllCount() {
    ring.run(Chat.BY_ROOM);
    ring.run(say("ann", 1, "lobby"));

    chat.runAll(
        Collections.nCopies(50, update(new Change.Add(ItemPath.of("n"), Decimal.parse("0.1")))));

    Found found = (Found) ring.run(new GetItem("chat", key("ann", 1)));
    assertThat(found.item().get("n")).isEqualTo(Decimal.of(5));
  }

  @Test
  void filterThatMatchesNothingEndsItsPageWithACursor() {
    chat.fill(200, 1);
    ItemCondition nothing = new ItemCondition.Exists(ItemPath.of("none"));

    Page page =
        (Page)
            ring.run(
                new Query("chat", null, new Text("user0"), SortRange.ALL, false, nothing, 5, null));

    assertThat(page.items()).isEmpty();
    assertThat(page.read()).isEqualTo(8 * ring.settings.pageRecords());
    assertThat(page.cursor()).isNotNull();
  }

  @Test
  void tombstonesOfOneLargePartitionArePurged() {
    chat.fill(200, 1);

    chat.runAll(
        IntStream.range(0, 199)
            .mapToObj(i -> new DeleteItem("chat", key("user0", i), Expectation.NONE))
            .toList());

    ring.healTables();
    assertThat(chat.stored(TableKeys.ITEMS)).isEqualTo(3);
  }

  @Test
  void everyNodeRefusesADroppedTableAndFindsItsSuccessorEmpty() {
    ring.run(Chat.BY_ROOM);
    chat.fill(40, 20);
    ring.cluster.machines().forEach(machine -> ring.run(machine, say("ann", 1, "lobby")));

    assertThat(ring.run(new DropTable("chat"))).isEqualTo(new Dropped());

    for (int i = 0; i < 20; i++) {
      TableOutcome outcome = ring.run(ring.machine(i % 2), say("user" + i, i, "lobby"));
      assertThat(((Refused) outcome).reason()).isEqualTo(Reason.UNKNOWN_TABLE);
    }
    ring.run(Chat.CREATE);
    assertThat(ring.run(ring.machine(3), new Scan("chat", ItemCondition.ALWAYS, 0, null)))
        .isEqualTo(new Page(List.of(), 0, 0, null, null));
    ring.healTables();
    assertThat(chat.stored(TableKeys.ITEMS) + chat.stored(TableKeys.ENTRIES)).isZero();
  }

  @Test
  void nodeThatWasDownDuringADropGivesItsSpaceUpToo() {
    chat.fill(40, 20);
    ring.machine(2).crash(Host.Crash.PROCESS);

    assertThat(ring.run(new DropTable("chat"))).isEqualTo(new Dropped());
    ring.world.runFor(Duration.ofSeconds(3));
    ring.restart(ring.machine(2));

    ring.healTables();
    assertThat(ring.cluster.machines()).allMatch(machine -> machine.records().isEmpty());
  }

  @Test
  void tablesAreListedByNameInPages() {
    List<String> names = IntStream.range(10, 50).mapToObj(i -> "a" + i).toList();
    names.forEach(name -> ring.run(new CreateTable(name, Chat.CREATE.key())));
    ring.run(new DropTable("chat"));

    List<String> listed = new ArrayList<>();
    for (String from = ""; from != null; ) {
      TableOutcome.Tables page = (TableOutcome.Tables) ring.run(new ListTables(from));
      page.tables().forEach(table -> listed.add(table.name()));
      from = page.next();
    }

    assertThat(listed).isEqualTo(names);
  }

  @Test
  void plainKeysAndTablesNeverSeeEachOther() {
    ring.run(Chat.BY_ROOM);
    chat.fill(40, 20);
    assertThat(ring.get("tables")).isEqualTo(new CommandOutcome.NotFound());
    ring.run(TestRing.put("tables", "plain"));

    List<Key> listed = new ArrayList<>();
    for (Key from = Key.firstAt(Point.ZERO); from != null; ) {
      assertThat(from.space()).isEqualTo(Key.PLAIN);
      CommandOutcome.Listing page =
          (CommandOutcome.Listing) ring.run(new Command.ListFrom(from, Bytes.EMPTY));
      page.records().forEach(record -> listed.add(record.key()));
      from = page.next();
    }

    assertThat(listed).containsExactly(TestRing.key("tables"));
    assertThat(((TableOutcome.Tables) ring.run(new ListTables(""))).tables()).hasSize(1);
  }

  @Test
  void listingFromPastAllRecordsIsEmpty() {
    Key past = Key.afterAllAt(Point.MAX).successor();

    assertThat(ring.run(new Command.ListFrom(past, Bytes.EMPTY)))
        .isEqualTo(new CommandOutcome.Listing(List.of(), null));
  }

  @Test
  void queryReadsOnlyWhatItReturnsHoweverLargeThePartition() {
    chat.fill(500, 1);
    List<Integer> pages = new ArrayList<>();
    ring.world
        .network()
        .addObserver(
            (from, to, envelope) -> {
              if (envelope.message() instanceof ReplicaMessage.Scanned page
                  && !page.records().isEmpty()) {
                pages.add(page.records().size());
              }
            });

    Page page = (Page) ring.run(query(null, "user0", 5, null));

    assertThat(page.items())
        .map(found -> found.item().get("time"))
        .startsWith(Decimal.of(499))
        .hasSize(5);
    assertThat(pages).containsExactly(5, 5, 5);
  }

  @Test
  void largePagesDoNotCrowdOutSmallWrites() {
    byte[] noise = new byte[300_000];
    new Random(1).nextBytes(noise);
    IntStream.range(0, 3)
        .forEach(i -> ring.run(put("ann", i, "photo", new Attribute.Binary(Bytes.wrap(noise)))));
    IntStream.range(0, 20).forEach(i -> ring.run(query(null, "ann", 0, null)));

    chat.fill(200, 1);

    assertThat(ring.run(new GetItem("chat", key("user0", 199)))).isInstanceOf(Found.class);
  }

  private static UpdateItem update(Change... changes) {
    return new UpdateItem("chat", key("ann", 1), List.of(changes), Expectation.NONE);
  }

  private static Attribute nested(int depth) {
    Attribute value = new Null();
    for (int i = 0; i < depth; i++) {
      value = i % 2 == 0 ? new ListOf(List.of(value)) : new MapOf(Map.of("k", value));
    }
    return value;
  }

  private void assertRefused(TableRequest request, Reason reason) {
    assertThat(ring.run(request))
        .isInstanceOfSatisfying(
            Refused.class, r -> assertThat(r.reason()).as(r.message()).isEqualTo(reason));
  }
}
