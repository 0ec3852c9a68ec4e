package chord.sim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.replication.Key;
import chord.core.replication.ReplicaMessage.Read;
import chord.core.replication.ReplicaMessage.Select;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Attribute.Text;
import chord.core.table.Expectation;
import chord.core.table.ItemCondition;
import chord.core.table.SortRange;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Page;
import chord.core.table.TableRequest.DeleteItem;
import chord.core.table.TableRequest.Query;
import chord.sim.world.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A partition whose items are added at one end, and deleted from the other. */
class QueuesTest {
  private static final int BATCH = 100;
  private final TestRing ring =
      new TestRing(1, 3, Settings.builder().positions(1).pageRecords(128));
  private final Chat chat;

  /** The keys that have been deleted. A store steps over them for a while, purged or not. */
  private final NavigableSet<Key> deleted = new TreeSet<>();

  private final List<Select> selects = new ArrayList<>();

  QueuesTest() {
    ring.grow(3);
    ring.heal();
    chat = new Chat(ring);
    ring.world
        .network()
        .addObserver(
            (from, to, sent) -> {
              if (sent.message() instanceof Select select && select.withValues()) {
                selects.add(select);
              } else if (sent.message() instanceof Write write) {
                write.entries().stream()
                    .filter(entry -> entry.record().isTombstone())
                    .forEach(entry -> deleted.add(entry.record().key()));
              }
            });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void firstItemIsReadWithoutTheDeletedOnesBeforeAndAfterTheirPurge(boolean descending) {
    int items = 1005;
    chat.fill(items, 1);
    delete(IntStream.range(0, 1000).map(i -> descending ? items - 1 - i : i));
    List<Integer> head = List.of(descending ? 4 : 1000);

    assertThat(first(1, descending)).isEqualTo(head);
    assertThat(mostDeletedKeysAskedFor()).as("those of the last rounds").isLessThan(2 * BATCH);

    awaitPurge(5);
    assertThat(first(1, descending)).isEqualTo(head);
    assertThat(mostDeletedKeysAskedFor()).isZero();
    assertThat(first(10, !descending)).hasSize(5);
    assertThat(mostDeletedKeysAskedFor()).isZero();
  }

  @Test
  void newLeaderReadsPurgedKeysOnlyOnce() {
    chat.fill(51, 1);
    delete(IntStream.range(0, 50));
    awaitPurge(1);
    Machine leader = leader();
    leader.crash(Host.Crash.PROCESS);
    ring.restart(leader);
    ring.heal();

    assertThat(first(1, false)).containsExactly(50);
    assertThat(mostDeletedKeysAskedFor()).isEqualTo(50);
    assertThat(first(1, false)).containsExactly(50);
    assertThat(mostDeletedKeysAskedFor()).isZero();
  }

  @Test
  void queriesAgreeWithASortedSetWhileRunsAreDeletedAndItemsPutBack() {
    chat.fill(120, 1);
    NavigableSet<Integer> model = new TreeSet<>(IntStream.range(0, 120).boxed().toList());
    Random random = new Random(1);
    for (int step = 0; step < 60; step++) {
      int time = random.nextInt(120);
      if (step % 5 == 0) {
        delete(IntStream.range(time, time + 20));
        model.subSet(time, time + 20).clear();
      } else {
        ring.run(Chat.say("user0", time, "lobby"));
        model.add(time);
      }
      assertThat(first(200, false)).containsExactlyElementsOf(model);
      assertThat(first(200, true)).containsExactlyElementsOf(model.descendingSet());
    }
  }

  @Test
  void putsAtTheGrowingEndOfAPartitionReadNothingYetOldEntriesGo() {
    ring.run(Chat.BY_ROOM);
    IntStream.range(0, 100).forEach(time -> ring.run(Chat.say("user0", time, "lobby")));
    ring.healTables();
    List<Object> reads = new ArrayList<>();
    ring.world
        .network()
        .addObserver(
            (from, to, sent) -> {
              if (sent.message() instanceof Read read && read.key().space() == Key.ITEMS) {
                reads.add(read);
              }
            });

    chat.runAll(
        IntStream.range(100, 110).mapToObj(time -> Chat.say("user0", time, "lobby")).toList());
    ring.world.runFor(Duration.ofSeconds(3));
    assertThat(reads).as("reads for the puts, and for checks of unverified entries").isEmpty();

    List.of("attic", "cellar").forEach(room -> ring.run(Chat.say("user0", 109, room)));
    assertThat(reads).as("reads at other members for overwrites").isEmpty();
    ring.healTables();
    assertThat(chat.room("cellar")).hasSize(1);
    assertThat(chat.room("lobby")).hasSize(109);
  }

  @Test
  void putThatAQueryOvertakesIsInTheNextQuery() {
    chat.fill(1, 1);
    delete(IntStream.of(0));
    Machine leader = leader();
    leader.disk().slowDown(Duration.ofMillis(100));
    ring.world
        .network()
        .setRewriter(
            (from, to, sent) -> sent.message() instanceof Write && !from.equals(to) ? null : sent);
    List<TableOutcome> put = new ArrayList<>();
    leader.call(node -> node.execute(Chat.say("user0", 7, "lobby"), TestRing.TIMEOUT, put::add));
    ring.world.runFor(Duration.ofMillis(10));
    assertThat(first(1, false)).isEmpty();

    ring.world.network().setRewriter((from, to, sent) -> sent);
    ring.await(() -> !put.isEmpty());

    assertThat(put).hasOnlyElementsOfType(TableOutcome.Written.class);
    assertThat(first(1, false)).containsExactly(7);
  }

  private void awaitPurge(int items) {
    BooleanSupplier purged = () -> chat.stored(Key.ITEMS) == 3L * items;
    assertThat(ring.world.runUntil(purged, Duration.ofSeconds(5), TestRing.PATIENCE)).isTrue();
  }

  private Machine leader() {
    return ring.cluster.machines().stream()
        .filter(machine -> machine.owns(deleted.first().point()))
        .findAny()
        .orElseThrow();
  }

  private void delete(IntStream times) {
    List<DeleteItem> deletes =
        times
            .mapToObj(i -> new DeleteItem("chat", Chat.key("user0", i), Expectation.NONE))
            .toList();
    for (int i = 0; i < deletes.size(); i += BATCH) {
      chat.runAll(deletes.subList(i, Math.min(deletes.size(), i + BATCH)));
    }
  }

  /** The times of the first items. */
  private List<Integer> first(int limit, boolean descending) {
    selects.clear();
    Query query =
        new Query(
            "chat",
            null,
            new Text("user0"),
            SortRange.ALL,
            descending,
            ItemCondition.ALWAYS,
            limit,
            null);
    return ((Page) ring.run(query))
        .items().stream()
            .map(found -> ((Decimal) found.item().get("time")).value().intValueExact())
            .toList();
  }

  /** The most that one of the last query's reads may have had a store step over. */
  private int mostDeletedKeysAskedFor() {
    return selects.stream()
        .mapToInt(select -> deleted.subSet(select.span().low(), select.span().high()).size())
        .max()
        .orElseThrow();
  }
}
