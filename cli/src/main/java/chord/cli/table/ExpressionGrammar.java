package chord.cli.table;

import chord.cli.text.ItemJson;
import chord.cli.text.MalformedException;
import chord.cli.text.Wording;
import chord.client.Items;
import chord.proto.v1.AttributePath;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.PathStep;
import java.util.List;
import org.jparsec.Parser;
import org.jparsec.Parsers;
import org.jparsec.Scanners;
import org.jparsec.error.ParseErrorDetails;
import org.jparsec.error.ParserException;
import org.jparsec.pattern.Pattern;
import org.jparsec.pattern.Patterns;

/**
 * The parts that conditions and changes are made of: tokens, paths, and values in quotes or
 * brackets. Parsers are built when asked for, so a command without an expression loads none.
 */
final class ExpressionGrammar {
  /** Reads text that the grammar has matched, and may still find fault with it. */
  interface Reading<T> {
    T get() throws MalformedException;
  }

  /** Carries a {@link MalformedException} out of a parser. */
  private static final class Fault extends RuntimeException {
    Fault(MalformedException cause) {
      super(cause.getMessage(), cause);
    }
  }

  /** Only the JSON parser can tell where a string, a list or a map ends. */
  private static final class JsonValue extends Pattern {
    @Override
    public int match(CharSequence text, int begin, int end) {
      return begin < end && "\"[{".indexOf(text.charAt(begin)) >= 0
          ? read(() -> ItemJson.lengthOfLeading(text.subSequence(begin, end).toString()))
          : MISMATCH;
    }
  }

  private ExpressionGrammar() {}

  /** Reads all of the text. */
  static <T> T parse(Parser<T> grammar, String text) throws MalformedException {
    try {
      return grammar.parse(text);
    } catch (ParserException e) {
      throw new MalformedException(
          e.getCause() instanceof Fault fault
              ? String.valueOf(fault.getMessage())
              : explain(e.getErrorDetails(), text));
    }
  }

  /** For use inside a parser: a fault ends {@link #parse} with its message. */
  static <T> T read(Reading<T> reading) {
    try {
      return reading.get();
    } catch (MalformedException e) {
      throw new Fault(e);
    }
  }

  /** The text that matches. An error says that {@code description} was expected. */
  static Parser<String> token(String regex, String description) {
    return Patterns.regex(regex).toScanner(description).source();
  }

  /** No-break spaces too, which come along with text that is pasted. */
  static Parser<Void> spaces() {
    return Patterns.many(c -> Character.isWhitespace(c) || Character.isSpaceChar(c))
        .toScanner("a space");
  }

  /** A path such as {@code a."b.c"[2]}, whose names need no quotes if they match {@code bare}. */
  static Parser<AttributePath> path(String bare) {
    Parser<PathStep> name =
        Parsers.or(
                singleQuoted("a name"),
                token("(?=\")", "a name").next(json("a name")).map(AttributeValue::getStringValue),
                token(bare, "a name"))
            .map(text -> PathStep.newBuilder().setName(text).build());
    Parser<PathStep> index =
        token("\\d{1,9}+(?!\\d)", "an index from 0 to 999999999 (or quotes round the whole name)")
            .followedBy(Scanners.isChar(']', "`]`"))
            .map(digits -> PathStep.newBuilder().setIndex(Integer.parseInt(digits)).build());
    Parser<PathStep> step =
        Parsers.or(Scanners.isChar('.', "`.`").next(name), Scanners.isChar('[', "`[`").next(index));
    return Parsers.sequence(
        name,
        step.many(),
        (first, rest) -> AttributePath.newBuilder().addSteps(first).addAllSteps(rest).build());
  }

  /** A value that shows where it ends: text in single quotes, or a JSON string, list or map. */
  static Parser<AttributeValue> delimitedValue() {
    return Parsers.or(singleQuoted("a value").map(Items::value), json("a value"));
  }

  private static Parser<String> singleQuoted(String description) {
    return token("[^']*+", description)
        .between(Scanners.isChar('\'', description), Scanners.isChar('\'', "a closing quote"));
  }

  private static Parser<AttributeValue> json(String description) {
    return new JsonValue()
        .toScanner(description)
        .source()
        .map(text -> read(() -> ItemJson.readValue(text)));
  }

  private static String explain(ParseErrorDetails details, String text) {
    List<String> expected =
        details.getExpected().stream()
            .map(what -> what.equals("EOF") ? "the end" : what)
            .distinct()
            .toList();
    String rest = text.substring(details.getIndex());
    return "expected "
        + String.join(" or ", expected)
        + (rest.isEmpty() ? ", but nothing follows" : ", but found " + Wording.quoted(rest));
  }
}
