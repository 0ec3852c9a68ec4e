package chord.core.table.eval;

import chord.core.table.Attribute;
import chord.core.table.Change;
import chord.core.table.ItemCondition;
import chord.core.table.ItemCondition.Operator;
import chord.core.table.ItemPath;
import chord.core.table.KeySchema;
import chord.core.table.Operand;
import chord.core.table.Projection;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome.Reason;
import java.util.List;

/**
 * Validates the condition, the changes and the projection of one request. The limits bound the
 * stack, the time and the memory that evaluating them takes, and the walk stops at the first fault.
 */
final class ExpressionChecks {
  /** What a node of the tree takes in memory, beyond its names and values. */
  private static final int TERM_BYTES = 16;

  private final ValueChecks values;
  private int terms;
  private int tests;
  private int searches;

  ExpressionChecks(ValueChecks values) {
    this.values = values;
  }

  int tests() {
    return tests;
  }

  void condition(ItemCondition condition) {
    if (!ItemCondition.ALWAYS.equals(condition)) {
      condition(condition, 0);
    }
  }

  void changes(List<Change> changes) {
    if (changes.size() > TableLimits.CHANGES) {
      values.refuse(Reason.TOO_LARGE, "an update has at most %s changes", TableLimits.CHANGES);
    }
    changes.forEach(this::change);
  }

  void projection(Projection projection) {
    projection.paths().forEach(path -> operand(path, 0));
  }

  private void condition(ItemCondition condition, int depth) {
    if (!admitsTerm(depth)) {
      return;
    }
    if (condition instanceof ItemCondition.And and) {
      conditions(and.conditions(), depth + 1);
    } else if (condition instanceof ItemCondition.Or or) {
      conditions(or.conditions(), depth + 1);
    } else if (condition instanceof ItemCondition.Not not) {
      condition(not.condition(), depth + 1);
    } else if (++tests > TableLimits.TESTS) {
      String rule = "a filter or condition has at most %s tests";
      values.refuse(Reason.TOO_LARGE, rule, TableLimits.TESTS);
    } else {
      test(condition);
    }
  }

  private void conditions(List<ItemCondition> conditions, int depth) {
    for (ItemCondition condition : conditions) {
      condition(condition, depth);
    }
  }

  private void test(ItemCondition test) {
    if (test instanceof ItemCondition.Exists exists) {
      tested(exists.path());
    } else if (test instanceof ItemCondition.HasType hasType) {
      tested(hasType.value());
    } else if (test instanceof ItemCondition.In in) {
      tested(in.value());
      in.candidates().forEach(this::tested);
    } else if (test instanceof ItemCondition.Between between) {
      tested(between.value());
      comparedWith(between.value(), Operator.AT_LEAST, between.low());
      comparedWith(between.value(), Operator.AT_MOST, between.high());
    } else if (test instanceof ItemCondition.Comparison comparison) {
      tested(comparison.left());
      comparedWith(comparison.left(), comparison.operator(), comparison.right());
    }
  }

  private void comparedWith(Operand left, Operator operator, Operand right) {
    tested(right);
    if (operator == Operator.CONTAINS && ++searches > TableLimits.SEARCHES) {
      String rule = "a filter or condition has at most %s tests with contains";
      values.refuse(Reason.TOO_LARGE, rule, TableLimits.SEARCHES);
    }
    if (right instanceof Attribute constant && !suits(operator, constant)) {
      values.refuse(
          Reason.WRONG_OPERAND_TYPE,
          "%s needs %s",
          left instanceof ItemPath path ? "the test of " + path : "a test",
          operator == Operator.PREFIX ? "a string or binary" : "a string, a number or binary");
    }
  }

  private static boolean suits(Operator operator, Attribute constant) {
    KeySchema.Type type = KeySchema.Type.of(constant);
    return switch (operator) {
      case EQUAL, CONTAINS -> true;
      case PREFIX -> type != null && type != KeySchema.Type.NUMBER;
      case LESS, AT_MOST, GREATER, AT_LEAST -> type != null;
    };
  }

  private void tested(Operand operand) {
    if (operand instanceof Attribute
        || operand instanceof ItemPath
        || operand instanceof Operand.Size) {
      operand(operand, 0);
    } else {
      values.refuse(Reason.INVALID, "a test takes only values, paths and sizes");
    }
  }

  private void change(Change change) {
    operand(change.path(), 0);
    if (change instanceof Change.Assign assign) {
      operand(assign.value(), 0);
    } else if (change instanceof Change.Add add) {
      amount(change, add.amount(), add.amount() instanceof Attribute.Decimal, "a number or a set");
    } else if (change instanceof Change.Delete delete) {
      amount(change, delete.members(), false, "a set");
    }
  }

  private void amount(Change change, Attribute amount, boolean suitsToo, String needed) {
    operand(amount, 0);
    if (!suitsToo && !(amount instanceof Attribute.SetOf)) {
      values.refuse(
          Reason.WRONG_OPERAND_TYPE,
          "cannot %s %s: that takes %s, not a value of type %s",
          Changes.verb(change),
          change.path(),
          needed,
          amount.typeName());
    }
  }

  private void operand(Operand operand, int depth) {
    if (!admitsTerm(depth)) {
      return;
    }
    if (operand instanceof Attribute constant) {
      values.constant(constant);
    } else if (operand instanceof ItemPath path) {
      values.path(path);
    } else if (operand instanceof Operand.Size size) {
      operand(size.path(), depth);
    } else if (operand instanceof Operand.IfMissing choice) {
      operands(choice.path(), choice.fallback(), depth + 1);
    } else if (operand instanceof Operand.Sum sum) {
      operands(sum.left(), sum.right(), depth + 1);
    } else if (operand instanceof Operand.Difference difference) {
      operands(difference.left(), difference.right(), depth + 1);
    } else if (operand instanceof Operand.Concatenation both) {
      operands(both.left(), both.right(), depth + 1);
    }
    if (values.size() > TableLimits.EXPRESSION_BYTES) {
      values.refuse(
          Reason.TOO_LARGE, "the paths and values in the tests and changes are over 3 MiB in all");
    }
  }

  private void operands(Operand left, Operand right, int depth) {
    operand(left, depth);
    operand(right, depth);
  }

  /** Counts one node of a tree, and says whether to go on. */
  private boolean admitsTerm(int depth) {
    values.hold(TERM_BYTES);
    if (depth > TableLimits.EXPRESSION_DEPTH) {
      String rule = "an expression nests at most %s deep";
      values.refuse(Reason.TOO_DEEP, rule, TableLimits.EXPRESSION_DEPTH);
    } else if (++terms > TableLimits.TERMS) {
      String rule = "the expressions of a request have at most %s operators, paths and values";
      values.refuse(Reason.TOO_LARGE, rule, TableLimits.TERMS);
    }
    return values.refusal() == null;
  }
}
