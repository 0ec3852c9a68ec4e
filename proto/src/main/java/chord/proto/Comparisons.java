package chord.proto;

import chord.proto.v1.AttributeOperand;
import chord.proto.v1.AttributeTest;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.Comparator;

/** Builds a comparison. One with a constant takes the short form, which fits the deepest value. */
public final class Comparisons {
  private Comparisons() {}

  /** Completes a test that already names its value. */
  public static AttributeTest of(
      AttributeTest.Builder test, Comparator comparator, AttributeOperand operand) {
    if (!operand.hasValue()) {
      test.getCompareBuilder().setComparator(comparator).setOperand(operand);
      return test.build();
    }
    AttributeValue value = operand.getValue();
    AttributeTest.Builder whole =
        switch (comparator) {
          case COMPARATOR_EQUAL -> test.setEqual(value);
          case COMPARATOR_NOT_EQUAL -> test.setNotEqual(value);
          case COMPARATOR_LESS -> test.setLess(value);
          case COMPARATOR_AT_MOST -> test.setAtMost(value);
          case COMPARATOR_GREATER -> test.setGreater(value);
          case COMPARATOR_AT_LEAST -> test.setAtLeast(value);
          case COMPARATOR_BEGINS_WITH -> test.setBeginsWith(value);
          case COMPARATOR_CONTAINS -> test.setContains(value);
          case UNRECOGNIZED -> throw new IllegalArgumentException("unknown comparator");
        };
    return whole.build();
  }
}
