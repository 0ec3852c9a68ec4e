package chord.adapter.dynamodb.expression;

import static chord.adapter.dynamodb.expression.Requests.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import chord.adapter.dynamodb.api.Members;
import chord.core.table.ItemPath;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Placeholders, projections, and the rules that span the parameters of a request. */
class ExpressionsTest {
  @Test
  void onlyAnExpressionTakesADotForAStep() {
    assertThat(Requests.read(Language.PROJECTION, "#dot, a.b[1]").projection().paths())
        .containsExactly(
            ItemPath.of("a.b"), ItemPath.of("a", new ItemPath.Name("b"), new ItemPath.Element(1)));
    assertThat(Expressions.ofGet(request("AttributesToGet: ['a.b', 'name']")).projection().paths())
        .containsExactly(ItemPath.of("a.b"), ItemPath.of("name"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ProjectionExpression: '!!!'        | Invalid ProjectionExpression: Syntax error; token: "!", near: "!!"
          ProjectionExpression: 'a, name'    | reserved keyword: name
          ProjectionExpression: 'a.b, a'     | Two document paths overlap
          AttributesToGet: ['a', 'a']        | Duplicate value in attribute name: a
          AttributesToGet: []                | Member must have length greater than or equal to 1
          ExpressionAttributeNames: {}       | ExpressionAttributeNames can only be specified when using expressions
          ProjectionExpression: 'a', ExpressionAttributeValues: {}             | when using expressions: FilterExpression is null
          FilterExpression: '', ExpressionAttributeNames: {}                   | ExpressionAttributeNames must not be empty
          FilterExpression: '', ExpressionAttributeNames: {'#a-b': 'a'}        | contains invalid key: Syntax error; key: "#a-b"
          FilterExpression: '', ExpressionAttributeNames: {'#a': ''}           | contains invalid value: Empty attribute name for key #a
          FilterExpression: '', ExpressionAttributeValues: {a: {}}             | ExpressionAttributeValues contains invalid key
          FilterExpression: '', ExpressionAttributeValues: {':a': {N: 'x'}}    | contains invalid value: The parameter cannot be converted to a numeric value: x for key :a
          FilterExpression: 'a=b', ExpressionAttributeValues: {':a': {N: '1'}} | ExpressionAttributeValues unused in expressions: keys: {:a}
          FilterExpression: '#a=b', ProjectionExpression: '#b', ExpressionAttributeNames: {'#a': 'a', '#b': 'b', '#c': 'c', '#d': 'd'} | ExpressionAttributeNames unused in expressions: keys: {#c, #d}
          """)
  void faultIsNamedInDynamoDbsWords(String members, String message) {
    assertThatThrownBy(() -> Expressions.ofScan(request(members))).hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({"PROJECTION, s.x, Key: s", "FILTER, size(i[0]) = :1, IndexKey: i"})
  void readDoesNotGoIntoAKeyAttribute(Language language, String expression, String key) {
    assertThatThrownBy(() -> Requests.read(language, expression).checkRead(Requests.TABLE))
        .hasMessageStartingWith("Key attributes must be scalars")
        .hasMessageEndingWith(key);
  }

  @Test
  void queryNeedsAKeyCondition() {
    assertThatThrownBy(() -> Expressions.ofQuery(request("FilterExpression: 'a = b'")))
        .hasMessageStartingWith("Either the KeyConditions or KeyConditionExpression");
  }

  @Test
  void transactionLeavesLegacyParametersUnreadSoThatTheyAreRefused() {
    Members action = request("Expected: {}");
    Expressions.ofTransactCondition(action);

    assertThatThrownBy(action::finish).hasMessageContaining("Expected");
  }

  @Test
  void placeholderHasAtMost255Bytes() {
    String members = "ProjectionExpression: '%1$s', ExpressionAttributeNames: {'%1$s': 'a'}";

    assertThatCode(() -> Expressions.ofGet(request(members.formatted("#" + "a".repeat(254)))))
        .doesNotThrowAnyException();
    assertThatThrownBy(() -> Expressions.ofGet(request(members.formatted("#" + "a".repeat(255)))))
        .hasMessageContaining("too long; size of key: 256");
  }

  @Test
  void valuesComeToAtMost2MiBBothAsDefinedAndAsUsed() {
    String members = "FilterExpression: 'a IN (%s)', ExpressionAttributeValues: {':a': {S: '%s'}}";
    String mebibyte = "x".repeat(1 << 20);

    assertThatCode(() -> Expressions.ofScan(request(members.formatted(":a, :a", mebibyte))))
        .doesNotThrowAnyException();
    assertThatThrownBy(() -> Expressions.ofScan(request(members.formatted(":a, :a, :a", mebibyte))))
        .hasMessageContaining("Expression size has exceeded");
    assertThatThrownBy(
            () -> Expressions.ofScan(request(members.formatted(":a", mebibyte.repeat(2)))))
        .hasMessageStartingWith("Combined size");
  }
}
