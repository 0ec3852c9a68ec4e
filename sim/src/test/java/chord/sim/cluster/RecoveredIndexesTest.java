package chord.sim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Point;
import chord.core.port.Event;
import chord.core.replication.Key;
import chord.core.replication.ReplicaMessage;
import chord.core.table.IndexDefinition;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Described;
import chord.core.table.TableOutcome.Found;
import chord.core.table.TableOutcome.Page;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableOutcome.Written;
import chord.core.table.TableRequest;
import chord.core.table.format.TableKeys;
import chord.sim.world.Disk;
import chord.sim.world.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RecoveredIndexesTest {
  private static final int MESSAGES = 60;

  private TestRing ring;
  private Disasters disasters;
  private Chat chat;

  /**
   * Takes the first ring in which the index's entries can be lost without most copies of the
   * definitions.
   */
  @BeforeEach
  void fill() {
    long seed = 1;
    do {
      ring = TestRing.of(seed++, 6);
      chat = new Chat(ring);
      ring.run(Chat.BY_ROOM);
      chat.fill(MESSAGES, MESSAGES);
      ring.healTables();
    } while (holdersOf(TableKeys.ENTRIES).stream()
            .filter(holdersOf(TableKeys.DEFINITIONS)::contains)
            .count()
        > 1);
    disasters = new Disasters(ring);
    // Every node now has the definition in its cache.
    ring.cluster.machines().forEach(machine -> assertThat(lobby(machine)).isInstanceOf(Page.class));
  }

  @Test
  void indexThatLostAllItsEntriesIsRefusedUntilItHasBeenRebuilt() {
    disasters.recover(disasters.lose(holdersOf(TableKeys.ENTRIES)));

    for (Machine machine : ring.cluster.machines()) {
      assertIsBeingRebuilt(lobby(machine));
    }
    assertThat(chat.index().state()).isEqualTo(IndexDefinition.State.BUILDING);
    assertThat(ring.run(Chat.say("new", MESSAGES, "lobby"))).isInstanceOf(Written.class);
    assertIndexComesRight();
  }

  @Test
  void noQueryIsAnsweredWronglyWhenTheRecoveryIsCutShortAndEveryNodeRestarts() {
    List<Machine> lost = disasters.lose(holdersOf(TableKeys.ENTRIES));
    Point entries = entryPoint(lost.get(0));
    List<Point> rescued = new ArrayList<>();
    ring.world
        .network()
        .addObserver(
            (from, to, sent) -> {
              if (sent.message() instanceof ReplicaMessage.Install install
                  && install.range().contains(entries)) {
                rescued.add(entries);
              }
            });
    disasters.start(lost, true);
    ring.await(() -> !rescued.isEmpty());
    long before = ring.cluster.count(Event.RESCUE);
    ring.await(() -> ring.cluster.count(Event.RESCUE) > before);
    ring.cluster.machines().forEach(machine -> machine.crash(Host.Crash.PROCESS));
    ring.cluster.machines().forEach(ring::restart);
    ring.world.runFor(Duration.ofSeconds(30));

    for (Machine machine : ring.cluster.machines()) {
      assertIsBeingRebuilt(lobby(machine));
    }
    disasters.recover(lost);
    assertIndexComesRight();
  }

  @Test
  void entriesOfLostItemsAreRemoved() {
    List<List<Machine>> spared =
        List.of(holdersOf(TableKeys.ENTRIES), holdersOf(TableKeys.DEFINITIONS));
    List<Machine> lost =
        ring.machine(0).records().stream()
            .map(record -> holdersOf(record.key()::equals))
            .filter(holders -> !spared.contains(holders))
            .findFirst()
            .orElseThrow();
    disasters.recover(disasters.lose(lost));

    assertIndexComesRight();
    assertThat(chat.room("lobby")).hasSizeLessThan(MESSAGES);
  }

  @Test
  void indexThatTheCatalogHasForgottenIsUnknownEverywhereAndFreed() {
    List<Machine> catalog = holdersOf(TableKeys.DEFINITIONS);
    assertThat(ring.run(new TableRequest.DropIndex("chat", "by-room")))
        .isInstanceOf(TableOutcome.Dropped.class);
    ring.healTables();
    Machine lagging =
        catalog.stream().filter(m -> !m.owns(TableKeys.CATALOG.point())).findFirst().orElseThrow();
    ring.world
        .network()
        .setRewriter(
            (from, to, sent) ->
                to.equals(lagging.address())
                        && sent.message() instanceof ReplicaMessage.Write write
                        && write.entries().stream()
                            .anyMatch(e -> e.record().key().space() == TableKeys.DEFINITIONS)
                    ? null
                    : sent);
    ring.run(Chat.BY_ROOM);
    ring.await(() -> ring.cluster.count(Event.INDEX_READY) == 2);
    ring.cluster.machines().forEach(machine -> assertThat(lobby(machine)).isInstanceOf(Page.class));

    List<Machine> lost = disasters.lose(catalog.stream().filter(m -> m != lagging).toList());
    ring.world.network().setRewriter((from, to, sent) -> sent);
    disasters.recover(lost);

    for (Machine machine : ring.cluster.machines()) {
      assertThat(((Refused) lobby(machine)).reason()).isEqualTo(Reason.UNKNOWN_INDEX);
    }
    ring.healTables();
    assertThat(chat.stored(TableKeys.ENTRIES)).isZero();
    assertThat(scan()).hasSize(MESSAGES);
  }

  @Test
  void tableWhoseDefinitionIsLostIsUnknownEverywhereAndItsRecordsAreFreed() {
    disasters.recover(disasters.lose(holdersOf(TableKeys.DEFINITIONS)));

    for (Machine machine : ring.cluster.machines()) {
      TableOutcome write = ring.run(machine, Chat.say("new", MESSAGES, "lobby"));
      assertThat(((Refused) write).reason()).isEqualTo(Reason.UNKNOWN_TABLE);
    }
    assertThat(ring.run(Chat.CREATE)).isInstanceOf(Described.class);
    chat.fill(5, 5);
    ring.healTables();
    assertThat(scan()).hasSize(5);
  }

  @Test
  void itemsOfADroppedTableThatAnOldSnapshotBringsBackAreFreed() {
    List<Machine> catalog = holdersOf(TableKeys.DEFINITIONS);
    List<Machine> restored =
        ring.cluster.machines().stream().filter(m -> !catalog.contains(m)).toList();
    List<Disk> snapshots = restored.stream().map(machine -> machine.disk().snapshot()).toList();
    ring.run(new TableRequest.DropTable("chat"));
    ring.healTables();
    for (int i = 0; i < restored.size(); i++) {
      restored.get(i).crash(Host.Crash.PROCESS);
      restored.get(i).restore(snapshots.get(i));
      restored.get(i).setStoreAside();
    }
    restored.forEach(ring::restart);
    ring.world.runFor(Duration.ofMinutes(1));

    disasters.recover(restored);
    assertThat(chat.stored(TableKeys.ITEMS)).isPositive();

    ring.healTables();
    assertThat(chat.stored(TableKeys.ITEMS)).isZero();
  }

  private void assertIndexComesRight() {
    ring.healTables();
    assertThat(chat.room("lobby")).isNotEmpty().containsExactlyInAnyOrderElementsOf(scan());
  }

  private static void assertIsBeingRebuilt(TableOutcome outcome) {
    assertThat(outcome)
        .isEqualTo(
            new Refused(
                Reason.INDEX_NOT_READY,
                "index \"by-room\" is not ready: it is being rebuilt after a recovery"));
  }

  private TableOutcome lobby(Machine through) {
    return ring.run(through, Chat.query("by-room", "lobby", 0, null));
  }

  private List<Item> scan() {
    List<Item> items = new ArrayList<>();
    Page page = null;
    do {
      page =
          (Page)
              ring.run(
                  new TableRequest.Scan(
                      "chat", ItemCondition.ALWAYS, 0, page == null ? null : page.cursor()));
      page.items().stream().map(Found::item).forEach(items::add);
    } while (page.cursor() != null);
    return items;
  }

  /** All definitions are at one point, and so are the entries of the one room. */
  private List<Machine> holdersOf(int space) {
    return holdersOf(key -> key.space() == space);
  }

  private List<Machine> holdersOf(Predicate<Key> wanted) {
    return ring.cluster.machines().stream()
        .filter(machine -> machine.records().stream().anyMatch(r -> wanted.test(r.key())))
        .toList();
  }

  private static Point entryPoint(Machine holder) {
    return holder.records().stream()
        .filter(record -> record.key().space() == TableKeys.ENTRIES)
        .findFirst()
        .orElseThrow()
        .key()
        .point();
  }
}
