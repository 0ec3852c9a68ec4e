package chord.sim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Bytes;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CurrentValue;
import chord.core.replication.Value;
import chord.core.table.Attribute;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Change;
import chord.core.table.Expectation;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemPath;
import chord.core.table.ItemSize;
import chord.core.table.ItemUpdate;
import chord.core.table.Projection;
import chord.core.table.Returning;
import chord.core.table.TableOutcome;
import chord.core.table.TableRequest;
import chord.core.table.TableRequest.DeleteItem;
import chord.core.table.TableRequest.GetItem;
import chord.core.table.TableRequest.PutItem;
import chord.core.table.TableRequest.UpdateItem;
import chord.core.table.format.ItemFormat;
import chord.core.transaction.Operation;
import chord.core.transaction.Transaction;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.core.transaction.TransactionOutcome.Failed;
import chord.core.transaction.TransactionOutcome.Invalid;
import chord.core.transaction.TransactionOutcome.Result;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the answer to a write brings, alone and in a transaction. */
class ReturnedItemsTest {
  private static final ItemPath N = ItemPath.of("n");
  private static final Returning BOTH = Returning.NEW_ITEM.withOldItem(true).withSize(true);
  private static final Returning ON_MISMATCH = Returning.NOTHING.withItemOnMismatch(true);
  private static final ItemUpdate COUNT = ItemUpdate.of(List.of(new Change.Add(N, Decimal.of(1))));
  private static final Expectation ABSENT =
      new Expectation(Expectation.Presence.ABSENT, null, ItemCondition.ALWAYS);

  private final TestRing ring = TestRing.of(1, 3);

  ReturnedItemsTest() {
    new Chat(ring);
  }

  @Test
  void repeatThroughAnotherNodeGetsTheSameLargeItems() {
    Item old = store("ann", 400_000);
    Transaction update = once("t", write(update("ann", COUNT, BOTH)));

    CommandOutcome first = ring.run(update);

    Result result = ((Committed) first).results().get(0);
    Item updated = ItemFormat.item(result.value().bytes());
    assertThat(ItemFormat.item(result.old())).isEqualTo(old);
    assertThat(updated.get("n")).isEqualTo(Decimal.of(1));
    assertThat(result.size()).isEqualTo(ItemSize.of(updated));
    assertThat(ring.run(ring.machine(2), update)).isEqualTo(first);
  }

  @Test
  void resultHoldsOnlyWhatWasAskedFor() {
    store("ann", 400_000);
    Returning counter = BOTH.withProjection(new Projection(List.of(N)));

    Result nothing = result(once("t", write(update("ann", COUNT, Returning.NOTHING))));
    Result narrow = result(once("u", write(update("ann", COUNT, counter))));
    Result deleted =
        result(
            once(
                "v", write(new DeleteItem("chat", Chat.key("ann", 1), Expectation.NONE, counter))));

    assertThat(nothing.valueBytes()).isZero();
    assertThat(ItemFormat.item(narrow.old()).attributes()).isEqualTo(Map.of("n", Decimal.of(1)));
    assertThat(deleted).isEqualTo(new Result(null, null, narrow.value().bytes(), narrow.size()));
  }

  @Test
  void failedConditionsBringLargeItemsOnlyOnRequest() {
    Item ann = store("ann", 300_000);
    Item bob = store("bob", 300_000);
    store("cy", 300_000);
    DeleteItem delete = new DeleteItem("chat", Chat.key("ann", 1), ABSENT, ON_MISMATCH);
    Transaction all =
        once(
            "t",
            write(delete),
            new Operation.ReadItem("chat", Chat.key("bob", 1), ABSENT, false, true),
            write(new DeleteItem("chat", Chat.key("cy", 1), ABSENT)));

    TableOutcome.Mismatch alone = (TableOutcome.Mismatch) ring.run(delete);
    Failed failed = (Failed) ring.run(all);

    assertThat(((CurrentValue.Whole<Item>) alone.present()).content()).isEqualTo(ann);
    assertThat(failed.all().stream().map(ReturnedItemsTest::itemOf))
        .containsExactly(ann, bob, null);
    assertThat(ring.run(ring.machine(2), all)).isEqualTo(failed);
  }

  @Test
  void updateLeavesAnAbsentItemAbsentIfAskedTo() {
    ItemUpdate removal = new ItemUpdate(List.of(new Change.Remove(N)), false, ItemUpdate.ANY_SIZE);

    assertThat(((TableOutcome.Written) ring.run(update("ann", removal, BOTH))).item()).isNull();
    assertThat(result(once("t", write(update("ann", removal, BOTH))))).isEqualTo(Result.ABSENT);
    assertThat(ring.run(new GetItem("chat", Chat.key("ann", 1))))
        .isEqualTo(new TableOutcome.NotFound());

    result(once("u", write(update("ann", ItemUpdate.of(List.of()), BOTH))));
    assertThat(result(once("v", write(update("ann", removal, BOTH)))).value()).isNotNull();
  }

  @Test
  void resultsPastTheLimitAreRefusedAndNothingIsWritten() {
    Operation[] updates =
        IntStream.range(0, 6)
            .mapToObj(i -> store("user" + i, 400_000))
            .map(item -> write(update(((Attribute.Text) item.get("user")).value(), COUNT, BOTH)))
            .toArray(Operation[]::new);

    assertThat(((Invalid) ring.run(once("t", updates))).refusal().reason())
        .isEqualTo(TableOutcome.Reason.TOO_LARGE);
    assertThat(
            ((TableOutcome.Found) ring.run(new GetItem("chat", Chat.key("user0", 1))))
                .item()
                .get("n"))
        .isNull();
  }

  @Test
  void transactionIsCountedByItsItemsSizesWhereTheirStoredFormIsLarger() {
    Attribute zeros = new Attribute.ListOf(Collections.nCopies(170_000, Decimal.of(0)));
    Operation[] puts =
        IntStream.range(0, 5)
            .mapToObj(i -> write(Chat.put("ann", i, "v", zeros)))
            .toArray(Operation[]::new);
    Operation[] gets =
        IntStream.range(0, 5)
            .mapToObj(
                i -> new Operation.ReadItem("chat", Chat.key("ann", i), Expectation.NONE, true))
            .toArray(Operation[]::new);

    assertThat(ring.run(once("t", puts))).isInstanceOf(Committed.class);
    assertThat(ring.run(once("u", gets))).isInstanceOf(Committed.class);
  }

  /** Of bytes that do not compress. */
  private Item store(String user, int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    PutItem put = Chat.put(user, 1, "v", new Attribute.Binary(Bytes.wrap(bytes)));
    assertThat(ring.run(put)).isInstanceOf(TableOutcome.Written.class);
    return put.item();
  }

  private Result result(Transaction transaction) {
    return ((Committed) ring.run(transaction)).results().get(0);
  }

  private static UpdateItem update(String user, ItemUpdate update, Returning returning) {
    return new UpdateItem("chat", Chat.key(user, 1), update, Expectation.NONE, returning);
  }

  private static Operation write(TableRequest.Write write) {
    return new Operation.WriteItem(write);
  }

  private static Transaction once(String token, Operation... operations) {
    return new Transaction(
        List.of(operations), new Transaction.Token(Bytes.utf8(token), Bytes.utf8("f")));
  }

  private static Item itemOf(Failed failed) {
    return failed.present() instanceof CurrentValue.Whole<Value> whole
        ? ItemFormat.item(whole.content().bytes())
        : null;
  }
}
