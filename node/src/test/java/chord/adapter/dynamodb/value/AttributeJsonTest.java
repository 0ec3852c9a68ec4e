package chord.adapter.dynamodb.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import chord.adapter.dynamodb.api.ApiException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AttributeJsonTest {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"S":""}                                |
          {"S":"é"}                               |
          {"B":"AAH/"}                            |
          {"B":""}                                |
          {"BOOL":false}                          |
          {"NULL":true}                           |
          {"L":[{"M":{"a.b":{"L":[]}}},{"M":{}}]} |
          {"SS":["b","","a"]}                     | {"SS":["","a","b"]}
          {"NS":["10","9.0"]}                     | {"NS":["9","10"]}
          {"BS":["/w==","AA=="]}                  | {"BS":["AA==","/w=="]}
          {"N":"+0042.500"}                       | {"N":"42.5"}
          {"N":"-1.5E2"}                          | {"N":"-150"}
          {"N":"-.1e-2"}                          | {"N":"-0.001"}
          {"N":"-0e200"}                          | {"N":"0"}
          {"S":"a","N":null}                      | {"S":"a"}
          """)
  void valueComesBackInItsNormalForm(String given, String normal) throws IOException {
    assertThat(roundTrip(given)).isEqualTo(normal == null ? given : normal);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {}                        | Validation    | AttributeValue is empty
          {"s":"a"}                 | Validation    | AttributeValue is empty
          {"L":[null]}              | Validation    | AttributeValue is empty
          {"S":"a","N":"1"}         | Validation    | more than one datatypes
          {"S":"a","X":"1"}         | Validation    | more than one datatypes
          {"NULL":false}            | Validation    | must have the value of true
          {"M":{"":{"S":"a"}}}      | Validation    | Empty attribute name
          {"N":""}                  | Validation    | cannot be converted to a numeric value
          {"N":" 1"}                | Validation    | numeric value:  1
          {"N":"NaN"}               | Validation    | numeric value: NaN
          {"N":"١"}                 | Validation    | numeric value: ١
          {"N":"-1e126"}            | Validation    | Number overflow
          {"N":"1e2147483647"}      | Validation    | Number overflow
          {"N":"9e-131"}            | Validation    | Number underflow
          {"SS":[]}                 | Validation    | An string set  may not be empty
          {"L":[{"NS":[]}]}         | Validation    | An number set  may not be empty
          {"BS":[]}                 | Validation    | Binary sets should not be empty
          {"SS":["a","a"]}          | Validation    | Input collection [a, a] contains duplicates.
          {"NS":["1","1.0"]}        | Validation    | Input collection contains duplicates
          {"BS":["YQ==","YQ=="]}    | Validation    | of type BS contains duplicates.
          "a"                       | Serialization | STRING_VALUE cannot be converted
          {"N":1}                   | Serialization | cannot be converted to String
          {"SS":{}}                 | Serialization | structure or map found where not expected
          {"B":"YQ"}                | Serialization | multiple of 4 bytes but found: 2
          {"B":"Y!=="}              | Serialization | Invalid Base64
          """)
  void badValueIsRefusedInDynamoDbsWords(String given, String type, String message) {
    assertThatThrownBy(() -> roundTrip(given))
        .hasMessageContaining(message)
        .isInstanceOfSatisfying(
            ApiException.class, e -> assertThat(e.type()).isEqualTo(type + "Exception"));
  }

  @Test
  void numberHasAtMost38DigitsBetweenItsZeros() throws IOException {
    String largest = "{\"N\":\"" + "9".repeat(38) + "0".repeat(88) + "\"}";
    String smallest = "{\"N\":\"0." + "0".repeat(129) + "1\"}";

    assertThat(roundTrip(largest)).isEqualTo(largest);
    assertThat(roundTrip(smallest)).isEqualTo(smallest);
    assertThatThrownBy(() -> roundTrip("{\"N\":\"" + "9".repeat(39) + "\"}"))
        .hasMessageContaining("more than 38 significant digits");
  }

  @Test
  void valueLiesAtMost32LevelsDeep() throws IOException {
    String deepest = "{\"L\":[".repeat(31) + "{\"M\":{}}" + "]}".repeat(31);

    assertThat(roundTrip(deepest)).isEqualTo(deepest);
    assertThatThrownBy(() -> roundTrip("{\"L\":[" + deepest + "]}"))
        .hasMessageContaining("nested levels beyond supported limit");
  }

  @Test
  void nameIsShorterThan64KiB() {
    JsonNode value = MAPPER.createObjectNode().put("NULL", true);
    JsonNode longest = MAPPER.createObjectNode().set("a".repeat(65_535), value);
    JsonNode tooLong = MAPPER.createObjectNode().set("é".repeat(32_768), value);

    assertThat(AttributeJson.write(AttributeJson.readItem(longest))).hasToString(longest + "");
    assertThatThrownBy(() -> AttributeJson.readItem(tooLong))
        .hasMessageContaining("Attribute name is too large");
  }

  private static String roundTrip(String json) throws IOException {
    return MAPPER.writeValueAsString(
        AttributeJson.write(AttributeJson.read(MAPPER.readTree(json))));
  }
}
