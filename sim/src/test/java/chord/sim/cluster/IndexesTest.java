package chord.sim.cluster;

import static chord.sim.cluster.Chat.put;
import static chord.sim.cluster.Chat.query;
import static chord.sim.cluster.Chat.say;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.port.Envelope;
import chord.core.port.Event;
import chord.core.port.Message;
import chord.core.replication.OwnerMessage.Forward;
import chord.core.replication.ReadBudget;
import chord.core.replication.ReplicaMessage;
import chord.core.table.Attribute;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Attribute.Null;
import chord.core.table.Change;
import chord.core.table.Expectation;
import chord.core.table.IndexDefinition;
import chord.core.table.ItemPath;
import chord.core.table.KeySchema;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Dropped;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableRequest;
import chord.core.table.TableRequest.AddIndex;
import chord.core.table.TableRequest.DropIndex;
import chord.core.table.TableRequest.UpdateItem;
import chord.core.table.format.TableKeys;
import chord.core.table.leader.TableCommand;
import chord.sim.world.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IndexesTest {
  private final TestRing ring = TestRing.of(2, 4);
  private final Chat chat = new Chat(ring);

  @Test
  void loneQueryDoesNotOverloadTheLeaderOfItsItems() {
    TestRing tight = new TestRing(1, 1, Settings.builder().byteLimit(3000).smallRead(2048));
    tight.grow(1);
    tight.heal();
    Chat small = new Chat(tight);
    tight.run(Chat.BY_ROOM);
    IntStream.range(0, 10).forEach(time -> tight.run(say("ann", time, "lobby")));
    tight.healTables();

    assertThat(small.room("lobby")).hasSize(10);
  }

  @Test
  void pageOfManySmallValuesEndsOnceTheyWouldFillTheNodesMemory() {
    TestRing tight = new TestRing(1, 1, Settings.builder().byteLimit(200_000).pageRecords(4));
    tight.grow(1);
    tight.heal();
    new Chat(tight);
    Attribute flags = new Attribute.ListOf(Collections.nCopies(1000, new Null()));
    IntStream.range(0, 10).forEach(time -> tight.run(put("ann", time, "flags", flags)));
    List<TableOutcome> pages = new ArrayList<>();

    for (int i = 0; i < 2; i++) {
      tight
          .machine(0)
          .call(node -> node.execute(query(null, "ann", 0, null), TestRing.TIMEOUT, pages::add));
    }
    tight.await(() -> pages.size() == 2);

    TableOutcome.Page first = (TableOutcome.Page) pages.get(0);
    assertThat(first.items()).hasSize(4);
    assertThat(first.cursor()).isNotNull();
  }

  @Test
  void indexRefusesQueriesUntilItHoldsEveryItem() {
    chat.fill(200, 50);

    ring.run(Chat.BY_ROOM);

    TableOutcome early = ring.run(query("by-room", "lobby", 0, null));
    assertThat(((Refused) early).reason()).isEqualTo(Reason.INDEX_NOT_READY);
    awaitReady();
    assertThat(chat.room("lobby")).hasSize(200);
    assertThat(chat.index().indexed()).isEqualTo(200);
  }

  @Test
  void indexThatGivesAKeyAttributeAnotherTypeIsRefused() {
    KeySchema.Part timeAsText = new KeySchema.Part("time", KeySchema.Type.STRING);
    KeySchema.Part roomAsNumber = new KeySchema.Part("room", KeySchema.Type.NUMBER);
    ring.run(Chat.BY_ROOM);

    for (KeySchema.Part part : List.of(timeAsText, roomAsNumber)) {
      TableOutcome outcome =
          ring.run(new TableRequest.AddIndex("chat", "other", new KeySchema(part, null)));
      assertThat(((Refused) outcome).reason()).isEqualTo(Reason.WRONG_KEY_TYPE);
    }
    chat.fill(1, 1);
  }

  @Test
  void dropFreesSpaceOnFullStores() {
    ring.run(Chat.BY_ROOM);
    chat.fill(50, 10);
    awaitReady();
    ring.cluster.machines().forEach(machine -> machine.disk().setFull(true));

    for (int i = 0; i < 50; i++) {
      ring.run(TestRing.put("key" + i, "so that every leader hears of it"));
    }
    assertThat(ring.run(new TableRequest.CreateTable("other", Chat.CREATE.key())))
        .isInstanceOf(TableOutcome.Full.class);

    assertThat(ring.run(new TableRequest.DropTable("chat")))
        .isInstanceOf(TableOutcome.Dropped.class);

    ring.world.runFor(Duration.ofMinutes(2));
    assertThat(chat.stored(TableKeys.ITEMS) + chat.stored(TableKeys.ENTRIES)).isZero();
  }

  @Test
  void itemsOfTheWrongTypeAreCountedLeftOutAndStillWritable() {
    chat.runAll(
        List.of(
            say("ann", 1, "lobby"),
            put("bob", 2, "room", Decimal.of(7)),
            put("cat", 3, "room", new Null())));
    ring.run(Chat.BY_ROOM);
    awaitReady();

    assertThat(chat.index().skipped()).isEqualTo(1);
    chat.runAll(
        List.of(
            new UpdateItem(
                "chat",
                Chat.key("bob", 2),
                List.of(new Change.Add(ItemPath.of("n"), Decimal.of(1))),
                Expectation.NONE)));
    assertThat(chat.room("lobby")).hasSize(1);
  }

  @Test
  void noWriteFailsWhileIndexesAndNodesComeAndGo() {
    chat.fill(100, 50);
    Machine leaver = ring.machine(3);
    ring.run(Chat.BY_ROOM);
    ring.grow(2);
    leaver.leave();

    for (int round = 0; round < 5 || ring.cluster.machines().contains(leaver); round++) {
      String room = "room" + round;
      chat.runAll(IntStream.range(0, 50).mapToObj(i -> say("user" + i, i, room)).toList());
    }

    ring.healTables();
    assertThat(chat.room("lobby")).hasSize(50);
  }

  @Test
  void backfillGoesOnFromWhereItWasWhenEveryNodeCrashed() {
    chat.fill(1500, 500);
    ring.run(Chat.BY_ROOM);
    while (chat.index().progress() == 0) {
      ring.world.runFor(Duration.ofMillis(50));
    }
    assertThat(chat.index().state()).isEqualTo(IndexDefinition.State.BUILDING);

    ring.cluster.machines().forEach(machine -> machine.crash(Host.Crash.PROCESS));
    ring.cluster.machines().forEach(machine -> machine.start(ring.settings, List.of()));

    ring.healTables();
    assertThat(chat.index().indexed()).isEqualTo(1500);
  }

  @Test
  void entryOfAWriteThatCrashedIsRemovedWithNobodyAsking() {
    ring.run(Chat.BY_ROOM);
    awaitReady();
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                envelope.message() instanceof ReplicaMessage.Write write
                        && write.entries().stream()
                            .anyMatch(entry -> entry.record().key().space() == TableKeys.ITEMS)
                    ? null
                    : envelope);
    ring.machine(0).call(node -> node.execute(say("ann", 1, "lobby"), TestRing.TIMEOUT, any -> {}));
    ring.world.runFor(Duration.ofMillis(100));

    ring.cluster.machines().forEach(machine -> machine.crash(Host.Crash.PROCESS));
    assertThat(chat.stored(TableKeys.ITEMS)).isZero();
    assertThat(chat.stored(TableKeys.ENTRIES)).isEqualTo(3);
    ring.world.network().setRewriter((from, to, envelope) -> envelope);
    ring.cluster.machines().forEach(machine -> machine.start(ring.settings, List.of()));

    ring.healTables();
    assertThat(chat.stored(TableKeys.ENTRIES)).isZero();
  }

  @Test
  void entryWhoseDeletionIsLostIsSkippedAndThenRemoved() {
    ring.run(Chat.BY_ROOM);
    awaitReady();
    ring.run(say("ann", 1, "lobby"));
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                envelope.message() instanceof Forward forward
                        && forward.command() instanceof TableCommand.DeleteEntry delete
                    ? envelope.carrying(
                        new Forward(
                            new TableCommand.MarkVerified(delete.key(), delete.version()),
                            ReadBudget.NO_LIMIT))
                    : envelope);

    ring.run(say("ann", 1, "garden"));

    assertThat(chat.room("lobby")).isEmpty();
    assertThat(chat.stored(TableKeys.ENTRIES)).isEqualTo(6);
    ring.healTables();
    assertThat(chat.stored(TableKeys.ENTRIES)).isEqualTo(3);
  }

  @Test
  void writeThatWaitsForAnEntryNeitherBlocksNorEscapesABackfill() {
    ring.run(new AddIndex("chat", "first", Chat.BY_ROOM.key()));
    awaitReady();
    List<Envelope> held = new ArrayList<>();
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) -> {
              boolean enters =
                  envelope.message() instanceof Forward forward
                      && forward.command() instanceof TableCommand.PutEntry;
              return enters && held.add(envelope) ? null : envelope;
            });
    List<TableOutcome> outcome = new ArrayList<>();
    ring.machine(0)
        .call(node -> node.execute(say("ann", 1, "lobby"), TestRing.TIMEOUT, outcome::add));
    ring.await(() -> !held.isEmpty());

    ring.run(Chat.BY_ROOM);
    ring.await(() -> ring.cluster.count(Event.INDEX_READY) == 2);

    assertThat(outcome).isEmpty();
    // The held command takes the place of the next message that goes its way.
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                !held.isEmpty()
                        && held.get(0).from().is(envelope.from())
                        && held.get(0).to().equals(envelope.to())
                    ? held.remove(0)
                    : envelope);
    ring.await(() -> !outcome.isEmpty());
    assertThat(outcome.get(0)).isInstanceOf(TableOutcome.Written.class);
    assertThat(chat.room("lobby")).hasSize(1);
  }

  @Test
  void newIndexOfADroppedOnesNameSharesNothingWithIt() {
    chat.fill(40, 20);
    ring.run(Chat.BY_ROOM);
    awaitReady();
    ring.run(ring.machine(1), query("by-room", "lobby", 1, null));

    assertThat(ring.run(new DropIndex("chat", "by-room"))).isEqualTo(new Dropped());

    TableOutcome refused = ring.run(ring.machine(1), query("by-room", "lobby", 1, null));
    assertThat(((Refused) refused).reason()).isEqualTo(Reason.UNKNOWN_INDEX);
    ring.run(
        new AddIndex(
            "chat",
            "by-room",
            new KeySchema(new KeySchema.Part("none", KeySchema.Type.STRING), null)));
    ring.healTables();
    assertThat(chat.stored(TableKeys.ENTRIES)).isZero();
  }

  @Test
  void ringAtRestSendsNoCommands() {
    ring.run(Chat.BY_ROOM);
    chat.fill(40, 20);
    ring.healTables();
    ring.world.runFor(Duration.ofSeconds(30));
    List<Message> commands = new ArrayList<>();
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) -> {
              if (envelope.message() instanceof Forward forward) {
                commands.add(forward);
              }
              return envelope;
            });

    ring.world.runFor(Duration.ofMinutes(2));

    assertThat(commands).isEmpty();
  }

  private void awaitReady() {
    ring.healTables();
    assertThat(chat.index().state()).isEqualTo(IndexDefinition.State.READY);
  }
}
