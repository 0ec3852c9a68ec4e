package chord.client;

import chord.proto.v1.AttributeChange;
import chord.proto.v1.AttributePath;
import chord.proto.v1.AttributeTest;
import org.jspecify.annotations.Nullable;

/**
 * A place in an item, which makes the tests and changes of its value: {@code
 * Items.attribute("balance").atLeast(5)}. Operands are plain values, as {@link Items} converts
 * them. A value that is missing, or of another type, passes only {@link #notEqualTo} and {@link
 * #missing}.
 */
public final class ItemAttribute {
  private final AttributePath path;

  ItemAttribute(AttributePath path) {
    this.path = path;
  }

  public AttributeChange set(@Nullable Object value) {
    return change().setSet(Items.value(value)).build();
  }

  /** Adds exactly. A missing number counts as zero. */
  public AttributeChange add(Number amount) {
    return change().setAdd(amount.toString()).build();
  }

  public AttributeChange remove() {
    return change().setRemove(true).build();
  }

  public AttributeTest equalTo(@Nullable Object value) {
    return test().setEqual(Items.value(value)).build();
  }

  public AttributeTest notEqualTo(@Nullable Object value) {
    return test().setNotEqual(Items.value(value)).build();
  }

  public AttributeTest lessThan(Object value) {
    return test().setLess(Items.value(value)).build();
  }

  public AttributeTest atMost(Object value) {
    return test().setAtMost(Items.value(value)).build();
  }

  public AttributeTest greaterThan(Object value) {
    return test().setGreater(Items.value(value)).build();
  }

  public AttributeTest atLeast(Object value) {
    return test().setAtLeast(Items.value(value)).build();
  }

  public AttributeTest beginsWith(Object prefix) {
    return test().setBeginsWith(Items.value(prefix)).build();
  }

  /** A string or binary has this in it, or a list has it as an element. */
  public AttributeTest contains(@Nullable Object part) {
    return test().setContains(Items.value(part)).build();
  }

  public AttributeTest exists() {
    return test().setExists(true).build();
  }

  public AttributeTest missing() {
    return test().setExists(false).build();
  }

  private AttributeChange.Builder change() {
    return AttributeChange.newBuilder().setPath(path);
  }

  private AttributeTest.Builder test() {
    return AttributeTest.newBuilder().setPath(path);
  }
}
