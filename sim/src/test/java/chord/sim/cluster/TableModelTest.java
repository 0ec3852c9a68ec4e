package chord.sim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.replication.Stamp;
import chord.core.table.Attribute;
import chord.core.table.Attribute.Binary;
import chord.core.table.Attribute.Bool;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Attribute.ListOf;
import chord.core.table.Attribute.MapOf;
import chord.core.table.Attribute.Null;
import chord.core.table.Attribute.SetOf;
import chord.core.table.Attribute.Text;
import chord.core.table.Change;
import chord.core.table.Expectation;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemCondition.Operator;
import chord.core.table.ItemKey;
import chord.core.table.ItemPath;
import chord.core.table.ItemUpdate;
import chord.core.table.KeySchema;
import chord.core.table.KeySchema.Part;
import chord.core.table.Operand;
import chord.core.table.Returning;
import chord.core.table.SortRange;
import chord.core.table.SortRange.Bound;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Described;
import chord.core.table.TableOutcome.Found;
import chord.core.table.TableOutcome.Mismatch;
import chord.core.table.TableOutcome.NotFound;
import chord.core.table.TableOutcome.Page;
import chord.core.table.TableOutcome.Written;
import chord.core.table.TableRequest;
import chord.core.table.TableRequest.AddIndex;
import chord.core.table.TableRequest.CreateTable;
import chord.core.table.TableRequest.DeleteItem;
import chord.core.table.TableRequest.GetItem;
import chord.core.table.TableRequest.PutItem;
import chord.core.table.TableRequest.Query;
import chord.core.table.TableRequest.Scan;
import chord.core.table.TableRequest.UpdateItem;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Does the same at random to a simulated ring and to a {@link TableModel}. */
class TableModelTest {
  private static final List<String> STRINGS =
      List.of("", "\0", "\0\1", "a", "a\0", "a\0b", "aa", "aab", "ab", "b", "é", "\uffff", "😀");
  private static final List<String> NUMBERS =
      List.of(
          "-9.9e125",
          "-100",
          "-10",
          "-2",
          "-1.01",
          "-1",
          "-1e-130",
          "0",
          "1e-130",
          "0.1",
          "1",
          "1.00",
          "1.0000000000000000000000000000000000001",
          "1.01",
          "1.1",
          "2",
          "10",
          "9.9e125");
  private static final List<String> BINARIES =
      List.of("", "00", "0000", "0001", "00ff", "01", "7f", "80", "ff", "ff00", "ffff");

  private Random random;
  private TestRing ring;
  private KeySchema schema;
  private TableModel model;
  private final Map<String, KeySchema> indexes = new TreeMap<>();
  private final Map<String, List<Attribute>> domains = new TreeMap<>();
  private final Map<ItemKey, Stamp> versions = new HashMap<>();
  private int itemsSeen;

  static LongStream seeds() {
    return LongStream.range(0, 24);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void ringAgreesWithModel(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
    ring =
        new TestRing(
            seed,
            2,
            Settings.builder()
                .positions(1)
                .pageRecords(pick(List.of(1, 3, 512)))
                .pageBytes(pick(List.of(200, 1 << 20))));
    ring.grow(2);
    ring.heal();
    Part p = part("p", 2);
    Part s = part("s", 20);
    Part a = part("a", 2);
    Part b = part("b", 5);
    schema = new KeySchema(p, seed % 8 == 0 ? null : s);
    model = new TableModel(schema);
    run(new CreateTable("t", schema));
    addIndex("early", new KeySchema(a, b));
    IntStream.range(0, 60).forEach(i -> write());
    addIndex("local", new KeySchema(p, b));
    addIndex("unsorted", new KeySchema(a, null));
    IntStream.range(0, 30).forEach(i -> write());
    ring.healTables();

    for (int i = 0; i < 60; i++) {
      write();
      query();
      if (i % 10 == 0) {
        scan();
      }
    }

    assertThat(itemsSeen).isPositive();
    ring.healTables();
  }

  private Part part(String name, int values) {
    KeySchema.Type type = pick(List.of(KeySchema.Type.values()));
    domains.put(name, Stream.generate(() -> valueOf(type)).limit(values).toList());
    return new Part(name, type);
  }

  private void addIndex(String name, KeySchema key) {
    indexes.put(name, key);
    assertThat(run(new AddIndex("t", name, key))).isInstanceOf(Described.class);
  }

  private void write() {
    ItemKey key = new ItemKey(valueFor("p"), schema.sort() == null ? null : valueFor("s"));
    Item old = model.get(key);
    assertThat(run(new GetItem("t", key)))
        .isEqualTo(old == null ? new NotFound() : new Found(old, versions.get(key)));
    Expectation expected = expectation(key);
    Map<String, Attribute> attributes = model.keyAttributes(key);
    Returning asked =
        Returning.NOTHING.withOldItem(random.nextBoolean()).withNewItem(random.nextBoolean());
    TableRequest request = new DeleteItem("t", key, expected, asked);
    int dice = random.nextInt(10);
    if (dice < 6) {
      Stream.of("a", "b", "c")
          .filter(name -> random.nextInt(5) > 0)
          .forEach(name -> attributes.put(name, valueFor(name)));
      request = new PutItem("t", new Item(attributes), expected, false, asked);
    } else if (dice < 8) {
      attributes.putAll(old == null ? Map.of() : old.attributes());
      request = new UpdateItem("t", key, ItemUpdate.of(changes(attributes)), expected, asked);
    }

    TableOutcome outcome = run(request);

    boolean holds =
        expected.presence()
                != (old == null ? Expectation.Presence.PRESENT : Expectation.Presence.ABSENT)
            && (expected.version() == null
                || (old != null && expected.version().equals(versions.get(key))))
            && TableModel.passes(old, expected.condition());
    assertThat(outcome).as("%s", request).isInstanceOf(holds ? Written.class : Mismatch.class);
    if (outcome instanceof Written written) {
      model.set(key, dice < 8 ? new Item(attributes) : null);
      versions.put(key, written.version());
      assertThat(written.item()).isEqualTo(asked.newItem() ? model.get(key) : null);
      assertThat(written.old()).isEqualTo(asked.oldItem() ? old : null);
    }
  }

  /** Changes the attributes, and gives the changes that must do the same to an item. */
  private List<Change> changes(Map<String, Attribute> attributes) {
    Decimal tenth = Decimal.parse("0.1");
    Decimal count = (Decimal) attributes.getOrDefault("n", Decimal.of(0));
    ListOf none = new ListOf(List.of());
    ListOf entry = new ListOf(List.of(valueFor("c")));
    List<Attribute> log =
        new ArrayList<>(TableModel.elements(attributes.getOrDefault("log", none)));
    Set<Attribute> tags = new HashSet<>(TableModel.elements(attributes.getOrDefault("tags", none)));
    SetOf added = setOf(KeySchema.Type.NUMBER);
    SetOf deleted = random.nextBoolean() ? added : setOf(KeySchema.Type.NUMBER);
    log.addAll(entry.values());
    tags.addAll(added.members());
    deleted.members().forEach(tags::remove);
    attributes.put("a", valueFor("a"));
    attributes.remove("b");
    attributes.put("n", new Decimal(count.value().add(tenth.value())));
    attributes.put("before", new Decimal(count.value().subtract(BigDecimal.ONE)));
    attributes.put("log", new ListOf(log));
    attributes.compute(
        "tags",
        (name, old) -> tags.isEmpty() ? null : new SetOf(KeySchema.Type.NUMBER, List.copyOf(tags)));
    return List.of(
        new Change.Assign(ItemPath.of("a"), attributes.get("a")),
        new Change.Remove(ItemPath.of("b")),
        new Change.Add(ItemPath.of("n"), tenth),
        new Change.Assign(
            ItemPath.of("before"),
            new Operand.Difference(
                new Operand.IfMissing(ItemPath.of("n"), Decimal.of(0)), Decimal.of(1))),
        new Change.Assign(
            ItemPath.of("log"),
            new Operand.Concatenation(new Operand.IfMissing(ItemPath.of("log"), none), entry)),
        new Change.Add(ItemPath.of("tags"), added),
        new Change.Delete(ItemPath.of("tags"), deleted));
  }

  private Expectation expectation(ItemKey key) {
    return random.nextInt(3) > 0
        ? Expectation.NONE
        : new Expectation(
            pick(List.of(Expectation.Presence.values())),
            pick(Arrays.asList(null, null, new Stamp(1), versions.get(key))),
            filter());
  }

  private void query() {
    String index = pick(Arrays.asList(null, null, "early", "local", "unsorted"));
    KeySchema key = index == null ? schema : indexes.get(index);
    Attribute partition = valueFor(key.partition().attribute());
    Part sort = key.sort();
    SortRange range =
        sort == null
            ? SortRange.ALL
            : new SortRange(
                bound(sort),
                bound(sort),
                sort.type() == KeySchema.Type.NUMBER || random.nextInt(4) > 0
                    ? null
                    : valueOf(sort.type()));
    boolean descending = random.nextBoolean();
    ItemCondition filter = filter();
    int limit = random.nextInt(5);
    Function<Bytes, TableRequest> page =
        cursor -> new Query("t", index, partition, range, descending, filter, limit, cursor);

    assertThat(
            readAll(
                page,
                limit,
                model.query(key, partition, range, descending, ItemCondition.ALWAYS).size()))
        .as("%s", page.apply(null))
        .isEqualTo(model.query(key, partition, range, descending, filter));
  }

  private void scan() {
    ItemCondition filter = filter();
    int limit = random.nextInt(5);

    assertThat(
            readAll(
                cursor -> new Scan("t", filter, limit, cursor),
                limit,
                model.scan(ItemCondition.ALWAYS).size()))
        .containsExactlyInAnyOrderElementsOf(model.scan(filter));
  }

  private List<Item> readAll(Function<Bytes, TableRequest> request, int limit, int toRead) {
    List<Item> items = new ArrayList<>();
    Bytes cursor = null;
    int read = 0;
    do {
      Page page = (Page) run(request.apply(cursor));
      assertThat(page.items()).hasSizeLessThanOrEqualTo(limit == 0 ? Integer.MAX_VALUE : limit);
      page.items().forEach(found -> items.add(found.item()));
      read += page.read();
      cursor = page.cursor();
    } while (cursor != null);
    assertThat(read).as("items read").isEqualTo(toRead);
    itemsSeen += items.size();
    return items;
  }

  private Bound bound(Part sort) {
    return random.nextBoolean() ? null : new Bound(valueOf(sort.type()), random.nextBoolean());
  }

  private ItemCondition filter() {
    return new ItemCondition.And(
        Stream.generate(this::condition).limit(pick(List.of(0, 0, 1, 1, 2))).toList());
  }

  private ItemCondition condition() {
    ItemPath path = path();
    Operand value = random.nextInt(4) == 0 ? new Operand.Size(path) : path;
    return switch (random.nextInt(16)) {
      case 0, 1 -> new ItemCondition.Not(condition());
      case 2, 3 -> new ItemCondition.Or(List.of(condition(), filter()));
      case 4, 5 -> new ItemCondition.Exists(path);
      case 6 -> new ItemCondition.HasType(value, pick(List.of(Attribute.Type.values())));
      case 7 -> new ItemCondition.In(value, List.of(operand(), valueFor(path.attribute())));
      case 8 -> new ItemCondition.Between(value, operand(), operand());
      case 9, 10 -> new ItemCondition.Comparison(value, pick(List.of(Operator.values())), path());
      case 11 ->
          new ItemCondition.Comparison(
              new Operand.Size(path), Operator.EQUAL, Decimal.of(random.nextInt(4)));
      default -> withConstant(path);
    };
  }

  private Operand operand() {
    return pick(List.of(path(), new Operand.Size(path()), valueOf(KeySchema.Type.NUMBER)));
  }

  private SetOf setOf(KeySchema.Type type) {
    return new SetOf(
        type, Stream.generate(() -> valueOf(type)).limit(random.nextInt(1, 6)).toList());
  }

  private ItemCondition withConstant(ItemPath path) {
    Operator operator = pick(List.of(Operator.values()));
    return new ItemCondition.Comparison(
        path,
        operator,
        switch (operator) {
          case EQUAL -> valueFor(path.attribute());
          case PREFIX -> valueOf(pick(List.of(KeySchema.Type.STRING, KeySchema.Type.BINARY)));
          default -> valueOf(pick(List.of(KeySchema.Type.values())));
        });
  }

  private ItemPath path() {
    ItemPath.Step name = new ItemPath.Name("k");
    ItemPath.Step element = new ItemPath.Element(random.nextInt(4));
    return random.nextBoolean()
        ? ItemPath.of(pick(List.of("a", "b", "c", "c", "tags")))
        : new ItemPath("c", pick(List.of(List.of(name), List.of(element), List.of(name, element))));
  }

  private Attribute valueFor(String name) {
    if (domains.containsKey(name)) {
      return pick(domains.get(name));
    }
    Attribute scalar = valueOf(pick(List.of(KeySchema.Type.values())));
    return pick(
        List.of(
            scalar,
            scalar,
            scalar,
            new Null(),
            new Bool(true),
            setOf(KeySchema.Type.of(scalar)),
            new MapOf(Map.of("k", scalar)),
            new MapOf(Map.of("k", new ListOf(List.of(scalar, scalar)))),
            new ListOf(
                List.of(scalar, valueOf(KeySchema.Type.STRING), valueOf(KeySchema.Type.NUMBER)))));
  }

  private Attribute valueOf(KeySchema.Type type) {
    return switch (type) {
      case STRING -> new Text(pick(STRINGS));
      case NUMBER -> Decimal.parse(pick(NUMBERS));
      case BINARY -> new Binary(Bytes.wrap(HexFormat.of().parseHex(pick(BINARIES))));
    };
  }

  private TableOutcome run(TableRequest request) {
    return ring.run(pick(ring.cluster.machines()), request);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
