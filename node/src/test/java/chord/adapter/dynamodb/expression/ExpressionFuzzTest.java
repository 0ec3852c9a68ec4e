package chord.adapter.dynamodb.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import chord.adapter.dynamodb.api.ApiException;
import chord.core.table.Expectation;
import chord.core.table.ItemUpdate;
import chord.core.table.Returning;
import chord.core.table.eval.Checks;
import chord.core.table.eval.Conditions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ExpressionFuzzTest {
  private static final Map<Language, String> SAMPLES =
      Map.of(
          Language.CONDITION,
          "NOT ( size ( l ) < :3 OR m . k [ 0 ] IN ( :a , s ) ) AND attribute_type ( ss , :SS )",
          Language.FILTER,
          "( #n ) BETWEEN :1 AND :2 OR begins_with ( s , :a ) AND attribute_exists ( l [ 1 ] )",
          Language.KEY_CONDITION,
          "( n = :1 ) AND s >= :a",
          Language.UPDATE,
          "SET n = if_not_exists ( x , :1 ) + :2 , l = list_append ( l , :list ) REMOVE m . j"
              + " ADD y :set DELETE ss :set",
          Language.PROJECTION,
          "#dot , m . k [ 0 ] , m . j , l");

  private static final List<String> TOKENS =
      List.of(
          (String.join(" ", SAMPLES.values())
                  + " contains <> - :true :bytes :no #no # : name 99999999999 é \ud83d \0 \n % \"")
              .split(" "));

  private final Random random = new Random(1);

  /** A condition, and whether it holds. {@code binding} is 0 for OR, 1 for AND, and else 2. */
  private record Generated(String text, boolean holds, int binding) {
    String within(int needed) {
      return binding < needed ? "(" + text + ")" : text;
    }
  }

  @ParameterizedTest
  @EnumSource(Language.class)
  void mutatedExpressionIsRefusedOrTakenByTheTablesToo(Language language) {
    int accepted = 0;
    for (int i = 0; i < 3000; i++) {
      String text = mutate(SAMPLES.getOrDefault(language, ""));
      try {
        assertTablesTake(Requests.read(language, text), text);
        accepted++;
      } catch (ApiException refusal) {
        assertThat(refusal.type()).as(text).isEqualTo("ValidationException");
      }
    }
    assertThat(accepted).isBetween(50, 1500);
  }

  @Test
  void randomConditionKeepsItsMeaningWithTheFewestParentheses() {
    for (int i = 0; i < 500; i++) {
      Generated condition = generate(6);
      Expressions read = Requests.read(Language.CONDITION, condition.text());

      assertThat(Conditions.holds(read.condition(), Requests.ITEM))
          .as(condition.text())
          .isEqualTo(condition.holds());
    }
  }

  /** Were the parser's time exponential in the depth, this would never end. */
  @Test
  void deepestExpressionsNeedUnderHalfOfAThreadsStack() throws Exception {
    FutureTask<?> task = new FutureTask<>(ExpressionFuzzTest::readDeepestExpressions, null);
    new Thread(null, task, "small stack", 512 << 10).start();
    task.get();
  }

  private static void readDeepestExpressions() {
    for (String valid :
        List.of(
            nested("(NOT ", "((n) = :1)", ")", 299),
            nested("(", "n = :1", " OR n = :2)", 149),
            nested("NOT ", "n = :1", "", 299))) {
      assertTablesTake(Requests.read(Language.FILTER, valid), valid);
    }
    String update = "SET l=" + nested("if_not_exists(x,", "l", ")", 240);
    assertTablesTake(Requests.read(Language.UPDATE, update), update);

    for (int depth : List.of(Tokens.MOST_LEVELS, 1000)) {
      for (String invalid :
          List.of(
              nested("(", "a", "", depth),
              nested("(", "a", ")", depth),
              nested("(", "a=b", ")", depth),
              nested("(", "a+b", ")", depth),
              nested("f(", "a", ")", depth),
              nested("NOT ", "a=b", "", depth))) {
        assertThatThrownBy(() -> Requests.read(Language.FILTER, invalid))
            .isInstanceOf(ApiException.class);
        assertThatThrownBy(() -> Requests.read(Language.UPDATE, "SET x=" + invalid))
            .isInstanceOf(ApiException.class);
      }
    }
  }

  private static String nested(String open, String inside, String close, int depth) {
    return open.repeat(depth) + inside + close.repeat(depth);
  }

  private static void assertTablesTake(Expressions read, String text) {
    Expectation expectation = new Expectation(Expectation.Presence.ANY, null, read.condition());
    ItemUpdate update = read.changes().isEmpty() ? null : ItemUpdate.of(read.changes());

    assertThat(Checks.of(expectation, update, Returning.NEW_ITEM).refusal()).as(text).isNull();
    assertThat(Checks.of(read.projection()).refusal()).as(text).isNull();
  }

  private String mutate(String sample) {
    List<String> tokens = new ArrayList<>(List.of(sample.split(" ")));
    for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
      int at = random.nextInt(tokens.size());
      String other = TOKENS.get(random.nextInt(TOKENS.size()));
      switch (random.nextInt(5)) {
        case 0 -> tokens.remove(at);
        case 1 -> tokens.add(at, other);
        case 2 -> tokens.set(at, "(" + tokens.get(at) + ")");
        default -> tokens.set(at, other);
      }
    }
    return String.join(random.nextInt(10) == 0 ? "" : " ", tokens);
  }

  private Generated generate(int depth) {
    int kind = depth == 0 ? 0 : random.nextInt(6);
    if (kind == 0) {
      boolean holds = random.nextBoolean();
      return new Generated(holds ? "n BETWEEN :1 AND :2" : "(n) = :1", holds, 2);
    }
    Generated left = generate(depth - 1);
    if (kind == 1) {
      return new Generated("NOT " + left.within(2), !left.holds(), 2);
    }
    Generated right = generate(depth - 1);
    return kind < 4
        ? new Generated(
            left.within(1) + " AND " + right.within(1), left.holds() && right.holds(), 1)
        : new Generated(left.text() + " OR " + right.text(), left.holds() || right.holds(), 0);
  }
}
