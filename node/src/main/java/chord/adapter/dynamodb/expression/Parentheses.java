package chord.adapter.dynamodb.expression;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Set;

/** What one pass over the tokens shows of their parentheses, which need not be balanced. */
final class Parentheses {
  private static final Set<String> OPERATORS =
      Set.of("=", "<>", "<", "<=", ">", ">=", "+", "-", "AND", "OR", "NOT", "BETWEEN", "IN");

  /** After any other word, a parenthesis opens the operands of a function or of IN. */
  private static final Set<String> BEFORE_A_GROUP = Set.of("AND", "OR", "NOT", "BETWEEN");

  private final List<String> tokens;
  private final Deque<Integer> open = new ArrayDeque<>();
  private final BitSet aroundOperators = new BitSet();
  private int lastPairStart = -1;
  private int levels;
  private boolean redundant;

  Parentheses(List<String> tokens) {
    this.tokens = tokens;
    for (int i = 0; i < tokens.size(); i++) {
      String token = tokens.get(i);
      if (token.equals("(")) {
        open.push(i);
        levels = Math.max(levels, open.size());
      } else if (token.equals(")") && !open.isEmpty()) {
        close(open.pop(), i);
      } else if (!open.isEmpty() && OPERATORS.contains(Grammar.capitals(token))) {
        markOpenOnes();
      }
    }
  }

  /** How deep they nest. */
  int levels() {
    return levels;
  }

  /** Whether the token with this index opens a pair that has an operator in it, at any depth. */
  boolean opensOperation(int index) {
    return aroundOperators.get(index);
  }

  /** A pair is redundant if it holds nothing but another pair. */
  void refuseRedundant() {
    if (redundant) {
      throw new InvalidExpression("The expression has redundant parentheses;");
    }
  }

  private void close(int start, int end) {
    redundant |= lastPairStart == start + 1 && tokens.get(end - 1).equals(")") && isGroup(start);
    lastPairStart = start;
  }

  private boolean isGroup(int start) {
    return start == 0
        || !Tokens.isWord(tokens.get(start - 1))
        || BEFORE_A_GROUP.contains(Grammar.capitals(tokens.get(start - 1)));
  }

  /** From the innermost out. Those around a marked one are marked already. */
  private void markOpenOnes() {
    for (int start : open) {
      if (aroundOperators.get(start)) {
        return;
      }
      aroundOperators.set(start);
    }
  }
}
