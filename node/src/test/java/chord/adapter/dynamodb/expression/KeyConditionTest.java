package chord.adapter.dynamodb.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import chord.adapter.dynamodb.value.Scalars;
import chord.core.table.SortRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyConditionTest {
  private static final String PARTITION =
      "n: {ComparisonOperator: 'EQ', AttributeValueList: [{N: '1'}]}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          n = :1                            | 1 ..
          (s = :a) AND (:1 = #n)            | 1 [a..a]
          (n = :1 AND s < :a)               | 1 ..a)
          n = :1 AND s <= :a                | 1 ..a]
          n = :1 AND s > :a                 | 1 (a..
          n = :1 AND s >= :a                | 1 [a..
          n = :1 AND :a < s                 | 1 (a..
          n = :1 AND :a <= s                | 1 [a..
          n = :1 AND :a > s                 | 1 ..a)
          n = :1 AND :a >= s                | 1 ..a]
          s between :a and :b and n = :2    | 2 [a..b]
          n = :1 AND begins_with(s, :ab)    | 1 ab*
          """)
  void expressionGivesAPartitionAndARange(String expression, String wanted) {
    assertThat(show(Requests.read(Language.KEY_CONDITION, expression))).isEqualTo(wanted);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          n = :1 OR n = :2                  | Invalid operator used in KeyConditionExpression: OR
          NOT n = :1                        | Invalid operator used in KeyConditionExpression: NOT
          n <> :1                           | Invalid operator used in KeyConditionExpression: <>
          n IN (:1)                         | Invalid operator used in KeyConditionExpression: IN
          n = :1 AND contains(s, :a)        | Invalid operator used in KeyConditionExpression: contains
          n = size(:a)                      | cannot contain nested operations
          n.x = :1                          | cannot have conditions on nested attributes
          n = s                             | Multiple attribute names used in one condition
          :1 = :1                           | No key attribute specified
          begins_with(:a, s)                | begins_with operator must have the key attribute as its first
          n = :1 AND s > :a AND s < :b      | must only contain one condition per key
          n = :1 AND s = :a AND x = :a      | Conditions can be of length 1 or 2 only
          s = :a                            | Query condition missed key schema element: n
          n = :1 AND x = :a                 | Query condition missed key schema element: s
          n > :1                            | Query key condition not supported
          n = :a                            | Condition parameter type does not match schema type
          n = :1 AND begins_with(s, :empty) | cannot contain an empty string value. Key: s
          """)
  void expressionThatNoRangeAnswersIsRefused(String expression, String message) {
    assertThatThrownBy(() -> show(Requests.read(Language.KEY_CONDITION, expression)))
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          , s: {ComparisonOperator: 'NOT_NULL'}}                | is not an indexable operation
          }, QueryFilter: {s: {ComparisonOperator: 'NOT_NULL'}} | QueryFilter can only contain non-primary key attributes: Primary key attribute: s
          }, FilterExpression: 'x < size(s)'                    | Filter Expression can only contain non-primary key attributes
          }, KeyConditionExpression: 'n = :1'                   | Non-expression parameters: {KeyConditions} Expression parameters: {KeyConditionExpression}
          """)
  void legacyConditionsFollowTheSameRules(String rest, String message) {
    assertThatThrownBy(
            () ->
                show(Expressions.ofQuery(Requests.request("KeyConditions: {" + PARTITION + rest))))
        .hasMessageContaining(message);
  }

  /** The partition, and the range as an interval or a prefix. */
  private static String show(Expressions query) {
    KeyCondition wanted = query.keyCondition(Requests.TABLE.key());
    String partition = Scalars.spell(wanted.partition()) + " ";
    if (wanted.range().prefix() != null) {
      return partition + Scalars.spell(wanted.range().prefix()) + "*";
    }
    SortRange.Bound from = wanted.range().from();
    SortRange.Bound to = wanted.range().to();
    return partition
        + (from == null ? "" : (from.inclusive() ? "[" : "(") + Scalars.spell(from.value()))
        + ".."
        + (to == null ? "" : Scalars.spell(to.value()) + (to.inclusive() ? "]" : ")"));
  }
}
