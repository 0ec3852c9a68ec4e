package chord.adapter.dynamodb.value;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.JsonTypes;
import chord.core.id.Bytes;
import chord.core.table.Attribute;
import chord.core.table.KeySchema;
import chord.core.table.TableLimits;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.Base64;
import java.util.List;

/** Strings, numbers and binary, which are all JSON strings, and the sets of them. */
public final class Scalars {
  private static final String NOT_A_NUMBER = "The parameter cannot be converted to a numeric value";

  private Scalars() {}

  /** The text in the JSON string. A number has no exponent, and binary is in base64. */
  public static String spell(Attribute scalar) {
    if (scalar instanceof Attribute.Decimal number) {
      return number.value().toPlainString();
    } else if (scalar instanceof Attribute.Binary binary) {
      return Base64.getEncoder().encodeToString(binary.value().unwrap());
    }
    return ((Attribute.Text) scalar).value();
  }

  static Attribute read(KeySchema.Type type, JsonNode data) {
    String text = JsonTypes.string(data);
    return switch (type) {
      case STRING -> new Attribute.Text(text);
      case NUMBER -> number(text);
      case BINARY -> binary(text);
    };
  }

  static Attribute readSet(KeySchema.Type type, JsonNode data) {
    List<Attribute> members =
        JsonTypes.array(data).valueStream().map(member -> read(type, member)).toList();
    if (members.isEmpty()) {
      throw ApiException.invalidParameter(
          switch (type) {
            case STRING -> "An string set  may not be empty";
            case NUMBER -> "An number set  may not be empty";
            case BINARY -> "Binary sets should not be empty";
          });
    }
    Attribute.SetOf set = new Attribute.SetOf(type, members);
    if (set.members().size() < members.size()) {
      String collection = "Input collection " + data.valueStream().map(JsonNode::asText).toList();
      throw switch (type) {
        case STRING -> ApiException.invalidParameter(collection + " contains duplicates.");
        case NUMBER -> ApiException.validation("Input collection contains duplicates");
        case BINARY ->
            ApiException.invalidParameter(collection + "of type BS contains duplicates.");
      };
    }
    return set;
  }

  private static Attribute number(String numeral) {
    // Java would read the digits of any script.
    Attribute.Decimal number =
        numeral.chars().allMatch(c -> c < 0x80) ? Attribute.Decimal.parse(numeral) : null;
    if (number == null) {
      throw ApiException.validation(NOT_A_NUMBER + (numeral.isEmpty() ? "" : ": " + numeral));
    } else if (number.exponent() > TableLimits.MAX_EXPONENT) {
      throw ApiException.validation(
          "Number overflow. Attempting to store a number with magnitude larger than supported range");
    } else if (number.exponent() < TableLimits.MIN_EXPONENT) {
      throw ApiException.validation(
          "Number underflow. Attempting to store a number with magnitude smaller than supported range");
    } else if (!number.isWithinLimits()) {
      throw ApiException.validation(
          "Attempting to store more than 38 significant digits in a Number");
    }
    return number;
  }

  private static Attribute binary(String base64) {
    if (base64.length() % 4 != 0) {
      throw ApiException.serialization(
          "Base64 encoded length is expected a multiple of 4 bytes but found: " + base64.length());
    }
    try {
      return new Attribute.Binary(Bytes.wrap(Base64.getDecoder().decode(base64)));
    } catch (IllegalArgumentException notBase64) {
      throw ApiException.serialization("Invalid Base64: " + notBase64.getMessage());
    }
  }
}
