package chord.sim.cluster;

import static chord.sim.cluster.TestRing.key;
import static chord.sim.cluster.Transactions.add;
import static chord.sim.cluster.Transactions.get;
import static chord.sim.cluster.Transactions.put;
import static chord.sim.cluster.Transactions.together;
import static chord.sim.cluster.Transactions.values;
import static chord.sim.cluster.Transactions.withToken;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.Found;
import chord.core.replication.CommandOutcome.NotFound;
import chord.core.replication.CommandOutcome.Written;
import chord.core.replication.Condition;
import chord.core.replication.CurrentValue;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Recipient;
import chord.core.replication.ReplicaMessage;
import chord.core.replication.Stamp;
import chord.core.table.Expectation;
import chord.core.table.ItemCondition;
import chord.core.table.TableOutcome.Reason;
import chord.core.transaction.Operation;
import chord.core.transaction.Transaction;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.core.transaction.TransactionOutcome.Failed;
import chord.core.transaction.TransactionOutcome.Invalid;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What transactions do on a ring where nothing fails. */
class TransactionsTest {
  private static final Condition ABSENT = new Condition.IfAbsent();

  private final TestRing ring = TestRing.of(1, 4);

  @Test
  void everyKindOfOperationTakesEffectAndNothingIsLeftBehind() {
    ring.fill(3);

    Committed committed =
        (Committed)
            ring.run(
                together(
                    put("new", "1"),
                    new Operation.WriteKey(key("key0"), null, Condition.ALWAYS),
                    get("key1"),
                    new Operation.ReadKey(key("none"), ABSENT, false),
                    add("count", -5)));

    assertThat(values(committed)).containsExactly(null, null, "value1", null, "-5");
    assertThat(((Found) ring.run(new Command.Get(key("new")))).version())
        .isEqualTo(committed.results().get(0).version());
    assertThat(ring.get("key0")).isEqualTo(new NotFound());
    assertThat(ring.get("count")).isEqualTo("-5");
    ring.heal();
  }

  @Test
  void keyThatIsOnlyCheckedKeepsItsVersion() {
    Stamp version = ((Written) ring.run(TestRing.put("a", "1"))).version();
    Condition same = new Condition.IfVersion(version);

    ring.run(together(new Operation.ReadKey(key("a"), same, false), put("b", "2")));

    assertThat(ring.run(new Command.Update(key("a"), null, same))).isInstanceOf(Written.class);
  }

  @Test
  void failedConditionNamesItsOperationAndWritesNothing() {
    ring.fill(1);

    CommandOutcome outcome =
        ring.run(together(put("a", "1"), new Operation.ReadKey(key("key0"), ABSENT, false)));

    assertThat(((Failed) outcome).operation()).isEqualTo(1);
    assertThat(((Failed) outcome).present()).isInstanceOf(CurrentValue.Whole.class);
    assertThat(ring.get("a")).isEqualTo(new NotFound());
    ring.heal();
  }

  @Test
  void incrementOfAnAbsentKeyFailsAConditionOnItsVersion() {
    Condition exists = new Condition.IfVersion(new Stamp(1));

    assertThat(ring.run(together(new Operation.EditKey(key("n"), new Edit.Add(1), exists))))
        .isEqualTo(new Failed(0, new CurrentValue.Absent<>()));
  }

  @Test
  void badRequestsAreRefusedAndWriteNothing() {
    ring.fill(1);
    Operation inNoTable = new Operation.WriteItem(Chat.say("ann", 1, "lobby"));
    List<Operation> tooMany =
        IntStream.rangeClosed(0, 100).mapToObj(i -> put("k" + i, "")).toList();
    String large = "x".repeat(3 << 20);

    assertInvalid(together(put("a", "1"), get("a")), 1, Reason.INVALID);
    assertInvalid(together(put("a", "1"), inNoTable), 1, Reason.UNKNOWN_TABLE);
    assertInvalid(together(put("a", "1"), add("key0", 1)), 1, Reason.INVALID);
    assertInvalid(together(), Invalid.WHOLE, Reason.INVALID);
    assertInvalid(new Transaction(tooMany, null), Invalid.WHOLE, Reason.TOO_LARGE);
    assertInvalid(together(put("a", large), put("b", large)), 1, Reason.TOO_LARGE);
    assertThat(ring.get("a")).isEqualTo(new NotFound());
  }

  @Test
  void largeResultsComeBackUpToTheLimitAndPastItNothingIsWritten() {
    String large = "x".repeat(3 << 20);
    ring.run(TestRing.put("a", large));
    ring.run(TestRing.put("b", large));
    Transaction once = withToken("t", get("a"), add("n", 1));

    assertThat(values(ring.run(once))).containsExactly(large, "1");
    assertThat(values(ring.run(ring.machine(1), once))).containsExactly(large, "1");
    assertInvalid(together(get("a"), get("b"), add("n", 1)), Invalid.WHOLE, Reason.TOO_LARGE);
    assertThat(ring.get("n")).isEqualTo("1");
  }

  @Test
  void repeatGetsTheFirstResultUntilTheTokenIsForgotten() {
    Transaction transfer = withToken("t", add("a", -1), add("b", 1));
    CommandOutcome first = ring.run(transfer);
    ring.world.runFor(Duration.ofSeconds(590));

    assertThat(ring.run(ring.machine(2), transfer)).isEqualTo(first);
    assertInvalid(withToken("t", add("a", -2)), Invalid.WHOLE, Reason.TOKEN_REUSED);
    assertThat(ring.get("b")).isEqualTo("1");
    assertThat(ring.countSent(ReplicaMessage.Write.class, Duration.ofMinutes(1)))
        .as("writes of tombstones")
        .isZero();
    assertThat(ring.cluster.machines())
        .allSatisfy(m -> assertThat(m.records()).noneMatch(r -> r.key().space() == Key.DECISIONS));
  }

  @Test
  void repeatOfAFailedConditionFailsEvenIfItWouldNowHold() {
    ring.fill(1);
    Transaction create =
        withToken("t", new Operation.ReadKey(key("key0"), ABSENT, false), put("a", "1"));
    CommandOutcome first = ring.run(create);
    ring.run(TestRing.delete("key0"));

    assertThat(ring.run(create)).isInstanceOf(Failed.class).isEqualTo(first);
  }

  @Test
  void sixtyFourThatFightOverFourKeysAllCommit() {
    List<CommandOutcome> outcomes = new ArrayList<>();
    for (int i = 0; i < 64; i++) {
      Transaction move = together(add("k" + i % 4, -1), add("k" + (i + 1 + i / 4 % 3) % 4, 1));
      ring.machine(i % 4)
          .call(node -> node.execute(move, TestRing.TIMEOUT, Recipient.ANY, outcomes::add));
    }
    ring.await(() -> outcomes.size() == 64);

    assertThat(outcomes).hasOnlyElementsOfType(Committed.class);
    assertThat(values(ring.run(together(get("k0"), get("k1"), get("k2"), get("k3")))))
        .containsOnly("0");
  }

  @Test
  void readingPresentKeysWritesNothing() {
    ring.fill(2);
    ring.heal();
    List<KeyRecord> before = ring.machine(0).records();
    List<CommandOutcome> outcomes = new ArrayList<>();
    ring.machine(0)
        .call(
            node ->
                node.execute(
                    together(get("key0"), get("key1")),
                    TestRing.TIMEOUT,
                    Recipient.ANY,
                    outcomes::add));

    assertThat(ring.countSent(ReplicaMessage.Write.class, Duration.ofSeconds(1))).isZero();
    assertThat(values(outcomes.get(0))).containsExactly("value0", "value1");
    assertThat(ring.machine(0).records()).isEqualTo(before);
  }

  @Test
  void itemsAreInTheirIndexAtOnceAndAnAbortLeavesNoEntry() {
    Chat chat = new Chat(ring);
    ring.run(Chat.BY_ROOM);
    ring.healTables();
    ring.run(Chat.say("ann", 1, "hall"));
    Expectation absent = new Expectation(Expectation.Presence.ABSENT, null, ItemCondition.ALWAYS);

    ring.run(together(say("ann", "lobby"), say("bob", "lobby"), put("k", "v")));
    assertThat(chat.room("lobby")).hasSize(2);
    assertThat(chat.room("hall")).isEmpty();

    assertThat(
            ring.run(
                together(
                    say("ann", "attic"),
                    new Operation.ReadItem("chat", Chat.key("bob", 1), absent, false))))
        .isInstanceOf(Failed.class);
    assertThat(chat.room("attic")).isEmpty();
    ring.healTables();
  }

  @Test
  void fullStoresTakeTransactionsOfReadsOrDeletesAndRefuseOneOfPuts() {
    ring.fill(2);
    ring.cluster.machines().forEach(machine -> machine.disk().setFull(true));
    IntStream.range(0, 50)
        .forEach(i -> ring.run(TestRing.put("so that every leader hears " + i, "")));
    Operation delete0 = new Operation.WriteKey(key("key0"), null, Condition.ALWAYS);
    Operation delete1 = new Operation.WriteKey(key("key1"), null, Condition.ALWAYS);

    assertThat(ring.run(together(delete0, put("a", "1")))).isInstanceOf(CommandOutcome.Full.class);
    assertThat(ring.get("key0")).isEqualTo("value0");
    assertThat(values(ring.run(together(get("key0"), get("absent")))))
        .containsExactly("value0", null);
    assertThat(ring.run(withToken("t", delete0, delete1))).isInstanceOf(Committed.class);
  }

  private static Operation say(String user, String room) {
    return new Operation.WriteItem(Chat.say(user, 1, room));
  }

  private void assertInvalid(Transaction transaction, int operation, Reason reason) {
    Invalid invalid = (Invalid) ring.run(transaction);
    assertThat(invalid.operation()).isEqualTo(operation);
    assertThat(invalid.refusal().reason()).isEqualTo(reason);
  }
}
