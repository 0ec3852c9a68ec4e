package chord.adapter.dynamodb.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpdateExpressionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SET x = :a                                   | x   | {S: 'a'}
          set #dot=#n                                  | a.b | {N: '2'}
          SET n = :3, x = n                            | x   | {N: '2'}
          SET x = n + :1                               | x   | {N: '3'}
          SET x = ((:1) - l[1])                        | x   | {N: '-1'}
          SET x = if_not_exists(x, :1) + :2            | x   | {N: '3'}
          SET x = if_not_exists(n, :1)                 | x   | {N: '2'}
          SET l = list_append(l, if_not_exists(x, :list)) | l | {L: [{N: '1'}, {N: '2'}, {N: '1'}]}
          REMOVE l[0] SET l[1] = :a                    | l   | {L: [{S: 'a'}]}
          REMOVE s, n                                  | n   |
          ADD x :set, n :1                             | n   | {N: '3'}
          ADD n:1 DELETE ss :set                       | ss  | {SS: ['b']}
          """)
  void updateMeansWhatItSays(String expression, String attribute, String value) {
    assertThat(Requests.updated(read(expression)).get(attribute)).isEqualTo(Requests.value(value));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          INVALID SYNTAX HERE           | Syntax error; token: "INVALID", near: "INVALID SYNTAX"
          SET x = :1,                   | Syntax error; token: "<EOF>", near: ","
          SET x = :1 + :2 + :3          | Syntax error; token: "+", near: ":2 + :3"
          SET x = set                   | Syntax error; token: "set"
          SET x = (m).k                 | Syntax error; token: "."
          ADD x n                       | Syntax error; token: "n"
          REMOVE :a                     | Syntax error; token: ":a"
          SET x = ((n + :1))            | The expression has redundant parentheses;
          SET name = nope(:no)          | Attribute name is a reserved keyword; reserved keyword: name
          SET x = size(l)               | The function is not allowed in an update expression; function: size
          SET x = :no REMOVE y set z=n  | The "SET" section can only be used once in an update expression;
          SET x = :no, y = #no          | An expression attribute name used in the document path is not defined
          SET x = :1, x = :no           | An expression attribute value used in expression is not defined
          SET m.k[0] = :1 REMOVE m      | Two document paths overlap with each other; must remove or rewrite one of these paths; path one: [m, k, [0]], path two: [m]
          SET n = :1 ADD #n :1          | Two document paths overlap
          REMOVE m.j, m.k, m.k.x        | Two document paths overlap with each other; must remove or rewrite one of these paths; path one: [m, k], path two: [m, k, x]
          REMOVE m.k.x, m.k[0]          | Two document paths conflict with each other; must remove or rewrite one of these paths; path one: [m, k, x], path two: [m, k, [0]]
          REMOVE m.k, m[0], m[0]        | Two document paths overlap
          SET y = :a + n ADD x :list    | Incorrect operand type for operator or function; operator: ADD, operand type: LIST
          DELETE x :1                   | Incorrect operand type for operator or function; operator: DELETE, operand type: NUMBER
          SET x = n - :a                | Incorrect operand type for operator or function; operator or function: -, operand type: S
          SET x = list_append(:set, l)  | Incorrect operand type for operator or function; operator or function: list_append, operand type: SS
          SET x = list_append(list_append(l, l), l) | The function is not allowed to be used this way
          SET x = list_append(l)        | Incorrect number of operands
          SET x = if_not_exists(:a, n)  | Operator or function requires a document path; operator or function: if_not_exists
          """)
  void faultIsNamedInDynamoDbsWords(String expression, String message) {
    assertThatThrownBy(() -> read(expression))
        .hasMessageStartingWith("Invalid UpdateExpression: " + message);
  }

  @Test
  void keyMayBeReadButNotChanged() {
    assertThatCode(() -> read("SET m.n = n").checkUpdate(Requests.TABLE))
        .doesNotThrowAnyException();
    assertThatThrownBy(() -> read("REMOVE x, #n").checkUpdate(Requests.TABLE))
        .hasMessageEndingWith("Cannot update attribute n. This attribute is part of the key");
    assertThatThrownBy(() -> read("SET i = :a REMOVE j[0]").checkUpdate(Requests.TABLE))
        .hasMessageEndingWith("are not allowed: IndexKey: j");
  }

  private static Expressions read(String expression) {
    return Requests.read(Language.UPDATE, expression);
  }
}
