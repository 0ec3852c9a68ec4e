package chord.adapter.dynamodb.expression;

import chord.adapter.dynamodb.expression.Syntax.Call;
import chord.adapter.dynamodb.expression.Syntax.Operation;
import chord.adapter.dynamodb.expression.Syntax.Section;
import chord.adapter.dynamodb.value.ValueType;
import chord.core.table.Attribute;
import chord.core.table.Change;
import chord.core.table.ItemPath;
import chord.core.table.Operand;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Checks the syntax tree of an update, and makes the tables' changes of it. */
final class UpdateReader {
  /** What each path and value stands for. An undefined one is reported before other faults. */
  private final Map<Syntax, Operand> resolved = new HashMap<>();

  private UpdateReader() {}

  static List<Change> read(Syntax update, Placeholders placeholders) {
    ReservedWords.refuseIn(update);
    Functions.OF_UPDATES.refuseOthersIn(update);
    List<Section> sections = update.all(Section.class);
    refuseRepeated(sections);

    UpdateReader reader = new UpdateReader();
    for (Class<? extends Syntax> leaves : List.of(Syntax.Path.class, Syntax.Value.class)) {
      update.all(leaves).forEach(leaf -> reader.resolved.put(leaf, placeholders.operand(leaf)));
    }
    DocumentPaths.checkSeparate(
        sections.stream().flatMap(each -> each.operands().stream()).map(reader::target).toList());

    List<Change> changes = new ArrayList<>();
    // DynamoDB names a fault of ADD or DELETE before one of SET. Separate paths need no order.
    sections.sort(Comparator.comparing(section -> section.keyword().equals("SET")));
    for (Section section : sections) {
      section.operands().forEach(action -> changes.add(reader.change(section.keyword(), action)));
    }
    return changes;
  }

  private static void refuseRepeated(List<Section> sections) {
    Set<String> seen = new HashSet<>();
    for (Section section : sections) {
      if (!seen.add(section.keyword())) {
        throw new InvalidExpression(
            "The \"%s\" section can only be used once in an update expression;"
                .formatted(section.keyword()));
      }
    }
  }

  private ItemPath target(Syntax action) {
    return (ItemPath) operand(action.operands().get(0));
  }

  private Change change(String keyword, Syntax action) {
    ItemPath path = target(action);
    if (keyword.equals("REMOVE")) {
      return new Change.Remove(path);
    }
    Operand operand = operand(action.operands().get(1));
    if (keyword.equals("SET")) {
      return new Change.Assign(path, operand);
    }
    Attribute value = (Attribute) operand;
    boolean adds = keyword.equals("ADD");
    if (!ValueType.of(value).isSet() && !(adds && value instanceof Attribute.Decimal)) {
      throw new InvalidExpression(
          "Incorrect operand type for operator or function; operator: %s, operand type: %s"
              .formatted(keyword, value.type()));
    }
    return adds ? new Change.Add(path, value) : new Change.Delete(path, value);
  }

  private Operand operand(Syntax node) {
    if (node.operands().isEmpty()) {
      return Objects.requireNonNull(resolved.get(node));
    }
    List<Operand> operands = new ArrayList<>();
    for (Syntax operand : node.operands()) {
      operands.add(operand(operand));
    }
    if (node instanceof Operation arithmetic) {
      checkConstants(arithmetic.operator(), operands, ValueType.N);
      return arithmetic.operator().equals("+")
          ? new Operand.Sum(operands.get(0), operands.get(1))
          : new Operand.Difference(operands.get(0), operands.get(1));
    }
    Call call = (Call) node;
    Functions.OF_UPDATES.checkOperandCount(call);
    if (call.function().equals("if_not_exists")) {
      return new Operand.IfMissing(Functions.path(call, operands.get(0)), operands.get(1));
    }
    if (operands.stream().anyMatch(Operand.Concatenation.class::isInstance)) {
      throw new InvalidExpression(
          "The function is not allowed to be used this way in an expression; function: list_append");
    }
    checkConstants(call.function(), operands, ValueType.L);
    return new Operand.Concatenation(operands.get(0), operands.get(1));
  }

  private static void checkConstants(String operator, List<Operand> operands, ValueType needed) {
    for (Operand operand : operands) {
      if (operand instanceof Attribute constant && ValueType.of(constant) != needed) {
        throw InvalidExpression.operandType(operator, ValueType.of(constant));
      }
    }
  }
}
