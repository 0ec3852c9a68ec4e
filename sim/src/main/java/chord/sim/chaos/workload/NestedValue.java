package chord.sim.chaos.workload;

import static java.util.Objects.requireNonNull;

import chord.core.table.Attribute;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Attribute.ListOf;
import chord.core.table.Attribute.MapOf;
import chord.core.table.Change;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemPath;
import chord.core.table.ItemPath.Element;
import chord.core.table.ItemPath.Name;
import chord.core.table.KeySchema;
import chord.core.table.Operand;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The attribute that the table workload reaches by paths: the numbers of the item's last two writes
 * as a list and as a set, and a count of its updates. An update that is made twice or in part gives
 * a value that no client predicted.
 */
record NestedValue(Attribute previous, Attribute latest, BigDecimal updates) {
  static final String ATTRIBUTE = "nested";

  private static final Name WRITES = new Name("writes");
  private static final Name UPDATES = new Name("updates");
  private static final Name RECENT = new Name("recent");

  static NestedValue first(Attribute write) {
    return new NestedValue(write, write, BigDecimal.ZERO);
  }

  static NestedValue of(Item item) {
    Map<String, Attribute> values = ((MapOf) requireNonNull(item.get(ATTRIBUTE))).values();
    List<Attribute> writes = ((ListOf) requireNonNull(values.get(WRITES.name()))).values();
    Decimal updates = (Decimal) requireNonNull(values.get(UPDATES.name()));
    return new NestedValue(writes.get(0), writes.get(1), updates.value());
  }

  /** The changes that turn it into its {@link #after}, by one of two ways. */
  List<Change> changes(Attribute write) {
    ItemPath count = ItemPath.of(ATTRIBUTE, UPDATES);
    boolean computes = updates.toBigInteger().testBit(0);
    return List.of(
        new Change.Remove(ItemPath.of(ATTRIBUTE, WRITES, new Element(0))),
        new Change.Assign(ItemPath.of(ATTRIBUTE, WRITES, new Element(2)), write),
        computes
            ? new Change.Assign(count, new Operand.Sum(count, Decimal.of(1)))
            : new Change.Add(count, Decimal.of(1)),
        new Change.Delete(ItemPath.of(ATTRIBUTE, RECENT), setOf(previous)),
        new Change.Add(ItemPath.of(ATTRIBUTE, RECENT), setOf(latest, write)));
  }

  NestedValue after(Attribute write) {
    return new NestedValue(latest, write, updates.add(BigDecimal.ONE));
  }

  /** Holds until the item is written again. */
  ItemCondition isUnchanged() {
    return new ItemCondition.And(
        List.of(
            new ItemCondition.In(ItemPath.of(ATTRIBUTE, WRITES, new Element(1)), List.of(latest)),
            new ItemCondition.Comparison(
                ItemPath.of(ATTRIBUTE, RECENT),
                ItemCondition.Operator.CONTAINS,
                ItemPath.of(ItemHistories.WRITE))));
  }

  Attribute attribute() {
    return new MapOf(
        new TreeMap<>(
            Map.of(
                WRITES.name(),
                new ListOf(List.of(previous, latest)),
                RECENT.name(),
                setOf(previous, latest),
                UPDATES.name(),
                new Decimal(updates))));
  }

  private static Attribute setOf(Attribute... writes) {
    return new Attribute.SetOf(KeySchema.Type.NUMBER, List.of(writes));
  }
}
