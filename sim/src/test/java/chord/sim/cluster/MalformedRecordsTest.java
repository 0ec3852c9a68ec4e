package chord.sim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.port.Event;
import chord.core.port.Message;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Condition;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Value;
import chord.core.table.Expectation;
import chord.core.table.IndexDefinition;
import chord.core.table.ItemCondition;
import chord.core.table.TableOutcome;
import chord.core.table.TableRequest;
import chord.core.table.format.TableKeys;
import chord.core.table.leader.TableCommand;
import chord.sim.world.Host;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Bytes that are no item, entry or definition fail the work that needs them, and stop no node. */
class MalformedRecordsTest {
  private static final Bytes GARBAGE = Bytes.utf8("?");
  private static final TableRequest SCAN =
      new TableRequest.Scan("chat", ItemCondition.ALWAYS, 0, null);
  private static final TableRequest QUERY = Chat.query("by-room", "lobby", 0, null);

  private final TestRing ring = TestRing.of(1, 3);
  private final Chat chat = new Chat(ring);

  @BeforeEach
  void writeOneItem() {
    chat.fill(1, 1);
  }

  @Test
  void itemFailsReadsAndWritesThatDecodeIt() {
    addIndex();
    overwrite(stored(TableKeys.ITEMS).key());

    TableRequest get = new TableRequest.GetItem("chat", Chat.key("user0", 0));
    List.of(SCAN, QUERY, get, Chat.say("user0", 0, "hall")).forEach(this::assertFails);
  }

  @Test
  void itemHoldsUpABackfill() {
    overwrite(stored(TableKeys.ITEMS).key());

    ring.run(Chat.BY_ROOM);
    ring.world.runFor(Duration.ofSeconds(10));

    assertThat(chat.index().state()).isEqualTo(IndexDefinition.State.BUILDING);
  }

  @Test
  void checkOfAnEntryFailsOnItsItemOrOnAKeyThatIsNoItems() {
    addIndex();
    Key entry = stored(TableKeys.ENTRIES).key();
    Key item = stored(TableKeys.ITEMS).key();
    ring.run(
        new Command.Update(TestRing.key("k"), stored(TableKeys.ITEMS).value(), Condition.ALWAYS));
    overwrite(item);

    for (Key key : List.of(item, TestRing.key("k"))) {
      assertThat(ring.run(new TableCommand.CheckEntry("chat", key, entry)))
          .isInstanceOf(CommandOutcome.Unavailable.class);
    }
  }

  @Test
  void entryThatNamesNoItemFailsTheQueryAndItsCheck() {
    addIndex();
    ring.run(
        new TableCommand.PutEntry("chat", stored(TableKeys.ENTRIES).key().withSortKey(GARBAGE), 0));
    ring.world.runFor(Duration.ofSeconds(10));

    assertFails(QUERY);
  }

  @Test
  void definitionFailsTheListOfTablesAndCostsNoItems() {
    overwrite(TableKeys.definition("other"));
    ring.cluster.machines().forEach(machine -> machine.crash(Host.Crash.PROCESS));
    ring.cluster.machines().forEach(ring::restart);
    ring.world.runFor(Duration.ofSeconds(10));

    assertFails(new TableRequest.ListTables(""));
    assertFails(new TableRequest.DescribeTable("other"));
    assertThat(((TableOutcome.Page) ring.run(SCAN)).items()).hasSize(1);
  }

  @Test
  void definitionHoldsUpNoOtherTablesBackgroundWork() {
    ring.run(
        new TableRequest.CreateTable(
            "bad",
            Chat.CREATE.key(),
            null,
            List.of(new TableRequest.NewIndex("i", Chat.BY_ROOM.key())),
            Map.of()));
    for (int i = 0; i < 30; i++) {
      ring.run(
          new TableRequest.PutItem("bad", Chat.say("ann", i, "room" + i).item(), Expectation.NONE));
    }
    overwrite(TableKeys.definition("bad"));
    long sound = chat.stored(TableKeys.ENTRIES);
    ring.run(Chat.BY_ROOM);
    ring.await(() -> chat.stored(TableKeys.ENTRIES) == sound + 3);
    ring.world.runFor(Duration.ofSeconds(5));
    // Only a scan after a takeover finds this stale entry, and only the catalog the new index.
    Key entry =
        ring.machine(0).records().stream()
            .filter(
                record ->
                    record.value() != null && record.value().bytes().toString().equals("chat"))
            .findFirst()
            .orElseThrow()
            .key();
    ring.run(new Command.Update(stored(TableKeys.ITEMS, "user0").key(), null, Condition.ALWAYS));
    ring.run(new TableRequest.AddIndex("chat", "second", Chat.BY_ROOM.key()));
    ring.cluster.machines().forEach(machine -> machine.crash(Host.Crash.PROCESS));
    ring.cluster.machines().forEach(ring::restart);

    ring.await(() -> ring.cluster.count(Event.INDEX_READY) == 2);
    ring.await(() -> ring.run(new Command.Get(entry)) instanceof CommandOutcome.NotFound);
    assertThat(chat.stored(TableKeys.ENTRIES)).isGreaterThanOrEqualTo(sound);
  }

  @Test
  void pageThatEndsOutsideItsSpanFailsTheQuery() {
    Message astray = new CommandOutcome.Listing(List.of(), Key.afterAllAt(Point.MAX));
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                envelope.message() instanceof CommandOutcome.Listing
                    ? envelope.carrying(astray)
                    : envelope);

    assertFails(Chat.query(null, "user0", 0, null));
  }

  private void addIndex() {
    ring.run(Chat.BY_ROOM);
    ring.healTables();
  }

  private KeyRecord stored(int space) {
    return stored(space, "");
  }

  private KeyRecord stored(int space, String partition) {
    return ring.machine(0).records().stream()
        .filter(record -> record.key().space() == space)
        .filter(record -> record.key().name().toString().contains(partition))
        .findFirst()
        .orElseThrow();
  }

  private void overwrite(Key key) {
    assertThat(ring.run(new Command.Update(key, Value.of(GARBAGE), Condition.ALWAYS)))
        .isInstanceOf(CommandOutcome.Written.class);
  }

  private void assertFails(TableRequest request) {
    assertThat(ring.run(request))
        .isInstanceOfSatisfying(
            TableOutcome.Unavailable.class,
            outcome -> assertThat(outcome.reason()).contains("malformed"));
  }
}
