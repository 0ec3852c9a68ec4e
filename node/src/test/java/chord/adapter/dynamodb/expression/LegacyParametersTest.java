package chord.adapter.dynamodb.expression;

import static chord.adapter.dynamodb.expression.Requests.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import chord.core.table.eval.Conditions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LegacyParametersTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          a.b  | EQ           | {N: '1'}           | true
          m    | EQ           | {M: {}}            | false
          nope | NE           | {N: '1'}           | true
          n    | LT           | {N: '2'}           | false
          n    | LE           | {N: '2'}           | true
          n    | GT           | {N: '2'}           | false
          n    | GE           | {N: '2'}           | true
          n    | GT           | {N: '1'}           | true
          n    | LE           | {N: '1'}           | false
          n    | NULL         | ""                 | false
          n    | NOT_NULL     | ""                 | true
          s    | CONTAINS     | {S: 'b'}           | true
          s    | BEGINS_WITH  | {S: 'b'}           | false
          ss   | NOT_CONTAINS | {S: 'c'}           | true
          nope | NOT_CONTAINS | {S: 'c'}           | false
          n    | IN           | {N: '1'}, {N: '2'} | true
          n    | BETWEEN      | {N: '1'}, {N: '3'} | true
          """)
  void operatorMeansTheSameInAFilterAndInExpected(
      String attribute, String operator, String values, boolean holds) {
    String entry =
        "{'%s': {ComparisonOperator: '%s', AttributeValueList: [%s]}}"
            .formatted(attribute, operator, values);

    assertThat(holds(Expressions.ofScan(request("ScanFilter: " + entry)))).isEqualTo(holds);
    assertThat(holds(Expressions.ofUpdate(request("Expected: " + entry)))).isEqualTo(holds);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {}                                                                  | true
          {n: {Value: {N: '2'}}, x: {Exists: false}}                          | true
          {n: {Value: {N: '1'}, Exists: true}}                                | false
          {n: {Value: {N: '1'}, ComparisonOperator: 'GT'}}                    | true
          {n: {Exists: false}, x: {Exists: false}}                            | false
          {n: {Exists: false}, x: {Exists: false}}, ConditionalOperator: 'OR' | true
          """)
  void expectedHasShortFormsAndAConnective(String expected, boolean holds) {
    assertThat(holds(Expressions.ofPutOrDelete(request("Expected: " + expected)))).isEqualTo(holds);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a.b | Value: {S: 'x'}                         | {S: 'x'}
          n   | Action: 'ADD', Value: {N: '1'}          | {N: '3'}
          l   | Action: 'ADD', Value: {L: [{S: 'x'}]}   | {L: [{N: '1'}, {N: '2'}, {S: 'x'}]}
          x   | Action: 'ADD', Value: {L: []}           | {L: []}
          ss  | Action: 'DELETE', Value: {SS: ['a']}    | {SS: ['b']}
          ss  | Action: 'DELETE'                        |
          """)
  void attributeUpdateMeansWhatItSays(String attribute, String action, String value) {
    String updates = "AttributeUpdates: {'%s': {%s}}".formatted(attribute, action);

    assertThat(Requests.updated(Expressions.ofUpdate(request(updates))).get(attribute))
        .isEqualTo(Requests.value(value));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Expected: {a: {}}                                            | Value must be provided when Exists is null for Attribute: a
          Expected: {a: {Exists: false, Value: {N: '1'}}}              | Value cannot be used when Exists is false
          Expected: {a: {Exists: true, ComparisonOperator: 'NULL'}}    | Exists and ComparisonOperator cannot be used together
          Expected: {a: {Value: {}, AttributeValueList: []}}           | Value and AttributeValueList cannot be used together
          Expected: {a: {AttributeValueList: []}}                      | AttributeValueList can only be used with a ComparisonOperator
          Expected: {a: {ComparisonOperator: 'EQ'}}                    | must be used with ComparisonOperator: EQ for Attribute: a
          Expected: {a: {ComparisonOperator: 'eq'}}                    | Member must satisfy enum value set
          Expected: {a: {ComparisonOperator: 'NULL', Value: {N: '1'}}} | Invalid number of argument(s) for the NULL ComparisonOperator
          Expected: {a: {ComparisonOperator: 'LT', Value: {L: []}}}    | ComparisonOperator LT is not valid for L AttributeValue type
          Expected: {a: {ComparisonOperator: 'IN', AttributeValueList: [{N: '1'}, {S: '1'}]}}      | must be of same type
          Expected: {a: {ComparisonOperator: 'BETWEEN', AttributeValueList: [{N: '2'}, {N: '1'}]}} | lower bound is greater than the upper bound
          ConditionalOperator: 'OR'                                    | cannot be used without Filter or Expected
          AttributeUpdates: {a: {Action: 'PUT'}}                       | Only DELETE action is allowed when no attribute value is specified
          AttributeUpdates: {a: {Action: 'ADD', Value: {S: 'a'}}}      | ADD action is not supported for the type S
          AttributeUpdates: {a: {Action: 'DELETE', Value: {N: '1'}}}   | DELETE action with value is not supported for the type N
          Expected: {}, UpdateExpression: 'REMOVE a'                   | Non-expression parameters: {Expected} Expression parameters: {UpdateExpression}
          """)
  void faultIsNamedInDynamoDbsWords(String members, String message) {
    assertThatThrownBy(() -> Expressions.ofUpdate(request(members))).hasMessageContaining(message);
  }

  private static boolean holds(Expressions request) {
    return Conditions.holds(request.condition(), Requests.ITEM);
  }
}
