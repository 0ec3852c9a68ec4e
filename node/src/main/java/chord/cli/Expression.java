package chord.cli;

import static chord.cli.MalformedException.require;

import chord.client.Items;
import chord.proto.v1.AttributeChange;
import chord.proto.v1.AttributeTest;
import chord.proto.v1.AttributeValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the argument of {@code --where}, {@code --if}, {@code --set} or {@code --add}.
 *
 * <p>A value is JSON, or text in single quotes, or bare. A bare one other than null has the type of
 * its key attribute if it is for one; otherwise it is a number, true or false if JSON would say so,
 * and else a string.
 */
final class Expression {
  /** For the help of the commands that take conditions. Picocli joins it to theirs. */
  static final String HELP =
      """
      %nA COND is one or more tests of top-level attributes, joined by `and`:
        ATTR = VALUE   also != < <= > >=      ATTR exists
        ATTR begins_with VALUE                ATTR missing
        ATTR contains VALUE   (in a string, in binary, or as an element of a list)
      A VALUE is JSON or bare text: 42 is a number, while "42" and lobby are strings.
      Binary is {"$$base64": "AAEC"}.
      A missing attribute, or one of another type, passes only != and `missing`.""";

  private static final Pattern NAME = Pattern.compile("[^\\s=!<>()\"']++");
  private static final Pattern OPERATOR = Pattern.compile("[=!<>]++|\\w++");
  private static final Pattern AND = Pattern.compile("(?i)and\\b");
  private static final Pattern SINGLE_QUOTED = Pattern.compile("'[^']*+'");
  private static final Pattern BARE = Pattern.compile("(?is).+?(?=\\sand(?:\\s|$)|$)");

  /** In a bare value these are far more likely a test that was joined in some other way. */
  private static final Pattern ANOTHER_TEST =
      Pattern.compile("(?i)(?:^|\\s)or\\s|[<>]|=[^=]|&&|\\|\\|");

  private static final Pattern JSON_SCALAR =
      Pattern.compile("true|false|-?(?:0|[1-9]\\d*+)(?:\\.\\d++)?(?:[eE][+-]?\\d++)?");

  private final String text;
  private final Schema schema;
  private int at;

  private Expression(String text, Schema schema) {
    this.text = text;
    this.schema = schema;
  }

  /** The tests of all the conditions that were given with this option. */
  static List<AttributeTest> tests(String option, List<String> conditions, Schema schema) {
    List<AttributeTest> tests = new ArrayList<>();
    for (String condition : conditions) {
      try {
        Expression expression = new Expression(condition, schema);
        do {
          tests.add(expression.test());
        } while (expression.take(AND) != null);
        expression.requireEnd("tests are joined by `and`");
      } catch (MalformedException e) {
        throw refusal(option, condition, e, "'room = lobby and likes >= 3'");
      }
    }
    return tests;
  }

  /** {@code ATTR=VALUE}, where a bare value runs to the end. */
  static AttributeChange assignment(String assignment, Schema schema) {
    try {
      Expression expression = new Expression(assignment, schema);
      String name = expression.target();
      AttributeValue value = expression.delimited();
      if (value == null) {
        value = bare(assignment.substring(expression.at), schema.typeOf(name));
      } else {
        expression.requireEnd("give each attribute an option of its own");
      }
      return AttributeChange.newBuilder().setAttribute(name).setSet(value).build();
    } catch (MalformedException e) {
      throw refusal("--set", assignment, e, "text=hello, or 'tags=[\"a\", 1]'");
    }
  }

  /** {@code ATTR=NUMBER}. */
  static AttributeChange addition(String addition, Schema schema) {
    try {
      Expression expression = new Expression(addition, schema);
      String name = expression.target();
      AttributeValue amount = ValueType.NUMBER.read(addition.substring(expression.at));
      return AttributeChange.newBuilder()
          .setAttribute(name)
          .setAdd(amount.getNumberValue())
          .build();
    } catch (MalformedException e) {
      throw refusal("--add", addition, e, "likes=1");
    }
  }

  private AttributeTest test() throws MalformedException {
    String name = name();
    AttributeTest.Builder test = AttributeTest.newBuilder().setAttribute(name);
    Optional<ValueType> type = schema.typeOf(name);
    switch (Objects.requireNonNullElse(take(OPERATOR), "").toLowerCase(Locale.ROOT)) {
      case "=", "==" -> test.setEqual(operand(type));
      case "!=", "<>" -> test.setNotEqual(operand(type));
      case "<" -> test.setLess(operand(type));
      case "<=" -> test.setAtMost(operand(type));
      case ">" -> test.setGreater(operand(type));
      case ">=" -> test.setAtLeast(operand(type));
      case "begins_with" ->
          test.setBeginsWith(operand(type.or(() -> Optional.of(ValueType.STRING))));
      case "contains" -> test.setContains(operand(type));
      case "exists" -> test.setExists(true);
      case "missing" -> test.setExists(false);
      default ->
          throw new MalformedException(
              "after "
                  + Words.quoted(name)
                  + " must come =, !=, <, <=, >, >=, begins_with, contains, exists or missing");
    }
    return test.build();
  }

  private String target() throws MalformedException {
    String name = name();
    skipSpace();
    require(text.startsWith("=", at++), "an = must follow the attribute's name");
    return name;
  }

  private String name() throws MalformedException {
    AttributeValue quoted = delimited();
    String name = quoted != null && quoted.hasStringValue() ? quoted.getStringValue() : take(NAME);
    if (name == null) {
      throw new MalformedException("an attribute's name is missing");
    }
    return name;
  }

  private AttributeValue operand(Optional<ValueType> type) throws MalformedException {
    AttributeValue value = delimited();
    if (value != null) {
      return value;
    }
    String bare = take(BARE);
    if (bare == null) {
      throw new MalformedException("a value is missing");
    }
    require(
        !ANOTHER_TEST.matcher(bare).find(),
        "only `and` joins tests; if " + Words.quoted(bare) + " is one value, put it in quotes");
    return bare(bare.strip(), type);
  }

  private static AttributeValue bare(String text, Optional<ValueType> type)
      throws MalformedException {
    if (text.equals("null")) {
      return Items.value(null);
    }
    return type.orElse(JSON_SCALAR.matcher(text).matches() ? ValueType.JSON : ValueType.STRING)
        .read(text);
  }

  /** A value in quotes or brackets; null if none starts here. */
  private @Nullable AttributeValue delimited() throws MalformedException {
    skipSpace();
    if (text.startsWith("'", at)) {
      String quoted = take(SINGLE_QUOTED);
      if (quoted == null) {
        throw new MalformedException("a quote is never closed");
      }
      return Items.value(quoted.substring(1, quoted.length() - 1));
    } else if (at == text.length() || "\"[{".indexOf(text.charAt(at)) < 0) {
      return null;
    }
    ItemJson.Leading json = ItemJson.readLeading(text.substring(at));
    at += json.length();
    return json.value();
  }

  private void requireEnd(String rule) throws MalformedException {
    skipSpace();
    require(at == text.length(), "unexpected " + Words.quoted(text.substring(at)) + "; " + rule);
  }

  private @Nullable String take(Pattern token) {
    skipSpace();
    Matcher match = token.matcher(text).region(at, text.length());
    if (!match.lookingAt()) {
      return null;
    }
    at = match.end();
    return match.group();
  }

  private void skipSpace() {
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
  }

  private static CommandException refusal(
      String option, String given, MalformedException cause, String example) {
    return CommandException.badInput(
        option + " " + Words.quoted(given) + ": " + cause.getMessage(),
        "For example: " + option + " " + example + ". See --help.");
  }
}
