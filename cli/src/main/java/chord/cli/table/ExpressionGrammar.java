package chord.cli.table;

import chord.cli.text.ItemJson;
import chord.cli.text.MalformedException;
import chord.cli.text.ValueType;
import chord.cli.text.Wording;
import chord.client.Items;
import chord.proto.v1.AttributeOperand;
import chord.proto.v1.AttributePath;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.PathStep;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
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

  /** A name without quotes. */
  static final String NAME = "[^\\s\\h=!<>()\"'.\\[\\]]++";

  static final String JSON_SCALAR = "true|false|-?(?:0|[1-9]\\d*+)(?:\\.\\d++)?(?:[eE][+-]?\\d++)?";

  /** Each level takes up to four of the 100 levels that a message may have. */
  private static final int MOST_NESTING = 20;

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

  /** A keyword or a sign in any letter case, and the spaces after it. */
  static Parser<String> word(String regex, String description) {
    return token("(?i)" + regex, description).followedBy(spaces());
  }

  /** {@code name(arguments)}, and the spaces after it. */
  static <T> Parser<T> call(String name, Parser<T> arguments) {
    return arguments.between(word(name + "\\(", name + "(...)"), word("\\)", "`)`"));
  }

  /** A parser one level further in. It is built only when it is reached, as a recursion needs. */
  static <T> Parser<T> nested(int depth, IntFunction<Parser<T>> inner) {
    return Parsers.always()
        .next(
            nothing ->
                read(
                    () -> {
                      MalformedException.require(
                          depth < MOST_NESTING, "it nests more than 20 levels deep");
                      return inner.apply(depth + 1);
                    }));
  }

  /** {@code attr(PATH)} or {@code size(PATH)}. */
  static Parser<AttributeOperand> reference() {
    Parser<AttributePath> path = path(NAME).followedBy(spaces());
    return Parsers.or(
        call("attr", path).map(at -> AttributeOperand.newBuilder().setPath(at).build()),
        call("size", path).map(at -> AttributeOperand.newBuilder().setSize(at).build()));
  }

  static AttributeOperand constant(AttributeValue value) {
    return AttributeOperand.newBuilder().setValue(value).build();
  }

  /**
   * A value without quotes. Unless it is null it has the type given, if any is; otherwise it is a
   * number, true or false if JSON would say so, and else a string.
   */
  static AttributeValue bare(String text, Optional<ValueType> type) {
    return text.equals("null")
        ? Items.value(null)
        : read(
            () ->
                type.orElse(text.matches(JSON_SCALAR) ? ValueType.JSON : ValueType.STRING)
                    .read(text));
  }

  static Optional<String> topLevel(AttributePath path) {
    return path.getStepsCount() == 1 ? Optional.of(path.getSteps(0).getName()) : Optional.empty();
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
