package chord.cli.table;

import static chord.cli.table.ExpressionGrammar.NAME;
import static chord.cli.table.ExpressionGrammar.bare;
import static chord.cli.table.ExpressionGrammar.delimitedValue;
import static chord.cli.table.ExpressionGrammar.path;
import static chord.cli.table.ExpressionGrammar.read;
import static chord.cli.table.ExpressionGrammar.spaces;
import static chord.cli.table.ExpressionGrammar.token;
import static chord.cli.table.ExpressionGrammar.topLevel;
import static chord.cli.table.ExpressionGrammar.word;

import chord.adapter.grpc.codec.ItemCodec;
import chord.cli.common.CommandException;
import chord.cli.text.ItemJson;
import chord.cli.text.MalformedException;
import chord.cli.text.ValueType;
import chord.cli.text.Wording;
import chord.core.table.ItemPath;
import chord.proto.v1.AttributeChange;
import chord.proto.v1.AttributePath;
import chord.proto.v1.AttributeTest;
import chord.proto.v1.AttributeValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jparsec.Parser;

/** Reads the conditions, changes and paths that options give, or says what is wrong with them. */
public final class Expression {
  /** For the help of the commands that take conditions. Picocli joins it to theirs. */
  static final String HELP =
      """
      %nA COND is made of tests, with `and`, `or`, `not` and brackets:
        PATH = VALUE   also != < <= > >=      PATH exists
        PATH between VALUE and VALUE          PATH missing
        PATH in (VALUE, VALUE)                PATH begins_with VALUE
        size(PATH) > VALUE                    attribute_type(PATH) = number
        PATH contains VALUE   (in a string or binary, or in a list or a set)
      A PATH is an attribute, or a place inside one: address.city, tags[0].
      A name with a dot or a bracket needs quotes that reach chord: '"a.b" = 1'.
      A VALUE is JSON or bare text: 42 is a number, while "42" and lobby are strings.
      Binary is {"$$base64": "AAEC"}, and a set is {"$$set": [1, 2]}.
      In a test, attr(PATH) is another attribute's value: 'spent < attr(budget)'.
      A missing value, or one of another type, passes only != and `missing`.""";

  /** Where nothing follows the path, only the path's own punctuation ends a name. */
  private static final String LONE_NAME = "(?![\"'])[^.\\[\\]]++";

  /** In a list a comma ends a name too, and the spaces before it are no part of the name. */
  private static final String LISTED_NAME = "(?![\"'])[^.\\[\\],]*[^.\\[\\],\\s]";

  private Expression() {}

  /** The tests of all the conditions that were given with this option. */
  public static List<AttributeTest> tests(String option, List<String> conditions, Schema schema) {
    List<AttributeTest> tests = new ArrayList<>();
    for (String condition : conditions) {
      tests.addAll(
          parse(
              ConditionGrammar.of(schema),
              option,
              condition,
              "'address.city = Oslo and likes >= 3'"));
    }
    return tests;
  }

  /** {@code PATH=VALUE}, where a bare value runs to the end. */
  static AttributeChange assignment(String assignment, Schema schema) {
    Parser<AttributeChange.Builder> grammar =
        target()
            .next(
                path ->
                    assigned(topLevel(path).flatMap(schema::typeOf)).map(changeAt(path)::setSet));
    return parse(grammar, "--set", assignment, "address.city=Oslo, or 'tags=[\"a\", 1]'").build();
  }

  /** {@code PATH=FORMULA}. */
  public static AttributeChange computation(String option, String computation) {
    Parser<AttributeChange.Builder> grammar =
        target().next(path -> FormulaGrammar.formula(0).map(changeAt(path)::setCompute));
    return parse(grammar, option, computation, "'total = price + if_not_exists(tax, 0)'").build();
  }

  /** {@code PATH=NUMBER} or {@code PATH=MEMBERS}. */
  static AttributeChange addition(String addition) {
    Parser<String> amount =
        token("(?s)[^\\[{].*", "a number")
            .map(text -> read(() -> ValueType.NUMBER.read(text)).getNumberValue());
    Parser<AttributeChange.Builder> grammar =
        target()
            .next(
                path ->
                    amount
                        .map(changeAt(path)::setAdd)
                        .or(members().map(changeAt(path)::setAddMembers)));
    return parse(grammar, "--add", addition, "likes=1, or 'tags=[\"a\"]' for a set").build();
  }

  /** {@code PATH=MEMBERS}. */
  static AttributeChange deletion(String deletion) {
    Parser<AttributeChange.Builder> grammar =
        target().next(path -> members().map(changeAt(path)::setDeleteMembers));
    return parse(grammar, "--delete", deletion, "'tags=[\"a\"]'").build();
  }

  /** {@code PATH}. */
  static AttributeChange removal(String removal) {
    return changeAt("--remove", removal).setRemove(true).build();
  }

  /** Paths with commas between them. */
  static List<AttributePath> selection(String paths) {
    Parser<AttributePath> path = path(LISTED_NAME).between(spaces(), spaces());
    return parse(path.sepBy1(token(",", "`,`")), "--select", paths, "'name,address.city,tags[0]'");
  }

  /** Starts a change at a {@code PATH} that was given alone, with this option. */
  public static AttributeChange.Builder changeAt(String option, String path) {
    return changeAt(parse(path(LONE_NAME), option, path, "'tags[0]'"));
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

  private static Parser<AttributePath> target() {
    return path(NAME).between(spaces(), spaces()).followedBy(word("=", "`=`"));
  }

  private static Parser<AttributeValue> assigned(Optional<ValueType> type) {
    return delimitedValue()
        .followedBy(spaces())
        .or(token("(?s)(?!['\"\\[{]).*", "a value").map(text -> bare(text, type)));
  }

  private static Parser<AttributeValue> members() {
    return token("(?=[\\[{])", "a list of members")
        .next(delimitedValue())
        .followedBy(spaces())
        .map(given -> read(() -> ItemJson.members(given)));
  }

  private static AttributeChange.Builder changeAt(AttributePath path) {
    AttributeChange.Builder change = AttributeChange.newBuilder();
    return topLevel(path).map(change::setAttribute).orElseGet(() -> change.setPath(path));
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
