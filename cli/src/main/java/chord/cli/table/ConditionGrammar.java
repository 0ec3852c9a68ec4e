package chord.cli.table;

import static chord.cli.table.ExpressionGrammar.NAME;
import static chord.cli.table.ExpressionGrammar.bare;
import static chord.cli.table.ExpressionGrammar.call;
import static chord.cli.table.ExpressionGrammar.constant;
import static chord.cli.table.ExpressionGrammar.delimitedValue;
import static chord.cli.table.ExpressionGrammar.nested;
import static chord.cli.table.ExpressionGrammar.path;
import static chord.cli.table.ExpressionGrammar.read;
import static chord.cli.table.ExpressionGrammar.reference;
import static chord.cli.table.ExpressionGrammar.spaces;
import static chord.cli.table.ExpressionGrammar.token;
import static chord.cli.table.ExpressionGrammar.topLevel;
import static chord.cli.table.ExpressionGrammar.word;
import static chord.cli.text.MalformedException.require;

import chord.cli.text.MalformedException;
import chord.cli.text.ValueType;
import chord.cli.text.Wording;
import chord.client.Items;
import chord.proto.Comparisons;
import chord.proto.v1.AttributeOperand;
import chord.proto.v1.AttributePath;
import chord.proto.v1.AttributeTest;
import chord.proto.v1.AttributeType;
import chord.proto.v1.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jparsec.Parser;
import org.jparsec.Parsers;

/**
 * The grammar of {@code --where} and {@code --if}. No word is reserved, so an attribute may be
 * called {@code not} or {@code size}.
 *
 * <pre>
 * condition  all (or all)...
 * all        factor (and factor)...
 * factor     test | not factor | ( condition )
 * test       subject operator operand | subject between operand and operand
 *            | subject in ( operand, ... ) | subject exists | subject missing
 *            | attribute_type( path ) = type
 * subject    path | size( path )
 * operand    value | attr( path ) | size( path )
 * </pre>
 */
final class ConditionGrammar {
  private static final String OPERATOR =
      "(?:[=!<>]=|<>|[=<>])(?![=!<>])|(?:begins_with|contains|exists|missing|between|in)\\b";
  private static final String TYPES =
      "string_set|number_set|binary_set|string|number|binary|boolean|null|list|map";

  /** A bare value runs up to the next test, or to the end of the brackets or list that it is in. */
  private static final String BARE = "(?is)(?!').+?(?=\\sand(?:[\\s(]|$)|\\sor[\\s(]|$)";

  private static final String BARE_IN_BRACKETS = "(?is)(?!')[^()]+?(?=\\s(?:and|or)[\\s(]|\\)|$)";
  private static final String BARE_IN_LIST = "(?!')[^(),]++";

  /** In a bare value these are far more likely a test that was joined in some other way. */
  private static final Pattern ANOTHER_TEST = Pattern.compile("(?i)^or\\s|[<>]|=[^=]|&&|\\|\\|");

  private final Schema schema;
  private final String bareValue;

  private ConditionGrammar(Schema schema, String bareValue) {
    this.schema = schema;
    this.bareValue = bareValue;
  }

  /** Gives tests that must all hold. */
  static Parser<List<AttributeTest>> of(Schema schema) {
    return spaces()
        .next(new ConditionGrammar(schema, BARE).condition(0))
        .map(test -> test.hasAllOf() ? test.getAllOf().getTestsList() : List.of(test));
  }

  private Parser<AttributeTest> condition(int depth) {
    Parser<String> and = word("and\\b", "`and`");
    Parser<String> or = word("or\\b", "`or`");
    Parser<?> end = bareValue.equals(BARE) ? Parsers.EOF : token("\\)", "`)`");
    // Errors leave out a list's separator, so the look ahead is there to name it.
    return factor(depth)
        .followedBy(Parsers.or(and, or, end).peek())
        .sepBy1(and)
        .map(tests -> joined(tests, Items::allOf))
        .sepBy1(or)
        .map(tests -> joined(tests, Items::anyOf));
  }

  private static AttributeTest joined(
      List<AttributeTest> tests, Function<AttributeTest[], AttributeTest> join) {
    return tests.size() == 1 ? tests.get(0) : join.apply(tests.toArray(AttributeTest[]::new));
  }

  private Parser<AttributeTest> factor(int depth) {
    Parser<AttributeTest> bracketed =
        nested(depth, new ConditionGrammar(schema, BARE_IN_BRACKETS)::condition);
    return Parsers.or(
        typeTest(),
        call("size", spacedPath())
            .next(path -> test(testAt(path).setOfSize(true), Optional.empty())),
        spacedPath().next(path -> test(testAt(path), topLevel(path).flatMap(schema::typeOf))),
        word("not\\b", "`not`").next(nested(depth, this::factor)).map(Items::not),
        bracketed.between(word("\\(", "`(`"), word("\\)", "`)`")));
  }

  private static Parser<AttributeTest> typeTest() {
    return Parsers.sequence(
        call("attribute_type", spacedPath()),
        word("==?|!=|<>", "= or !="),
        word("(?:" + TYPES + ")\\b", "one of " + TYPES.replace('|', ' ')),
        (path, operator, type) -> {
          AttributeTest test =
              testAt(path)
                  .setAttributeType(
                      AttributeType.valueOf("ATTRIBUTE_TYPE_" + type.toUpperCase(Locale.ROOT)))
                  .build();
          return operator.startsWith("=") ? test : Items.not(test);
        });
  }

  /** What follows the subject. The type is that of a key attribute. */
  private Parser<AttributeTest> test(AttributeTest.Builder test, Optional<ValueType> type) {
    return word(OPERATOR, "one of = != < <= > >= begins_with contains between in exists missing")
        .next(operator -> afterOperator(operator.toLowerCase(Locale.ROOT), test, type));
  }

  private Parser<AttributeTest> afterOperator(
      String operator, AttributeTest.Builder test, Optional<ValueType> type) {
    Parser<AttributeOperand> operand =
        operand(
            bareValue,
            operator.equals("begins_with") ? type.or(() -> Optional.of(ValueType.STRING)) : type);
    return switch (operator) {
      case "exists", "missing" ->
          Parsers.constant(test.setExists(operator.equals("exists")).build());
      case "between" ->
          Parsers.sequence(
              operand.followedBy(word("and\\b", "`and`")),
              operand,
              (low, high) ->
                  test.setBetween(AttributeTest.Between.newBuilder().setLow(low).setHigh(high))
                      .build());
      case "in" ->
          operand(BARE_IN_LIST, type)
              .sepBy1(word(",", "`,`"))
              .between(word("\\(", "a list such as (1, 2)"), word("\\)", "`,` or `)`"))
              .map(
                  all ->
                      test.setOneOf(AttributeTest.Candidates.newBuilder().addAllOperands(all))
                          .build());
      default -> operand.map(right -> Comparisons.of(test, comparator(operator), right));
    };
  }

  private static Comparator comparator(String operator) {
    return switch (operator) {
      case "=", "==" -> Comparator.COMPARATOR_EQUAL;
      case "!=", "<>" -> Comparator.COMPARATOR_NOT_EQUAL;
      case "<" -> Comparator.COMPARATOR_LESS;
      case "<=" -> Comparator.COMPARATOR_AT_MOST;
      case ">" -> Comparator.COMPARATOR_GREATER;
      case ">=" -> Comparator.COMPARATOR_AT_LEAST;
      case "begins_with" -> Comparator.COMPARATOR_BEGINS_WITH;
      case "contains" -> Comparator.COMPARATOR_CONTAINS;
      default -> throw new IllegalArgumentException("no such operator: " + operator);
    };
  }

  /** A reference with a slip in it is an error, and must not pass for bare text. */
  private static Parser<AttributeOperand> operand(String bareValue, Optional<ValueType> type) {
    Parser<AttributeOperand> value =
        delimitedValue()
            .or(token(bareValue, "a value").map(text -> bare(read(() -> lone(text)), type)))
            .map(given -> constant(given))
            .followedBy(spaces());
    return token("(?i)(?:attr|size)\\(", "a value").peek().ifelse(reference(), value);
  }

  private static String lone(String text) throws MalformedException {
    require(
        !ANOTHER_TEST.matcher(text).find(),
        "`and` and `or` join tests; if "
            + Wording.quoted(text)
            + " is one value, put it in quotes");
    return text.strip();
  }

  private static Parser<AttributePath> spacedPath() {
    return path(NAME).followedBy(spaces());
  }

  private static AttributeTest.Builder testAt(AttributePath path) {
    AttributeTest.Builder test = AttributeTest.newBuilder();
    return topLevel(path).map(test::setAttribute).orElseGet(() -> test.setPath(path));
  }
}
