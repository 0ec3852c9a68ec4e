package chord.adapter.grpc.codec;

import static chord.adapter.grpc.codec.ItemCodec.attribute;
import static chord.adapter.grpc.codec.ItemCodec.path;

import chord.adapter.grpc.codec.ItemCodec.InvalidRequestException;
import chord.core.table.Attribute;
import chord.core.table.Change;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemCondition.Comparison;
import chord.core.table.ItemCondition.Not;
import chord.core.table.ItemCondition.Operator;
import chord.core.table.ItemPath;
import chord.core.table.ItemUpdate;
import chord.core.table.Operand;
import chord.core.table.Projection;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.eval.Checks;
import chord.proto.v1.AttributeChange;
import chord.proto.v1.AttributeOperand;
import chord.proto.v1.AttributePath;
import chord.proto.v1.AttributeTest;
import chord.proto.v1.AttributeType;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.Comparator;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/**
 * Turns tests, changes and projections into the core's, or throws {@link InvalidRequestException}.
 * The recursion is no deeper than protobuf let the message be.
 */
public final class Expressions {
  private Expressions() {}

  /** What to do to each item of an answer. */
  public static UnaryOperator<Item> projection(List<AttributePath> paths) {
    Projection projection = new Projection(paths.stream().map(ItemCodec::path).toList());
    Refused refusal = Checks.of(projection).refusal();
    if (refusal != null) {
      throw new InvalidRequestException(refusal.message());
    }
    return projection.compile();
  }

  static ItemCondition allOf(List<AttributeTest> tests) {
    return tests.isEmpty() ? ItemCondition.ALWAYS : new ItemCondition.And(conditions(tests));
  }

  static ItemUpdate update(List<AttributeChange> changes) {
    if (changes.isEmpty()) {
      throw new InvalidRequestException("an update needs at least one change");
    }
    return ItemUpdate.of(changes.stream().map(Expressions::change).toList());
  }

  private static List<ItemCondition> conditions(List<AttributeTest> tests) {
    return tests.stream().map(Expressions::condition).toList();
  }

  private static ItemCondition condition(AttributeTest test) {
    ItemPath path = path(test);
    Operand value = test.getOfSize() ? new Operand.Size(path) : path;
    checkSubject(test);
    return switch (test.getTestCase()) {
      case EQUAL -> compare(value, Operator.EQUAL, test.getEqual());
      case NOT_EQUAL -> new Not(compare(value, Operator.EQUAL, test.getNotEqual()));
      case LESS -> compare(value, Operator.LESS, test.getLess());
      case AT_MOST -> compare(value, Operator.AT_MOST, test.getAtMost());
      case GREATER -> compare(value, Operator.GREATER, test.getGreater());
      case AT_LEAST -> compare(value, Operator.AT_LEAST, test.getAtLeast());
      case BEGINS_WITH -> compare(value, Operator.PREFIX, test.getBeginsWith());
      case CONTAINS -> compare(value, Operator.CONTAINS, test.getContains());
      case EXISTS ->
          test.getExists()
              ? new ItemCondition.Exists(path)
              : new Not(new ItemCondition.Exists(path));
      case COMPARE ->
          compare(
              value, test.getCompare().getComparator(), operand(test.getCompare().getOperand()));
      case BETWEEN ->
          new ItemCondition.Between(
              value, operand(test.getBetween().getLow()), operand(test.getBetween().getHigh()));
      case ONE_OF ->
          new ItemCondition.In(
              value, test.getOneOf().getOperandsList().stream().map(Expressions::operand).toList());
      case ATTRIBUTE_TYPE -> new ItemCondition.HasType(value, type(test.getAttributeType()));
      case ALL_OF -> allOf(test.getAllOf().getTestsList());
      case ANY_OF -> new ItemCondition.Or(conditions(test.getAnyOf().getTestsList()));
      case NEGATION -> new Not(condition(test.getNegation()));
      case TEST_NOT_SET -> throw new InvalidRequestException("no test is set for " + path);
    };
  }

  private static void checkSubject(AttributeTest test) {
    boolean combines = test.hasAllOf() || test.hasAnyOf() || test.hasNegation();
    if (combines && (test.hasPath() || !test.getAttribute().isEmpty() || test.getOfSize())) {
      throw new InvalidRequestException(
          "all_of, any_of and negation take no attribute, path or of_size");
    } else if (test.hasExists() && test.getOfSize()) {
      throw new InvalidRequestException("exists tests a value, not its size");
    }
  }

  private static ItemCondition compare(Operand left, Operator operator, AttributeValue right) {
    return new Comparison(left, operator, attribute(right));
  }

  private static ItemCondition compare(Operand left, Comparator comparator, Operand right) {
    Operator operator =
        switch (comparator) {
          case COMPARATOR_EQUAL, COMPARATOR_NOT_EQUAL -> Operator.EQUAL;
          case COMPARATOR_LESS -> Operator.LESS;
          case COMPARATOR_AT_MOST -> Operator.AT_MOST;
          case COMPARATOR_GREATER -> Operator.GREATER;
          case COMPARATOR_AT_LEAST -> Operator.AT_LEAST;
          case COMPARATOR_BEGINS_WITH -> Operator.PREFIX;
          case COMPARATOR_CONTAINS -> Operator.CONTAINS;
          case UNRECOGNIZED -> throw new InvalidRequestException("unknown comparator");
        };
    Comparison comparison = new Comparison(left, operator, right);
    return comparator == Comparator.COMPARATOR_NOT_EQUAL ? new Not(comparison) : comparison;
  }

  private static Attribute.Type type(AttributeType type) {
    if (type == AttributeType.UNRECOGNIZED) {
      throw new InvalidRequestException("unknown attribute type");
    }
    return Attribute.Type.valueOf(type.name().substring("ATTRIBUTE_TYPE_".length()));
  }

  private static Change change(AttributeChange change) {
    ItemPath path = path(change);
    return switch (change.getActionCase()) {
      case SET -> new Change.Assign(path, attribute(change.getSet()));
      case COMPUTE -> new Change.Assign(path, operand(change.getCompute()));
      case REMOVE -> new Change.Remove(path);
      case ADD -> new Change.Add(path, ItemCodec.decimal(change.getAdd()));
      case ADD_MEMBERS -> new Change.Add(path, members(change.getAddMembers()));
      case DELETE_MEMBERS -> new Change.Delete(path, members(change.getDeleteMembers()));
      case ACTION_NOT_SET -> throw new InvalidRequestException("no action is set for " + path);
    };
  }

  private static Attribute members(AttributeValue value) {
    Attribute members = attribute(value);
    if (!(members instanceof Attribute.SetOf)) {
      throw new InvalidRequestException(
          "members are given as a set, not as a value of type " + members.typeName());
    }
    return members;
  }

  private static Operand operand(AttributeOperand operand) {
    return switch (operand.getKindCase()) {
      case VALUE -> attribute(operand.getValue());
      case PATH -> path(operand.getPath());
      case SIZE -> new Operand.Size(path(operand.getSize()));
      case IF_NOT_EXISTS ->
          new Operand.IfMissing(
              path(operand.getIfNotExists().getPath()),
              operand(operand.getIfNotExists().getFallback()));
      case PLUS -> of(operand.getPlus(), Operand.Sum::new);
      case MINUS -> of(operand.getMinus(), Operand.Difference::new);
      case LIST_APPEND -> of(operand.getListAppend(), Operand.Concatenation::new);
      case KIND_NOT_SET -> throw new InvalidRequestException("an operand is not set");
    };
  }

  private static Operand of(AttributeOperand.Pair pair, BinaryOperator<Operand> function) {
    return function.apply(operand(pair.getLeft()), operand(pair.getRight()));
  }
}
