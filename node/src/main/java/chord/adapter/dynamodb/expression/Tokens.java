package chord.adapter.dynamodb.expression;

import static org.jparsec.pattern.CharPredicates.ALWAYS;
import static org.jparsec.pattern.CharPredicates.IS_ALPHA;
import static org.jparsec.pattern.CharPredicates.IS_ALPHA_NUMERIC_;
import static org.jparsec.pattern.CharPredicates.IS_DIGIT;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import org.jparsec.Parser;
import org.jparsec.Token;
import org.jparsec.error.ParserException;
import org.jparsec.pattern.Patterns;

/** The tokens of one expression. Any text has some: an unknown character is a token by itself. */
final class Tokens {
  /**
   * The parser recurses once for each level of parentheses. A level that is not redundant holds an
   * operator of its own, but for the innermost two, so no valid condition is deeper.
   */
  static final int MOST_LEVELS = Language.MOST_OPERATORS + 2;

  /** After any other word, a parenthesis opens the operands of a function or of IN. */
  private static final Set<String> BEFORE_A_GROUP = Set.of("AND", "OR", "NOT", "BETWEEN");

  private static final Parser<List<Token>> LEXER =
      Patterns.or(
              Patterns.isChar(IS_ALPHA).next(Patterns.many(IS_ALPHA_NUMERIC_)),
              Patterns.among("#:").next(Patterns.many1(IS_ALPHA_NUMERIC_)),
              Patterns.range('1', '9').next(Patterns.many(IS_DIGIT)),
              Patterns.among("<>").next(Patterns.isChar('=')),
              Patterns.string("<>"),
              Patterns.isChar(Character::isHighSurrogate).next(Patterns.ANY_CHAR),
              Patterns.ANY_CHAR)
          .toScanner("a token")
          .source()
          .lexer(Patterns.among(" \t\r\n").many().toScanner("spaces"));

  private static final Parser<Void> WHOLE_TEXT = Patterns.many(ALWAYS).toScanner("the text");

  private final String text;
  private final List<Token> tokens;

  Tokens(String text) {
    this.text = text;
    this.tokens = LEXER.parse(text);
  }

  static boolean isWord(String token) {
    return IS_ALPHA.isChar(token.charAt(0));
  }

  static boolean isIndex(String token) {
    return IS_DIGIT.isChar(token.charAt(0));
  }

  /** Throws if the tokens do not follow the grammar, or have parentheses that add nothing. */
  Syntax parse(Parser<Syntax> grammar) {
    int levels = levels();
    if (levels > MOST_LEVELS) {
      refuseRedundantParentheses();
      throw new InvalidExpression(
          "The expression has too many nesting levels; nesting levels: " + levels);
    }
    try {
      Syntax syntax = grammar.from(WHOLE_TEXT.retn(tokens)).parse(text);
      refuseRedundantParentheses();
      return syntax;
    } catch (ParserException e) {
      throw syntaxError(e.getErrorDetails().getIndex());
    }
  }

  private int levels() {
    int open = 0;
    int most = 0;
    for (int i = 0; i < tokens.size(); i++) {
      open += at(i).equals("(") ? 1 : at(i).equals(")") ? -1 : 0;
      most = Math.max(most, open);
    }
    return most;
  }

  /** A pair is redundant if it holds nothing but another pair. */
  private void refuseRedundantParentheses() {
    Deque<Integer> open = new ArrayDeque<>();
    int lastPairStart = -1;
    for (int i = 0; i < tokens.size(); i++) {
      if (at(i).equals("(")) {
        open.push(i);
      } else if (at(i).equals(")") && !open.isEmpty()) {
        int start = open.pop();
        if (lastPairStart == start + 1 && at(i - 1).equals(")") && opensGroup(start)) {
          throw new InvalidExpression("The expression has redundant parentheses;");
        }
        lastPairStart = start;
      }
    }
  }

  private boolean opensGroup(int index) {
    return index == 0
        || !isWord(at(index - 1))
        || BEFORE_A_GROUP.contains(Grammar.capitals(at(index - 1)));
  }

  /** Quotes the token at this offset, and then the text from the token before to the one after. */
  private InvalidExpression syntaxError(int offset) {
    int bad = (int) tokens.stream().filter(token -> token.index() < offset).count();
    String near = "";
    if (!tokens.isEmpty()) {
      Token last = tokens.get(Math.min(bad + 1, tokens.size() - 1));
      near = text.substring(tokens.get(Math.max(bad - 1, 0)).index(), last.index() + last.length());
    }
    return new InvalidExpression(
        "Syntax error; token: \"%s\", near: \"%s\""
            .formatted(bad < tokens.size() ? at(bad) : "<EOF>", near));
  }

  private String at(int index) {
    return (String) tokens.get(index).value();
  }
}
