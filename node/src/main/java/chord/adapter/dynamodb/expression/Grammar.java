package chord.adapter.dynamodb.expression;

import static org.jparsec.Parsers.or;
import static org.jparsec.Parsers.sequence;

import chord.adapter.dynamodb.expression.Syntax.Call;
import chord.adapter.dynamodb.expression.Syntax.Operation;
import chord.adapter.dynamodb.expression.Syntax.Path;
import chord.adapter.dynamodb.expression.Syntax.Section;
import chord.adapter.dynamodb.expression.Syntax.Sequence;
import chord.adapter.dynamodb.expression.Syntax.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import org.jparsec.Parser;
import org.jparsec.Parsers;

/**
 * The grammars of the languages, over {@link Tokens}. Keywords may be in any letter case.
 *
 * <pre>
 * condition   conjunction {OR conjunction}
 * conjunction negation {AND negation}
 * negation    {NOT} (comparison | call | "(" condition ")")
 * comparison  operand (comparator operand | BETWEEN operand AND operand | IN operands)
 * update      section {section}
 * section     SET path "=" sum, ... | REMOVE path, ... | (ADD | DELETE) path :value, ...
 * sum         operand [("+" | "-") operand] | "(" sum ")"
 * projection  path, ...
 * operand     call | path | :value | "(" operand ")"
 * call        word operands
 * operands    "(" operand, ... ")"
 * path        name {"." name | "[" index "]"}
 * </pre>
 *
 * <p>A parenthesis may open an operand or more than one. Trying both would read the inside again at
 * each level, so the tokens say which it is, and parsing takes linear time.
 */
final class Grammar {
  static final Parser<Syntax> CONDITION =
      new Grammar(true, "AND", "OR", "NOT", "BETWEEN", "IN").condition();
  static final Parser<Syntax> UPDATE =
      new Grammar(false, "SET", "REMOVE", "ADD", "DELETE").update();
  static final Parser<Syntax> PROJECTION = list(new Grammar(false).path).map(Sequence::new);

  private final Parser<Syntax> path;
  private final Parser<Syntax> value = placeholder(':').map(Value::new);
  private final Parser<Syntax> operand;

  /**
   * @param groupsPaths whether a path may go on after parentheses, as in {@code (a.b).c}
   */
  private Grammar(boolean groupsPaths, String... keywords) {
    Set<String> notNames = Set.of(keywords);
    Parser<String> word = token(text -> Tokens.isWord(text) && !notNames.contains(capitals(text)));
    Parser<String> name = or(word, placeholder('#'));
    Parser<List<String>> steps =
        or(any(".").next(name), token(Tokens::isIndex).between(any("["), any("]"))).many();
    path = sequence(name, steps, (first, rest) -> new Path(concat(List.of(first), rest)));

    Parser.Reference<Syntax> inner = Parser.newReference();
    Parser<Syntax> call = sequence(word, inParentheses(list(inner.lazy())), Call::new);
    Parser<Syntax> group =
        inParentheses(inner.lazy())
            .next(
                held ->
                    groupsPaths && held instanceof Path start
                        ? steps.<Syntax>map(rest -> new Path(concat(start.parts(), rest)))
                        : Parsers.constant(held));
    operand = or(value, call, path, group);
    inner.set(operand);
  }

  static String capitals(String word) {
    return word.toUpperCase(Locale.ROOT);
  }

  private Parser<Syntax> condition() {
    Parser<Operation> test =
        or(
            operation(any("=", "<>", "<", "<=", ">", ">="), operand.map(List::of)),
            operation(any("BETWEEN"), sequence(operand, any("AND").next(operand), List::of)),
            operation(any("IN"), inParentheses(list(operand))));
    Parser.Reference<Syntax> inner = Parser.newReference();
    Parser<Syntax> comparison =
        operand.next(
            first -> {
              Parser<Syntax> whole = test.map(rest -> withFirst(first, rest));
              return first instanceof Call ? whole.optional(first) : whole;
            });
    Parser<Syntax> primary = enclosedOr(inner.lazy(), comparison);
    Parser<Syntax> negation =
        primary.prefix(any("NOT").retn(negated -> new Operation("NOT", List.of(negated))));
    Parser<Syntax> condition = joined("OR", joined("AND", negation));
    inner.set(condition);
    return condition;
  }

  private Parser<Syntax> update() {
    Parser<Operation> term = operation(any("+", "-"), operand.map(List::of));
    Parser<Syntax> arithmetic =
        operand.next(first -> term.map(rest -> withFirst(first, rest)).optional(first));
    Parser.Reference<Syntax> inner = Parser.newReference();
    Parser<Syntax> sum = enclosedOr(inner.lazy(), arithmetic);
    inner.set(sum);
    return or(
            section(any("SET"), sequence(path, any("=").next(sum), List::of)),
            section(any("REMOVE"), path.map(List::of)),
            section(any("ADD", "DELETE"), sequence(path, value, List::of)))
        .many1()
        .map(Sequence::new);
  }

  private static Parser<Syntax> section(Parser<String> keyword, Parser<List<Syntax>> action) {
    return sequence(keyword, list(action.map(Sequence::new)), Section::new);
  }

  /** An operator and what follows it. It still lacks its first operand. */
  private static Parser<Operation> operation(Parser<String> operator, Parser<List<Syntax>> rest) {
    return sequence(operator, rest, Operation::new);
  }

  private static Syntax withFirst(Syntax first, Operation rest) {
    return new Operation(rest.operator(), concat(List.of(first), rest.operands()));
  }

  private static Parser<Syntax> joined(String operator, Parser<Syntax> part) {
    return sequence(
        part,
        any(operator).next(part).many(),
        (first, rest) -> rest.isEmpty() ? first : withFirst(first, new Operation(operator, rest)));
  }

  private static Parser<List<Syntax>> list(Parser<Syntax> element) {
    return sequence(
        element, any(",").next(element).many(), (first, rest) -> concat(List.of(first), rest));
  }

  private static Parser<Syntax> enclosedOr(Parser<Syntax> enclosed, Parser<Syntax> otherwise) {
    return any(Tokens.OPEN_OPERATION).ifelse(enclosed.followedBy(any(")")), otherwise);
  }

  private static <T> Parser<T> inParentheses(Parser<T> inner) {
    return sequence(any("(", Tokens.OPEN_OPERATION), inner, any(")"), (open, held, close) -> held);
  }

  /** One of these symbols or keywords, spelled as it is here. */
  private static Parser<String> any(String... choices) {
    return Parsers.token(
        token -> {
          for (String choice : choices) {
            if (choice.equalsIgnoreCase((String) token.value())) {
              return choice;
            }
          }
          return null;
        });
  }

  private static Parser<String> placeholder(char sign) {
    return token(text -> text.length() > 1 && text.charAt(0) == sign);
  }

  private static Parser<String> token(Predicate<String> matches) {
    return Parsers.token(
        token -> token.value() instanceof String text && matches.test(text) ? text : null);
  }

  private static <T> List<T> concat(List<T> first, List<T> second) {
    List<T> both = new ArrayList<>(first);
    both.addAll(second);
    return both;
  }
}
