package chord.adapter.dynamodb.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import chord.core.table.eval.Conditions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConditionExpressionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          n = :2                                        | true
          n<>:2                                         | false
          nope <> :2                                    | true
          n < :2                                        | false
          n <= :2                                       | true
          n > :1                                        | true
          :1 >= n                                       | false
          n > :a                                        | false
          l[1] = #n                                     | true
          (m . k) [0] = (:b)                            | true
          (#dot = :1) and (#name = :a)                  | true
          a.b = :1                                      | false
          n between :1 and :2 and s BETWEEN :a AND :b   | true
          n BETWEEN :1 AND l[0]                         | false
          n IN (:1, l[1])                               | true
          n IN ((:1))                                   | false
          attribute_exists(m.j)                         | true
          (attribute_not_exists(l[2]))                  | true
          attribute_type(ss, :SS)                       | true
          attribute_type(s, :SS)                        | false
          begins_with(s, :a)                            | true
          begins_with(s, :b)                            | false
          contains(s, :b) AND contains(ss, #name)       | true
          (size((s))) = size(l)                         | true
          size(:ab) = :2                                | true
          n = :2 OR n = :1 AND n = :3                   | true
          (n = :2 OR n = :1) AND n = :3                 | false
          NOT n = :2 OR n = :2                          | true
          NOT (n = :2 OR n = :2)                        | false
          not NOT ((n = :1) OR (n = :2))                | true
          """)
  void conditionMeansWhatItSays(String expression, boolean holds) {
    assertThat(holds(expression)).isEqualTo(holds);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                          | The expression can not be empty;
          ' '                         | Syntax error; token: "<EOF>", near: ""
          n                           | Syntax error; token: "<EOF>", near: "n"
          n = = :1                    | Syntax error; token: "=", near: "= = :1"
          n > 4                       | Syntax error; token: "4", near: "> 4"
          n AND s = :a                | Syntax error; token: "AND", near: "n AND s"
          _n = :1                     | Syntax error; token: "_", near: "_n"
          my-name = :1                | Syntax error; token: "-", near: "my-name"
          n = 😀                      | Syntax error; token: "😀", near: "= 😀"
          l[01] = :1                  | Syntax error; token: "1", near: "01]"
          (n = :1                     | Syntax error; token: "<EOF>", near: ":1"
          n = between                 | Syntax error; token: "between"
          (size(l))[0] = :1           | Syntax error; token: "["
          ((n = :1))                  | The expression has redundant parentheses;
          NOT ((nope(n)))             | The expression has redundant parentheses;
          size(((l))) = :1            | The expression has redundant parentheses;
          Size(l) = :1                | Invalid function name; function: Size
          list_append(l, l) = :1      | The function is not allowed in a condition expression
          size(l)                     | The function is not allowed to be used this way
          contains(s, :a) = :true     | The function is not allowed to be used this way
          :no = m.Status              | Attribute name is a reserved keyword; reserved keyword: Status
          '#no = :1'                  | An expression attribute name used in the document path is not defined; attribute name: #no
          n = :no                     | An expression attribute value used in expression is not defined; attribute value: :no
          l[2147483648] = :1          | List index is not within the allowable range; index: [2147483648]
          contains(s)                 | Incorrect number of operands for operator or function; operator or function: contains, number of operands: 1
          size(s, l) = :1             | Incorrect number of operands for operator or function; operator or function: size
          attribute_exists(:a)        | Operator or function requires a document path
          contains(m.k[0], m.k[0])    | The first operand must be distinct from the remaining operands for this operator or function; operator: contains, first operand: [m, k, [0]]
          n = #n                      | The first operand must be distinct
          begins_with(s, :1)          | Incorrect operand type for operator or function; operator or function: begins_with, operand type: N
          n < :list                   | Incorrect operand type for operator or function; operator or function: <, operand type: L
          n BETWEEN :true AND :true   | Incorrect operand type for operator or function; operator or function: BETWEEN, operand type: BOOL
          size(size(s)) = :1          | Incorrect operand type for operator or function; operator or function: size, operand type: N
          attribute_type(n, s)        | Incorrect operand type for operator or function; operator or function: attribute_type
          attribute_type(n, :a)       | Invalid attribute type name found; type: a,
          n BETWEEN :2 AND :1         | The BETWEEN operator requires upper bound to be greater than or equal to lower bound; lower bound operand: AttributeValue: {N:2}, upper bound operand: AttributeValue: {N:1}
          n BETWEEN :1 AND :a         | The BETWEEN operator requires same data type
          """)
  void faultIsNamedInDynamoDbsWords(String expression, String message) {
    assertRefused(expression, message);
  }

  @Test
  void eachLimitAdmitsItsBoundAndNoMore() {
    assertThat(holds("n = :2" + " ".repeat(4090))).isTrue();
    assertRefused("n = :2" + " ".repeat(4091), "Expression size has exceeded");

    assertThat(holds("NOT n = :1" + " OR n = :1".repeat(149))).isTrue();
    assertRefused("n = :1" + " OR n = :1".repeat(150), "The expression contains too many");

    assertThat(holds("n IN (" + ":1,".repeat(99) + ":2)")).isTrue();
    assertRefused("n IN (" + ":1,".repeat(100) + ":2)", "The IN operator is provided with too");

    assertThat(holds("m" + ".k".repeat(31) + " <> :1")).isTrue();
    assertRefused("m" + ".k".repeat(32) + " <> :1", "The document path has too many nesting");
  }

  @Test
  void parenthesesPastAnyValidDepthAreRefusedBeforeTheyAreParsed() {
    assertRefused("(".repeat(302), "Syntax error");
    assertRefused("(".repeat(303), "The expression has too many nesting levels");
  }

  @Test
  void allTheDocumentedWordsAreReserved() {
    assertThat(ReservedWords.ALL).hasSize(573).contains("ABORT", "ZONE");
  }

  private static boolean holds(String expression) {
    return Conditions.holds(
        Requests.read(Language.CONDITION, expression).condition(), Requests.ITEM);
  }

  private static void assertRefused(String expression, String message) {
    assertThatThrownBy(() -> holds(expression))
        .hasMessageStartingWith("Invalid ConditionExpression: " + message);
  }
}
