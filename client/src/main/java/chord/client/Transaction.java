package chord.client;

import static com.google.protobuf.ByteString.copyFromUtf8;

import chord.proto.v1.AttributeChange;
import chord.proto.v1.AttributeTest;
import chord.proto.v1.IncrementRequest;
import chord.proto.v1.ItemName;
import chord.proto.v1.ItemPut;
import chord.proto.v1.ItemUpdate;
import chord.proto.v1.KeyPut;
import chord.proto.v1.PrimaryKey;
import chord.proto.v1.ReturnItems;
import chord.proto.v1.TransactRequest;
import chord.proto.v1.TransactionOperation;
import chord.proto.v1.WriteCondition;
import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Builds a transaction for {@link ChordClient#transact}. A condition applies to the operation just
 * before it. Each key or item may be named once. Not safe to share between threads.
 *
 * <pre>{@code
 * new Transaction()
 *     .putItem("orders", Map.of("id", "o1")).ifAbsent()
 *     .updateItem("accounts", Items.key("ada"), Items.attribute("balance").add(-5))
 *     .onlyIf(Items.attribute("balance").atLeast(5))
 *     .increment("orders-placed", 1);
 * }</pre>
 */
public final class Transaction {
  private final TransactRequest.Builder request = TransactRequest.newBuilder();

  /** Writes a key. */
  public Transaction put(ByteString key, ByteString value) {
    return add(operation().setPut(KeyPut.newBuilder().setKey(key).setValue(value)));
  }

  public Transaction put(String key, String value) {
    return put(copyFromUtf8(key), copyFromUtf8(value));
  }

  /** Writes a key that expires once {@code ttl} has passed by the ring's clocks. */
  public Transaction put(ByteString key, ByteString value, Duration ttl) {
    long millis = TimeUnit.MILLISECONDS.convert(ttl);
    return add(
        operation().setPut(KeyPut.newBuilder().setKey(key).setValue(value).setTtlMillis(millis)));
  }

  public Transaction put(String key, String value, Duration ttl) {
    return put(copyFromUtf8(key), copyFromUtf8(value), ttl);
  }

  /** Deletes a key, whether or not it has a value. */
  public Transaction delete(ByteString key) {
    return add(operation().setDelete(key));
  }

  public Transaction delete(String key) {
    return delete(copyFromUtf8(key));
  }

  /** Adds to a signed decimal number, and gives the sum. An absent key counts as 0. */
  public Transaction increment(ByteString key, long by) {
    return add(operation().setIncrement(IncrementRequest.newBuilder().setKey(key).setBy(by)));
  }

  public Transaction increment(String key, long by) {
    return increment(copyFromUtf8(key), by);
  }

  /** The same, and if it creates the key, has it expire once {@code ttl} has passed. */
  public Transaction increment(String key, long by, Duration ttl) {
    IncrementRequest.Builder increment =
        IncrementRequest.newBuilder().setKey(copyFromUtf8(key)).setBy(by);
    return add(
        operation().setIncrement(increment.setTtlMillis(TimeUnit.MILLISECONDS.convert(ttl))));
  }

  /** Gives a key's value and version. */
  public Transaction get(ByteString key) {
    return add(operation().setGet(key));
  }

  public Transaction get(String key) {
    return get(copyFromUtf8(key));
  }

  /** Names a key for the sake of the condition that follows. */
  public Transaction check(ByteString key) {
    return add(operation().setCheck(key));
  }

  public Transaction check(String key) {
    return check(copyFromUtf8(key));
  }

  /** Stores an item of plain values, as {@link Items} converts them. */
  public Transaction putItem(String table, Map<String, ?> item) {
    return add(
        operation().setPutItem(ItemPut.newBuilder().setTable(table).putAllItem(Items.of(item))));
  }

  /** Changes an item, and gives the new one. {@link Items#attribute} makes changes. */
  public Transaction updateItem(String table, PrimaryKey key, AttributeChange... changes) {
    ItemUpdate.Builder update = ItemUpdate.newBuilder().setTable(table).setKey(key);
    return add(operation().setUpdateItem(update.addAllChanges(List.of(changes))));
  }

  /** Deletes an item, whether or not it exists. {@link Items#key} makes its key. */
  public Transaction deleteItem(String table, PrimaryKey key) {
    return add(operation().setDeleteItem(name(table, key)));
  }

  /** Gives an item and its version. */
  public Transaction getItem(String table, PrimaryKey key) {
    return add(operation().setGetItem(name(table, key)));
  }

  /** Names an item for the sake of the condition that follows. */
  public Transaction checkItem(String table, PrimaryKey key) {
    return add(operation().setCheckItem(name(table, key)));
  }

  /** The last operation's key or item must exist at exactly this version. */
  public Transaction ifVersion(long version) {
    condition().setVersion(version);
    return this;
  }

  /** The last operation's key or item must not exist. */
  public Transaction ifAbsent() {
    condition().setExists(false);
    return this;
  }

  /** The last operation's key or item must exist. */
  public Transaction ifExists() {
    condition().setExists(true);
    return this;
  }

  /** The last operation's item must pass all these. {@link Items#attribute} makes tests. */
  public Transaction onlyIf(AttributeTest... tests) {
    condition().addAllTests(List.of(tests));
    return this;
  }

  /** The items that the last operation gives, which must put, update or delete an item. */
  public Transaction returning(ReturnItems items) {
    last().setReturnItems(items);
    return this;
  }

  /**
   * Names the transaction, so that for ten minutes a repeat from any client changes nothing and
   * gets the first verdict. Without it, only the repeats within one call share a token.
   */
  public Transaction token(String token) {
    request.setToken(copyFromUtf8(token));
    return this;
  }

  public TransactRequest toRequest() {
    return request.build();
  }

  private Transaction add(TransactionOperation.Builder operation) {
    request.addOperations(operation);
    return this;
  }

  private WriteCondition.Builder condition() {
    return last().getConditionBuilder();
  }

  private TransactionOperation.Builder last() {
    if (request.getOperationsCount() == 0) {
      throw new IllegalStateException("a condition must follow its operation, as must returning");
    }
    return request.getOperationsBuilder(request.getOperationsCount() - 1);
  }

  private static TransactionOperation.Builder operation() {
    return TransactionOperation.newBuilder();
  }

  private static ItemName.Builder name(String table, PrimaryKey key) {
    return ItemName.newBuilder().setTable(table).setKey(key);
  }
}
