package chord.cli.transaction;

import static chord.cli.text.Wording.quoted;

import chord.cli.text.ItemJson;
import chord.cli.text.MalformedException;
import chord.cli.text.ValueType;
import chord.proto.v1.AttributeValue;
import com.google.protobuf.ByteString;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import picocli.CommandLine.TypeConversionException;

/** The fields of one line's JSON object. Each getter refuses one that is missing or mistyped. */
final class Fields {
  private static final int LONGEST_OPTION = 256;

  private final Map<String, AttributeValue> values;

  Fields(String line) throws MalformedException {
    values = ItemJson.readEnvelope(line, "item").getValuesMap();
  }

  boolean has(String name) {
    return values.containsKey(name);
  }

  /** Refuses any other field, since a misspelt condition must not pass for none. */
  void allowOnly(List<String> names, String what) throws MalformedException {
    for (String name : values.keySet()) {
      if (!names.contains(name)) {
        throw new MalformedException(
            "unknown field " + quoted(name) + "; " + what + " takes " + String.join(", ", names));
      }
    }
  }

  AttributeValue value(String name) throws MalformedException {
    AttributeValue value = values.get(name);
    if (value == null) {
      throw new MalformedException(quoted(name) + " is missing");
    }
    return value;
  }

  String text(String name) throws MalformedException {
    require(value(name).hasStringValue(), name, "a string");
    return value(name).getStringValue();
  }

  /** False if it is not given. */
  boolean isSet(String name) throws MalformedException {
    require(!has(name) || value(name).hasBoolValue(), name, "true or false");
    return has(name) && value(name).getBoolValue();
  }

  /** Text, binary as an item spells it, or base64 under the name with {@code _base64}. */
  ByteString bytes(String name) throws MalformedException {
    String encoded = name + "_base64";
    if (has(encoded)) {
      MalformedException.require(!has(name), "give " + name + " or " + encoded + ", not both");
      return ValueType.BINARY.read(text(encoded)).getBinaryValue();
    }
    AttributeValue value = value(name);
    require(
        value.hasStringValue() || value.hasBinaryValue(),
        name,
        name.equals("key") && value.hasListValue()
            ? "a string, or else the line needs a \"table\""
            : "a string; put a number or other JSON in quotes");
    return value.hasStringValue() ? value.getStringValueBytes() : value.getBinaryValue();
  }

  /** A string or a number, read as the option of the same meaning is. */
  <T> T option(String name, Function<String, T> converter) throws MalformedException {
    AttributeValue value = value(name);
    require(value.hasStringValue() || value.hasNumberValue(), name, "a string or a number");
    String text =
        value.hasNumberValue()
            ? new BigDecimal(value.getNumberValue()).toPlainString()
            : value.getStringValue();
    require(text.length() <= LONGEST_OPTION, name, "at most 256 characters");
    try {
      return converter.apply(text);
    } catch (TypeConversionException e) {
      throw new MalformedException(quoted(name) + ": " + e.getMessage());
    }
  }

  /** Empty if it is not given. */
  Map<String, AttributeValue> object(String name) throws MalformedException {
    require(!has(name) || value(name).hasMapValue(), name, "a JSON object");
    return has(name) ? value(name).getMapValue().getValuesMap() : Map.of();
  }

  /** A list's elements, or a lone value as a list of one. */
  List<AttributeValue> list(String name) throws MalformedException {
    AttributeValue value = value(name);
    return value.hasListValue() ? value.getListValue().getValuesList() : List.of(value);
  }

  /** A string or a list of them; empty if it is not given. */
  List<String> texts(String name) throws MalformedException {
    List<String> texts = new ArrayList<>();
    for (AttributeValue value : has(name) ? list(name) : List.<AttributeValue>of()) {
      require(value.hasStringValue(), name, "a string, or a list of strings");
      texts.add(value.getStringValue());
    }
    return texts;
  }

  private static void require(boolean holds, String name, String what) throws MalformedException {
    MalformedException.require(holds, quoted(name) + " must be " + what);
  }
}
