package chord.cli.table;

import static chord.cli.table.ExpressionGrammar.delimitedValue;
import static chord.cli.table.ExpressionGrammar.read;
import static chord.cli.table.ExpressionGrammar.spaces;
import static chord.cli.table.ExpressionGrammar.token;
import static chord.cli.text.MalformedException.require;

import chord.adapter.grpc.codec.ItemCodec;
import chord.cli.common.CommandException;
import chord.cli.text.MalformedException;
import chord.cli.text.ValueType;
import chord.cli.text.Wording;
import chord.client.Items;
import chord.core.table.ItemPath;
import chord.proto.v1.AttributeChange;
import chord.proto.v1.AttributePath;
import chord.proto.v1.AttributeTest;
import chord.proto.v1.AttributeValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jparsec.Parser;
import org.jparsec.Parsers;

/**
 * The grammar of {@code --where}, {@code --if}, {@code --set}, {@code --add} and {@code --remove}.
 *
 * <p>A value is JSON, or text in single quotes, or bare. A bare one other than null has the type of
 * its key attribute if it is for one; otherwise it is a number, true or false if JSON would say so,
 * and else a string.
 */
public final class Expression {
  /** For the help of the commands that take conditions. Picocli joins it to theirs. */
  static final String HELP =
      """
      %nA COND is one or more tests, joined by `and`:
        PATH = VALUE   also != < <= > >=      PATH exists
        PATH begins_with VALUE                PATH missing
        PATH contains VALUE   (in a string, in binary, or as an element of a list)
      A PATH is an attribute, or a place inside one: address.city, tags[0].
      A name with a dot or a bracket needs quotes that reach chord: '"a.b" = 1'.
      A VALUE is JSON or bare text: 42 is a number, while "42" and lobby are strings.
      Binary is {"$$base64": "AAEC"}.
      A missing value, or one of another type, passes only != and `missing`.""";

  private static final String NAME = "[^\\s\\h=!<>()\"'.\\[\\]]++";

  /** Where nothing follows the path, only the path's own punctuation ends a name. */
  private static final String LONE_NAME = "(?![\"'])[^.\\[\\]]++";

  private static final String OPERATOR =
      "(?i)(?:[=!<>]=|<>|[=<>])(?![=!<>])|(?:begins_with|contains|exists|missing)\\b";
  private static final String BARE_OPERAND = "(?is)(?!').+?(?=\\sand(?:\\s|$)|$)";

  /** In a bare value these are far more likely a test that was joined in some other way. */
  private static final Pattern ANOTHER_TEST =
      Pattern.compile("(?i)(?:^|\\s)or\\s|[<>]|=[^=]|&&|\\|\\|");

  private static final Pattern JSON_SCALAR =
      Pattern.compile("true|false|-?(?:0|[1-9]\\d*+)(?:\\.\\d++)?(?:[eE][+-]?\\d++)?");

  private Expression() {}

  /** The tests of all the conditions that were given with this option. */
  public static List<AttributeTest> tests(String option, List<String> conditions, Schema schema) {
    List<AttributeTest> tests = new ArrayList<>();
    for (String condition : conditions) {
      Parser<String> and = token("(?i)and\\b", "`and`");
      // Errors leave out a list's separator, so the look ahead is there to name it.
      Parser<List<AttributeTest>> grammar =
          path()
              .next(path -> test(path, schema))
              .followedBy(Parsers.or(and, Parsers.EOF).peek())
              .sepBy1(and);
      tests.addAll(parse(grammar, option, condition, "'address.city = Oslo and likes >= 3'"));
    }
    return tests;
  }

  /** {@code PATH=VALUE}, where a bare value runs to the end. */
  static AttributeChange assignment(String assignment, Schema schema) {
    Parser<AttributeChange.Builder> grammar =
        target().next(path -> assigned(typeOf(path, schema)).map(changeAt(path)::setSet));
    return parse(grammar, "--set", assignment, "address.city=Oslo, or 'tags=[\"a\", 1]'").build();
  }

  /** {@code PATH=NUMBER}. */
  static AttributeChange addition(String addition) {
    Parser<String> amount =
        token("(?s).+", "a number")
            .map(text -> read(() -> ValueType.NUMBER.read(text)).getNumberValue());
    Parser<AttributeChange.Builder> grammar =
        target().next(path -> amount.map(changeAt(path)::setAdd));
    return parse(grammar, "--add", addition, "likes=1").build();
  }

  /** {@code PATH}. */
  static AttributeChange removal(String removal) {
    return changeAt("--remove", removal).setRemove(true).build();
  }

  /** Starts a change at a {@code PATH} that was given alone, with this option. */
  public static AttributeChange.Builder changeAt(String option, String path) {
    return changeAt(parse(ExpressionGrammar.path(LONE_NAME), option, path, "'tags[0]'"));
  }

  /** Options have no order among themselves, so no two paths may overlap. */
  public static void requireApart(List<AttributeChange> changes) {
    List<ItemPath> seen = new ArrayList<>();
    for (AttributeChange change : changes) {
      ItemPath path = ItemCodec.path(change);
      for (ItemPath other : seen) {
        if (path.overlaps(other)) {
          throw CommandException.badInput(
              path.equals(other)
                  ? path + " is changed twice"
                  : other + " and " + path + " are both changed, but one is inside the other",
              "Nothing was written.");
        }
      }
      seen.add(path);
    }
  }

  private static Parser<AttributePath> path() {
    return ExpressionGrammar.path(NAME).between(spaces(), spaces());
  }

  private static Parser<AttributePath> target() {
    return path().followedBy(token("=", "`=`")).followedBy(spaces());
  }

  /** What follows the path in a test. */
  private static Parser<AttributeTest> test(AttributePath path, Schema schema) {
    return token(OPERATOR, "one of = != < <= > >= begins_with contains exists missing")
        .followedBy(spaces())
        .next(word -> afterOperator(word, testAt(path), typeOf(path, schema)))
        .followedBy(spaces())
        .map(AttributeTest.Builder::build);
  }

  private static Parser<AttributeTest.Builder> afterOperator(
      String operator, AttributeTest.Builder test, Optional<ValueType> type) {
    return switch (operator.toLowerCase(Locale.ROOT)) {
      case "=", "==" -> operand(type).map(test::setEqual);
      case "!=", "<>" -> operand(type).map(test::setNotEqual);
      case "<" -> operand(type).map(test::setLess);
      case "<=" -> operand(type).map(test::setAtMost);
      case ">" -> operand(type).map(test::setGreater);
      case ">=" -> operand(type).map(test::setAtLeast);
      case "begins_with" ->
          operand(type.or(() -> Optional.of(ValueType.STRING))).map(test::setBeginsWith);
      case "contains" -> operand(type).map(test::setContains);
      case "exists" -> Parsers.constant(test.setExists(true));
      case "missing" -> Parsers.constant(test.setExists(false));
      default -> throw new IllegalArgumentException("no such operator: " + operator);
    };
  }

  private static Parser<AttributeValue> operand(Optional<ValueType> type) {
    return delimitedValue()
        .or(token(BARE_OPERAND, "a value").map(text -> read(() -> bareOperand(text, type))));
  }

  private static Parser<AttributeValue> assigned(Optional<ValueType> type) {
    return delimitedValue()
        .followedBy(spaces())
        .or(token("(?s)(?!['\"\\[{]).*", "a value").map(text -> read(() -> bare(text, type))));
  }

  private static AttributeValue bareOperand(String text, Optional<ValueType> type)
      throws MalformedException {
    require(
        !ANOTHER_TEST.matcher(text).find(),
        "only `and` joins tests; if " + Wording.quoted(text) + " is one value, put it in quotes");
    return bare(text.strip(), type);
  }

  private static AttributeValue bare(String text, Optional<ValueType> type)
      throws MalformedException {
    if (text.equals("null")) {
      return Items.value(null);
    }
    return type.orElse(JSON_SCALAR.matcher(text).matches() ? ValueType.JSON : ValueType.STRING)
        .read(text);
  }

  /** Only a top-level attribute can be a key. */
  private static Optional<ValueType> typeOf(AttributePath path, Schema schema) {
    return topLevel(path).flatMap(schema::typeOf);
  }

  private static AttributeTest.Builder testAt(AttributePath path) {
    AttributeTest.Builder test = AttributeTest.newBuilder();
    return topLevel(path).map(test::setAttribute).orElseGet(() -> test.setPath(path));
  }

  private static AttributeChange.Builder changeAt(AttributePath path) {
    AttributeChange.Builder change = AttributeChange.newBuilder();
    return topLevel(path).map(change::setAttribute).orElseGet(() -> change.setPath(path));
  }

  private static Optional<String> topLevel(AttributePath path) {
    return path.getStepsCount() == 1 ? Optional.of(path.getSteps(0).getName()) : Optional.empty();
  }

  private static <T> T parse(Parser<T> grammar, String option, String given, String example) {
    try {
      return ExpressionGrammar.parse(grammar, given);
    } catch (MalformedException e) {
      throw CommandException.badInput(
          option + " " + Wording.quoted(given) + ": " + e.getMessage(),
          "For example: " + option + " " + example + ". See --help.");
    }
  }
}
