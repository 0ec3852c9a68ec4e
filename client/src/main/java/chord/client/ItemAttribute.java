package chord.client;

import chord.proto.Comparisons;
import chord.proto.v1.AttributeChange;
import chord.proto.v1.AttributeOperand;
import chord.proto.v1.AttributePath;
import chord.proto.v1.AttributeTest;
import chord.proto.v1.AttributeType;
import chord.proto.v1.Comparator;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A place in an item, which makes the tests and changes of its value: {@code
 * Items.attribute("balance").atLeast(5)}. An operand is a plain value, as {@link Items} converts
 * it, or another such place. A value that is missing, or of another type, passes only {@link
 * #notEqualTo} and {@link #missing}.
 */
public final class ItemAttribute {
  private final AttributePath path;
  private final boolean ofSize;

  ItemAttribute(AttributePath path, boolean ofSize) {
    this.path = path;
    this.ofSize = ofSize;
  }

  /**
   * The UTF-16 code units of a string, the bytes of binary, or the elements of a list, map or set.
   * It can be compared and be an operand, but not be changed.
   */
  public ItemAttribute size() {
    return new ItemAttribute(place(), true);
  }

  /** Also takes what {@link Operands} makes. */
  public AttributeChange set(@Nullable Object value) {
    return (Operands.isConstant(value)
            ? change().setSet(Items.value(value))
            : change().setCompute(Operands.of(value)))
        .build();
  }

  /** Adds exactly. A missing number counts as zero. */
  public AttributeChange add(Number amount) {
    return change().setAdd(amount.toString()).build();
  }

  /** Adds to a set. A missing one is created. */
  public AttributeChange addMembers(Collection<?> members) {
    return change().setAddMembers(Items.set(members)).build();
  }

  /** Takes these out of a set, and removes it if none is left. */
  public AttributeChange deleteMembers(Collection<?> members) {
    return change().setDeleteMembers(Items.set(members)).build();
  }

  public AttributeChange remove() {
    return change().setRemove(true).build();
  }

  public AttributeTest equalTo(@Nullable Object value) {
    return compare(Comparator.COMPARATOR_EQUAL, value);
  }

  public AttributeTest notEqualTo(@Nullable Object value) {
    return compare(Comparator.COMPARATOR_NOT_EQUAL, value);
  }

  public AttributeTest lessThan(Object value) {
    return compare(Comparator.COMPARATOR_LESS, value);
  }

  public AttributeTest atMost(Object value) {
    return compare(Comparator.COMPARATOR_AT_MOST, value);
  }

  public AttributeTest greaterThan(Object value) {
    return compare(Comparator.COMPARATOR_GREATER, value);
  }

  public AttributeTest atLeast(Object value) {
    return compare(Comparator.COMPARATOR_AT_LEAST, value);
  }

  public AttributeTest beginsWith(Object prefix) {
    return compare(Comparator.COMPARATOR_BEGINS_WITH, prefix);
  }

  /** A string or binary has this in it, or a list or a set has it as an element. */
  public AttributeTest contains(@Nullable Object part) {
    return compare(Comparator.COMPARATOR_CONTAINS, part);
  }

  /** Both ends are inclusive. */
  public AttributeTest between(Object low, Object high) {
    return test()
        .setBetween(
            AttributeTest.Between.newBuilder().setLow(Operands.of(low)).setHigh(Operands.of(high)))
        .build();
  }

  /** It equals one of these. */
  public AttributeTest in(Collection<?> candidates) {
    List<AttributeOperand> operands = candidates.stream().map(Operands::of).toList();
    return test().setOneOf(AttributeTest.Candidates.newBuilder().addAllOperands(operands)).build();
  }

  public AttributeTest hasType(AttributeType type) {
    return test().setAttributeType(type).build();
  }

  public AttributeTest exists() {
    return test().setExists(true).build();
  }

  public AttributeTest missing() {
    return test().setExists(false).build();
  }

  AttributePath place() {
    if (ofSize) {
      throw new IllegalArgumentException("a size is not a place in the item");
    }
    return path;
  }

  AttributeOperand operand() {
    AttributeOperand.Builder operand = AttributeOperand.newBuilder();
    return (ofSize ? operand.setSize(path) : operand.setPath(path)).build();
  }

  private AttributeTest compare(Comparator comparator, @Nullable Object operand) {
    return Comparisons.of(test(), comparator, Operands.of(operand));
  }

  private AttributeChange.Builder change() {
    return AttributeChange.newBuilder().setPath(place());
  }

  private AttributeTest.Builder test() {
    return AttributeTest.newBuilder().setPath(path).setOfSize(ofSize);
  }
}
