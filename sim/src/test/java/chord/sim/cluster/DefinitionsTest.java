package chord.sim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.port.Event;
import chord.core.replication.OwnerMessage.Forward;
import chord.core.table.Expectation;
import chord.core.table.IndexDefinition;
import chord.core.table.KeySchema;
import chord.core.table.LabelChange;
import chord.core.table.TableDefinition;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Described;
import chord.core.table.TableOutcome.Dropped;
import chord.core.table.TableOutcome.Page;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableOutcome.Written;
import chord.core.table.TableRequest;
import chord.core.table.TableRequest.AddIndex;
import chord.core.table.TableRequest.ChangeLabels;
import chord.core.table.TableRequest.CreateTable;
import chord.core.table.TableRequest.DescribeTable;
import chord.core.table.TableRequest.DropIndex;
import chord.core.table.TableRequest.DropTable;
import chord.core.table.TableRequest.NewIndex;
import chord.core.table.TableRequest.PutItem;
import chord.core.table.format.Keyspace;
import chord.core.table.leader.TableCommand;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Creating and dropping tables, with their first indexes and their labels. */
class DefinitionsTest {
  private static final KeySchema BY_ROOM = Chat.BY_ROOM.key();

  private final TestRing ring = TestRing.of(5, 3);

  @Test
  void indexesOfANewTableAreReadyAtOnce() {
    long before = ring.world.wallMillis();
    TableDefinition table = described(creation(TableLimits.INDEXES, Map.of()));

    assertThat(table.createdAt()).isBetween(before - 10, ring.world.wallMillis() + 10);
    assertThat(table.indexes()).hasSize(25).allMatch(i -> i.state() == IndexDefinition.State.READY);
    assertThat(ring.run(Chat.say("ann", 1, "lobby"))).isInstanceOf(Written.class);
    assertThat(inLobby("i24").items()).hasSize(1);
    assertRefused(Chat.BY_ROOM, Reason.TOO_LARGE);
  }

  @Test
  void tableWithOneBadIndexIsNotCreated() {
    NewIndex good = new NewIndex("i", BY_ROOM);
    KeySchema byText = new KeySchema(new KeySchema.Part("time", KeySchema.Type.STRING), null);

    assertRefused(creation(List.of(good, good), Map.of()), Reason.INDEX_EXISTS);
    assertRefused(
        creation(List.of(good, new NewIndex("j", byText)), Map.of()), Reason.WRONG_KEY_TYPE);
    assertRefused(creation(List.of(good, new NewIndex("", BY_ROOM)), Map.of()), Reason.INVALID);
    assertRefused(creation(TableLimits.INDEXES + 1, Map.of()), Reason.TOO_LARGE);
    assertRefused(new DescribeTable("chat"), Reason.UNKNOWN_TABLE);
  }

  @Test
  void labelsChangeWithAnIndexOrNotAtAllAndGoWithTheirTable() {
    ring.run(creation(0, Map.of("a", "1")));
    LabelChange second = new LabelChange(Map.of("b", "2"), List.of("a"));
    LabelChange stale = new LabelChange(Map.of("c", "3"), List.of(), Map.of("a", "1"));

    assertThat(described(new AddIndex("chat", "i", BY_ROOM, second)).labels())
        .isEqualTo(Map.of("b", "2"));
    assertRefused(new AddIndex("chat", "i", BY_ROOM, set("c", "3")), Reason.INDEX_EXISTS);
    assertRefused(new DropIndex("chat", "i", stale), Reason.LABELS_DIFFER);
    assertThat(ring.run(new DropIndex("chat", "i", set("d", "")))).isEqualTo(new Dropped());
    assertThat(described(new DescribeTable("chat")).labels()).isEqualTo(Map.of("b", "2", "d", ""));

    ring.run(new DropTable("chat"));
    assertThat(described(Chat.CREATE).labels()).isEmpty();
  }

  @Test
  void concurrentChangesOfLabelsAllCountUpToTheLimit() {
    ring.run(Chat.CREATE);
    String large = "x".repeat(TableLimits.LABEL_BYTES / 8 - 1);
    List<TableOutcome> outcomes =
        runAll(
            IntStream.range(0, 9)
                .mapToObj(i -> new ChangeLabels("chat", set("" + i, large)))
                .toList());

    assertThat(outcomes).filteredOn(Described.class::isInstance).hasSize(8);
    assertThat(described(new DescribeTable("chat")).labels()).hasSize(8);
    assertRefused(new ChangeLabels("chat", set("more", "")), Reason.TOO_LARGE);
    assertRefused(new ChangeLabels("chat", set("", "")), Reason.INVALID);
    assertRefused(new ChangeLabels("chat", set("0", "\ud800")), Reason.INVALID);
  }

  @Test
  void cachedDescriptionLastsUntilAFreshOneOrADrop() {
    ring.run(Chat.CREATE);
    DescribeTable cached = new DescribeTable("chat", true);
    described(cached);
    ring.run(ring.machine(1), new ChangeLabels("chat", set("a", "1")));

    assertThat(described(cached).labels()).isEmpty();
    described(new DescribeTable("chat"));
    assertThat(described(cached).labels()).containsKey("a");
    ring.run(ring.machine(1), new DropTable("chat"));
    assertRefused(cached, Reason.UNKNOWN_TABLE);
  }

  @Test
  void tableCanBeDroppedAndCreatedAgainWithoutPause() {
    for (int round = 0; round < 30; round++) {
      long began = ring.world.nanoTime();
      described(creation(10, Map.of()));
      assertThat(inLobby("i0").items()).isEmpty();
      ring.run(Chat.say("ann", round, "lobby"));
      assertThat(ring.run(new DropTable("chat"))).isEqualTo(new Dropped());
      assertThat(Duration.ofNanos(ring.world.nanoTime() - began))
          .isLessThan(Duration.ofMillis(400));
    }
    ring.healTables();
  }

  @Test
  void creationWaitsForADropThatIsUnderWay() {
    ring.run(Chat.CREATE);
    ring.machine(1).call(node -> node.execute(new DropTable("chat"), TestRing.TIMEOUT, any -> {}));
    ring.await(() -> described(new DescribeTable("chat")).dropping());

    assertThat(described(Chat.CREATE).dropping()).isFalse();
  }

  @Test
  void indexAndDropDoNotWaitForSpaceToBeFreed() {
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                envelope.message() instanceof Forward forward
                        && forward.command() instanceof TableCommand.ApplySchemaChange change
                        && change.state() == Keyspace.State.RECLAIMING
                    ? null
                    : envelope);
    long began = ring.world.nanoTime();
    for (String table : List.of("a", "b", "c", "d", "e", "chat")) {
      ring.run(new CreateTable(table, Chat.CREATE.key()));
      ring.run(new PutItem(table, Chat.say("ann", 1, "lobby").item(), Expectation.NONE));
      assertThat(ring.run(new DropTable(table))).isEqualTo(new Dropped());
    }
    ring.run(Chat.CREATE);
    ring.run(Chat.BY_ROOM);
    ring.await(() -> ring.cluster.count(Event.INDEX_READY) == 1);

    assertThat(ring.cluster.count(Event.RECLAIM)).isZero();
    assertThat(Duration.ofNanos(ring.world.nanoTime() - began)).isLessThan(Duration.ofSeconds(2));
  }

  private static CreateTable creation(int indexes, Map<String, String> labels) {
    return creation(
        IntStream.range(0, indexes).mapToObj(i -> new NewIndex("i" + i, BY_ROOM)).toList(), labels);
  }

  private static CreateTable creation(List<NewIndex> indexes, Map<String, String> labels) {
    return new CreateTable("chat", Chat.CREATE.key(), null, indexes, labels);
  }

  private static LabelChange set(String name, String value) {
    return new LabelChange(Map.of(name, value), List.of());
  }

  private List<TableOutcome> runAll(List<? extends TableRequest> requests) {
    List<TableOutcome> outcomes = new ArrayList<>();
    ring.machine(0)
        .call(node -> requests.forEach(r -> node.execute(r, TestRing.TIMEOUT, outcomes::add)));
    ring.await(() -> outcomes.size() == requests.size());
    return outcomes;
  }

  private Page inLobby(String index) {
    return (Page) ring.run(Chat.query(index, "lobby", 0, null));
  }

  private TableDefinition described(TableRequest request) {
    return ((Described) ring.run(request)).table();
  }

  private void assertRefused(TableRequest request, Reason reason) {
    assertThat(ring.run(request))
        .isInstanceOfSatisfying(
            Refused.class, refused -> assertThat(refused.reason()).isEqualTo(reason));
  }
}
