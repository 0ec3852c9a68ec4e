package chord.adapter.dynamodb.expression;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** An expression as it was written, less its parentheses. Its placeholders are not yet replaced. */
sealed interface Syntax {
  default List<Syntax> operands() {
    return List.of();
  }

  /** The nodes of this type, from left to right. It does not recurse, so any depth is safe. */
  default <T extends Syntax> List<T> all(Class<T> type) {
    List<T> found = new ArrayList<>();
    Deque<Syntax> pending = new ArrayDeque<>(List.of(this));
    while (!pending.isEmpty()) {
      Syntax node = pending.pop();
      if (type.isInstance(node)) {
        found.add(type.cast(node));
      }
      for (int i = node.operands().size() - 1; i >= 0; i--) {
        pending.push(node.operands().get(i));
      }
    }
    return found;
  }

  /** Each part is a name, a {@code #name}, or the digits of an index. */
  record Path(List<String> parts) implements Syntax {}

  /** A {@code :value}. */
  record Value(String placeholder) implements Syntax {}

  /** A call of any function, known or not. */
  record Call(String function, List<Syntax> operands) implements Syntax {}

  /** The operator is a symbol, or a keyword in capitals. AND and OR join two operands or more. */
  record Operation(String operator, List<Syntax> operands) implements Syntax {}

  /** The paths of a projection, the sections of an update, or a path and the value it is given. */
  record Sequence(List<Syntax> operands) implements Syntax {}

  /** SET, REMOVE, ADD or DELETE, with a sequence for each action. */
  record Section(String keyword, List<Syntax> operands) implements Syntax {}
}
