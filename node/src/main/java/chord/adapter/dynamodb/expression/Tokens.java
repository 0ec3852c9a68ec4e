package chord.adapter.dynamodb.expression;

import static org.jparsec.pattern.CharPredicates.ALWAYS;
import static org.jparsec.pattern.CharPredicates.IS_ALPHA;
import static org.jparsec.pattern.CharPredicates.IS_ALPHA_NUMERIC_;
import static org.jparsec.pattern.CharPredicates.IS_DIGIT;

import java.util.ArrayList;
import java.util.List;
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

  /** How the grammar sees a "(" that has an operator inside, and so opens no mere operand. */
  static final String OPEN_OPERATION = "(operation";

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
    Parentheses parentheses = new Parentheses(tokens.stream().map(Token::toString).toList());
    if (parentheses.levels() > MOST_LEVELS) {
      parentheses.refuseRedundant();
      throw new InvalidExpression(
          "The expression has too many nesting levels; nesting levels: " + parentheses.levels());
    }
    List<Token> marked = new ArrayList<>(tokens);
    for (int i = 0; i < tokens.size(); i++) {
      if (parentheses.opensOperation(i)) {
        marked.set(i, new Token(tokens.get(i).index(), 1, OPEN_OPERATION));
      }
    }
    try {
      Syntax syntax = grammar.from(WHOLE_TEXT.retn(marked)).parse(text);
      parentheses.refuseRedundant();
      return syntax;
    } catch (ParserException e) {
      throw syntaxError(e.getErrorDetails().getIndex());
    }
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
            .formatted(bad < tokens.size() ? tokens.get(bad) : "<EOF>", near));
  }
}
