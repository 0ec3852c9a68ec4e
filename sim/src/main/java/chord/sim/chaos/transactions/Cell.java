package chord.sim.chaos.transactions;

import static java.util.Objects.requireNonNull;

import chord.core.id.Bytes;
import chord.core.replication.Condition;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.Value;
import chord.core.table.Attribute;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Attribute.ListOf;
import chord.core.table.Attribute.Text;
import chord.core.table.Change;
import chord.core.table.Expectation;
import chord.core.table.Expectation.Presence;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemKey;
import chord.core.table.ItemPath;
import chord.core.table.TableRequest;
import chord.core.table.format.ItemFormat;
import chord.core.transaction.Operation;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A plain key or an item that holds a list of words, or a number. It hides which of the two. */
sealed interface Cell {
  String name();

  Operation read(Condition condition, boolean withValue);

  Operation delete(Condition condition);

  /** Makes it a list of one word. */
  Operation put(String word, Condition condition);

  Operation put(long number, Condition condition);

  /** Fails if it is absent. */
  Operation append(String word, Condition condition);

  /** An absent number counts as zero. */
  Operation add(long amount, Condition condition);

  List<String> wordsIn(Value value);

  long numberIn(Value value);

  /** Holds its content as text. */
  record PlainKey(Key key) implements Cell {
    @Override
    public String name() {
      return key.name().toString();
    }

    @Override
    public Operation read(Condition condition, boolean withValue) {
      return new Operation.ReadKey(key, condition, withValue);
    }

    @Override
    public Operation delete(Condition condition) {
      return new Operation.WriteKey(key, null, condition);
    }

    @Override
    public Operation put(String word, Condition condition) {
      return new Operation.WriteKey(key, Value.of(Bytes.utf8(word)), condition);
    }

    @Override
    public Operation put(long number, Condition condition) {
      return put(Long.toString(number), condition);
    }

    @Override
    public Operation append(String word, Condition condition) {
      Edit edit = new Edit.Extend(Bytes.utf8(" " + word), false, Integer.MAX_VALUE, 0);
      boolean always = condition.equals(Condition.ALWAYS);
      return new Operation.EditKey(key, edit, always ? new Condition.IfPresent() : condition);
    }

    @Override
    public Operation add(long amount, Condition condition) {
      return new Operation.EditKey(key, new Edit.Add(amount), condition);
    }

    @Override
    public List<String> wordsIn(Value value) {
      return List.of(value.bytes().toString().split(" ", -1));
    }

    @Override
    public long numberIn(Value value) {
      return Long.parseLong(value.bytes().toString());
    }
  }

  /** An item of the {@link Ledger}'s table. Its value is its stored form. */
  record TableItem(String name, ItemKey key) implements Cell {
    private static final String CONTENT = "content";
    private static final ItemPath PAST_THE_END = ItemPath.of(CONTENT, new ItemPath.Element(9999));

    TableItem(String name, int partition, int sort) {
      this(name, new ItemKey(Decimal.of(partition), Decimal.of(sort)));
    }

    @Override
    public Operation read(Condition condition, boolean withValue) {
      return new Operation.ReadItem(Ledger.TABLE, key, expect(condition), withValue);
    }

    @Override
    public Operation delete(Condition condition) {
      return new Operation.WriteItem(
          new TableRequest.DeleteItem(Ledger.TABLE, key, expect(condition)));
    }

    @Override
    public Operation put(String word, Condition condition) {
      return store(new ListOf(List.of(new Text(word))), condition);
    }

    @Override
    public Operation put(long number, Condition condition) {
      return store(Decimal.of(number), condition);
    }

    @Override
    public Operation append(String word, Condition condition) {
      Expectation present =
          new Expectation(Presence.PRESENT, expect(condition).version(), ItemCondition.ALWAYS);
      return update(new Change.Assign(PAST_THE_END, new Text(word)), present);
    }

    @Override
    public Operation add(long amount, Condition condition) {
      return update(new Change.Add(ItemPath.of(CONTENT), Decimal.of(amount)), expect(condition));
    }

    /** Subtracts only if that much is there. */
    Operation take(long amount) {
      ItemCondition covered =
          new ItemCondition.Comparison(
              ItemPath.of(CONTENT), ItemCondition.Operator.AT_LEAST, Decimal.of(amount));
      return update(
          new Change.Add(ItemPath.of(CONTENT), Decimal.of(-amount)),
          new Expectation(Presence.ANY, null, covered));
    }

    @Override
    public List<String> wordsIn(Value value) {
      return ((ListOf) contentOf(value)).values().stream().map(w -> ((Text) w).value()).toList();
    }

    @Override
    public long numberIn(Value value) {
      return ((Decimal) contentOf(value)).value().longValueExact();
    }

    boolean is(Item item) {
      return key.partition().equals(item.get("p"))
          && requireNonNull(key.sort()).equals(item.get("s"));
    }

    private Operation store(Attribute content, Condition condition) {
      Map<String, Attribute> attributes =
          Map.of("p", key.partition(), "s", requireNonNull(key.sort()), CONTENT, content);
      Item item = new Item(new TreeMap<>(attributes));
      return new Operation.WriteItem(
          new TableRequest.PutItem(Ledger.TABLE, item, expect(condition)));
    }

    private Operation update(Change change, Expectation expected) {
      return new Operation.WriteItem(
          new TableRequest.UpdateItem(Ledger.TABLE, key, List.of(change), expected));
    }

    private static Attribute contentOf(Value value) {
      return requireNonNull(ItemFormat.item(value.bytes()).get(CONTENT));
    }

    private static Expectation expect(Condition condition) {
      return new Expectation(
          condition instanceof Condition.IfAbsent ? Presence.ABSENT : Presence.ANY,
          condition instanceof Condition.IfVersion same ? same.expected() : null,
          ItemCondition.ALWAYS);
    }
  }
}
