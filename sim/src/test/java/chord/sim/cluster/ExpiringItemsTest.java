package chord.sim.cluster;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.port.Envelope;
import chord.core.port.Event;
import chord.core.replication.OwnerMessage.Forward;
import chord.core.replication.ReplicaMessage;
import chord.core.table.Attribute;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Attribute.Text;
import chord.core.table.Change;
import chord.core.table.Expectation;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemDeadline;
import chord.core.table.ItemKey;
import chord.core.table.ItemPath;
import chord.core.table.KeySchema;
import chord.core.table.KeySchema.Part;
import chord.core.table.SortRange;
import chord.core.table.TableDefinition;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Described;
import chord.core.table.TableOutcome.Mismatch;
import chord.core.table.TableOutcome.NotFound;
import chord.core.table.TableOutcome.Page;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableOutcome.Written;
import chord.core.table.TableRequest;
import chord.core.table.TableRequest.AddIndex;
import chord.core.table.TableRequest.CreateTable;
import chord.core.table.TableRequest.DeleteItem;
import chord.core.table.TableRequest.GetItem;
import chord.core.table.TableRequest.PutItem;
import chord.core.table.TableRequest.Query;
import chord.core.table.TableRequest.Scan;
import chord.core.table.TableRequest.SetTtlAttribute;
import chord.core.table.TableRequest.UpdateItem;
import chord.core.table.format.TableKeys;
import chord.core.table.leader.TableCommand;
import chord.core.transaction.Operation;
import chord.core.transaction.Transaction;
import chord.core.transaction.TransactionOutcome;
import chord.sim.world.Host.Crash;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Sessions by user, which expire by an attribute, and an index of them by room. */
class ExpiringItemsTest {
  private static final String TABLE = "sessions";
  private static final int FIVE_YEARS = 1826 * 86_400;
  private static final KeySchema BY_USER =
      new KeySchema(new Part("user", KeySchema.Type.STRING), null);
  private static final AddIndex BY_ROOM =
      new AddIndex(TABLE, "by-room", new KeySchema(new Part("room", KeySchema.Type.STRING), null));

  private final TestRing ring = TestRing.of(3, 4);

  @BeforeEach
  void createTable() {
    assertThat(ring.run(new CreateTable(TABLE, BY_USER, "expires"))).isInstanceOf(Described.class);
  }

  @Test
  void expiredItemIsInNoReadAndCountsAsAbsent() {
    addIndex();
    List.of("get", "scan", "query", "present", "update").forEach(user -> put(user, in(3)));
    assertThat(inLobby()).hasSize(5);
    ring.world.runFor(ofSeconds(4));
    assertThat(ring.cluster.count(Event.EXPIRY)).as("deleted in the background").isZero();

    assertThat(ring.run(new GetItem(TABLE, key("get")))).isEqualTo(new NotFound());
    assertThat(users(ring.run(query(null, "query")))).isEmpty();
    Expectation present = new Expectation(Expectation.Presence.PRESENT, null, ItemCondition.ALWAYS);
    assertThat(ring.run(new DeleteItem(TABLE, key("present"), present)))
        .isInstanceOf(Mismatch.class);
    assertThat(update("update", "n", Decimal.of(1)).item().attributes())
        .containsOnlyKeys("user", "n");
    assertThat(scan()).containsExactly("update");
    assertThat(inLobby()).isEmpty();
  }

  @Test
  void itemsAndEntriesLeaveTheDisksWithNoQueryAlsoThoseOfABackfill() {
    IntStream.range(0, 40).forEach(i -> put("before" + i, in(20 + i)));
    addIndex();
    IntStream.range(0, 40).forEach(i -> put("after" + i, in(20 + i)));
    assertThat(stored(TableKeys.ENTRIES)).isPositive();

    awaitEmptyDisks();
    assertThat(ring.cluster.count(Event.EXPIRED_ENTRY)).isEqualTo(80);
    assertThat(ring.countSent(ReplicaMessage.Select.class, Duration.ofMinutes(2))).isZero();
  }

  @Test
  void entriesLeaveTheDisksThoughEveryNodeHasRestarted() {
    addIndex();
    put("ann", in(60));
    ring.cluster.machines().forEach(machine -> machine.crash(Crash.PROCESS));
    ring.cluster.machines().forEach(machine -> machine.start(ring.settings, List.of()));
    ring.await(() -> ring.cluster.serving().size() == 4);
    assertThat(inLobby()).containsExactly("ann");

    awaitEmptyDisks();
  }

  @Test
  void updateMovesOrRemovesTheDeadlineOfTheItemAndOfItsEntry() {
    addIndex();
    put("later", in(5));
    put("never", in(5));
    put("sooner", in(100_000));
    update("later", "expires", in(100_000));
    update("never", "expires", new Attribute.Null());
    update("sooner", "expires", in(5));

    ring.await(() -> stored(TableKeys.ENTRIES) == 6);
    assertThat(inLobby()).containsExactlyInAnyOrder("later", "never");
  }

  @Test
  void itemWrittenWithATimeThatHasPassedIsADelete() {
    addIndex();
    for (int past : List.of(-1, -3600, -FIVE_YEARS + 3600)) {
      put("ann", in(1000));
      put("ann", in(past));
      ring.world.runFor(Duration.ofMillis(100));

      assertThat(ring.cluster.machines().stream().flatMap(machine -> machine.records().stream()))
          .as("%s seconds", past)
          .allMatch(
              record -> record.isTombstone() || record.key().space() == TableKeys.DEFINITIONS);
    }
  }

  @Test
  void itemWithATimeOverFiveYearsPastNeverExpires() {
    addIndex();
    List<String> ancient = List.of("0", "-1", "-1e125", "1e-130", "3600");
    ancient.forEach(time -> put(time, Decimal.parse(time)));
    put("just", in(-FIVE_YEARS - 3600));

    ring.healTables();
    assertThat(inLobby()).containsAll(ancient).contains("just");
  }

  @Test
  void itemWithNoNumberOrOnePastTheYear9999NeverExpires() {
    put("text", new Text("1"));
    put("millis", Decimal.of(1_800_000_000_000L));
    put("huge", Decimal.parse("9e125"));
    update("none", "n", Decimal.of(1));

    ring.healTables();
    assertThat(scan()).containsExactlyInAnyOrder("text", "millis", "huge", "none");
    assertThat(ItemDeadline.of(Decimal.parse("1.0001"), time -> false)).isEqualTo(1001);
  }

  @Test
  void entryOfAFailedRenewalGetsItsItemsDeadlineBack() {
    addIndex();
    Decimal soon = in(60);
    put("ann", soon);
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                envelope.message() instanceof ReplicaMessage.Write write
                        && write.entries().stream()
                            .anyMatch(entry -> entry.record().key().space() == TableKeys.ITEMS)
                    ? null
                    : envelope);
    assertThat(ring.run(session("ann", new Attribute.Null()))).isNotInstanceOf(Written.class);
    ring.world.network().setRewriter((from, to, envelope) -> envelope);

    awaitEmptyDisks();
  }

  /** To the entry's leader, a deadline that is too early is as a clock that is ahead. */
  @Test
  void entryOutlastsADeadlineThatHasPassedOnlyForItsOwnLeader() {
    addIndex();
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                envelope.message() instanceof Forward forward
                        && forward.command() instanceof TableCommand.PutEntry put
                    ? envelope.carrying(
                        new Forward(
                            new TableCommand.PutEntry(TABLE, put.key(), 1), forward.limit()))
                    : envelope);
    put("ann", in(100));
    ring.world.runFor(ofSeconds(60));

    assertThat(inLobby()).containsExactly("ann");
    awaitEmptyDisks();
  }

  @Test
  void itemsThatATransactionWritesExpireToo() {
    addIndex();
    put("bob", in(100_000));
    List<Operation> writes =
        List.of(
            new Operation.WriteItem(session("ann", in(30))),
            new Operation.WriteItem(session("bob", in(-1))));
    assertThat(ring.run(new Transaction(writes, null)))
        .isInstanceOf(TransactionOutcome.Committed.class);
    assertThat(inLobby()).containsExactly("ann");

    awaitEmptyDisks();
  }

  @Test
  void keyMayBeTheTtlAttributeOnlyIfItIsANumber() {
    KeySchema byText = new KeySchema(new Part("expires", KeySchema.Type.STRING), null);
    for (TableRequest request :
        List.of(new CreateTable("other", byText, "expires"), new AddIndex(TABLE, "i", byText))) {
      assertThat(((Refused) ring.run(request)).reason()).isEqualTo(Reason.WRONG_KEY_TYPE);
    }
    KeySchema byTime =
        new KeySchema(BY_USER.partition(), new Part("expires", KeySchema.Type.NUMBER));
    ring.run(new CreateTable("other", byTime, "expires"));
    assertThat(ring.run(new PutItem("other", session("ann", in(5)).item(), Expectation.NONE)))
        .isInstanceOf(Written.class);

    awaitEmptyDisks();
  }

  @Test
  void itemsThatExistFollowExpiryOffAndOnAndKeepTheirVersions() {
    addIndex();
    IntStream.range(0, 40).forEach(i -> put("user" + i, in(30)));
    put("zero", Decimal.of(0));
    put("later", in(100_000));
    TableOutcome before = ring.run(new GetItem(TABLE, key("later")));

    assertThat(setTtl(null)).matches(table -> table.ttlAttribute() == null && !table.updatingTtl());
    put("after", in(-60));
    ring.world.runFor(ofSeconds(60));
    ring.healTables();
    assertThat(inLobby()).hasSize(43);

    assertThat(setTtl("expires").ttlAttribute()).isEqualTo("expires");
    ring.await(() -> stored(TableKeys.ITEMS) + stored(TableKeys.ENTRIES) == 12);
    assertThat(inLobby()).containsExactlyInAnyOrder("zero", "later");
    assertThat(ring.run(new GetItem(TABLE, key("later")))).isEqualTo(before);
  }

  @Test
  void turningExpiryOffIsNotAcknowledgedWhileAnItemMayKeepItsDeadline() {
    // With no node to take its place, the ranges that it shares must wait for it.
    ring.leave(ring.machine(3));
    ring.heal();
    put("ann", in(100));
    ring.machine(2).crash(Crash.PROCESS);
    ring.await(() -> ring.run(new TableRequest.DescribeTable(TABLE)) instanceof Described);

    assertThat(ring.run(new SetTtlAttribute(TABLE, null))).isInstanceOf(TableOutcome.Unknown.class);
    assertThat(ring.run(new SetTtlAttribute(TABLE, "other")))
        .isInstanceOf(TableOutcome.Unavailable.class);
    ring.restart(ring.machine(2));
    assertThat(setTtl(null).updatingTtl()).isFalse();
    ring.world.runFor(Duration.ofMinutes(2));
    assertThat(scan()).containsExactly("ann");
  }

  @Test
  void writeThatWaitsForAnEntryWhileExpiryIsTurnedOffGetsNoDeadline() {
    addIndex();
    List<Envelope> held = new ArrayList<>();
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                envelope.message() instanceof Forward forward
                        && forward.command() instanceof TableCommand.PutEntry
                        && held.add(envelope)
                    ? null
                    : envelope);
    List<TableOutcome> outcomes = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      PutItem put = session("user" + i, in(60));
      ring.machine(0).call(node -> node.execute(put, TestRing.TIMEOUT, outcomes::add));
    }
    ring.await(() -> !held.isEmpty());
    setTtl(null);
    int before = outcomes.size();
    // Each held command takes the place of the next message that goes its way.
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                held.stream()
                    .filter(old -> old.from().is(envelope.from()) && old.to().equals(envelope.to()))
                    .findFirst()
                    .filter(held::remove)
                    .orElse(envelope));

    ring.await(() -> outcomes.size() == 10);
    ring.world.runFor(Duration.ofMinutes(2));
    assertThat(scan())
        .hasSize((int) outcomes.stream().filter(Written.class::isInstance).count())
        .hasSizeGreaterThan(before);
  }

  @Test
  void expiryCanBeTurnedOffOnFullStores() {
    addIndex();
    put("ann", in(60));
    ring.cluster.machines().forEach(machine -> machine.disk().setFull(true));
    ring.await(() -> ring.run(session("bob", in(1))) instanceof TableOutcome.Full);

    setTtl(null);
    ring.world.runFor(Duration.ofMinutes(2));
    assertThat(inLobby()).contains("ann");
  }

  @Test
  void ttlAttributeCannotReplaceAnotherOrBeAKeyOfAnotherType() {
    assertThat(((Refused) ring.run(new SetTtlAttribute(TABLE, "other"))).message())
        .contains("turn that off");
    assertThat(setTtl("expires").updatingTtl()).isFalse();
    setTtl(null);
    addIndex();
    for (String key : List.of("user", "room")) {
      assertThat(((Refused) ring.run(new SetTtlAttribute(TABLE, key))).reason())
          .isEqualTo(Reason.WRONG_KEY_TYPE);
    }
  }

  private TableDefinition setTtl(String attribute) {
    return ((Described) ring.run(new SetTtlAttribute(TABLE, attribute))).table();
  }

  private void addIndex() {
    ring.run(BY_ROOM);
    ring.await(() -> ring.cluster.count(Event.INDEX_READY) == 1);
  }

  private void awaitEmptyDisks() {
    ring.healTables();
    assertThat(stored(TableKeys.ITEMS) + stored(TableKeys.ENTRIES)).isZero();
  }

  private long stored(int space) {
    return ring.cluster.machines().stream()
        .flatMap(machine -> machine.records().stream())
        .filter(record -> record.key().space() == space)
        .count();
  }

  private Decimal in(int seconds) {
    return new Decimal(BigDecimal.valueOf(ring.world.wallMillis() + seconds * 1000L, 3));
  }

  private void put(String user, Attribute expires) {
    assertThat(ring.run(session(user, expires))).isInstanceOf(Written.class);
  }

  private Written update(String user, String attribute, Attribute value) {
    List<Change> changes = List.of(new Change.Assign(ItemPath.of(attribute), value));
    return (Written) ring.run(new UpdateItem(TABLE, key(user), changes, Expectation.NONE));
  }

  private List<String> inLobby() {
    return users(ring.run(query("by-room", "lobby")));
  }

  private List<String> scan() {
    return users(ring.run(new Scan(TABLE, ItemCondition.ALWAYS, 0, null)));
  }

  private static PutItem session(String user, Attribute expires) {
    Map<String, Attribute> attributes =
        Map.of("user", new Text(user), "room", new Text("lobby"), "expires", expires);
    return new PutItem(TABLE, new Item(attributes), Expectation.NONE);
  }

  private static ItemKey key(String user) {
    return new ItemKey(new Text(user), null);
  }

  private static Query query(String index, String partition) {
    return new Query(
        TABLE, index, new Text(partition), SortRange.ALL, false, ItemCondition.ALWAYS, 0, null);
  }

  private static List<String> users(TableOutcome outcome) {
    Page page = (Page) outcome;
    assertThat(page.cursor()).isNull();
    return page.items().stream().map(found -> ((Text) found.item().get("user")).value()).toList();
  }
}
