package chord.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import chord.proto.Limits;
import chord.proto.v1.AttributeMap;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.PutItemRequest;
import com.google.protobuf.Message;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Finds what would keep a request about tables from reaching a node intact: too much nesting, too
 * many bytes, or text that UTF-8 cannot encode. The node checks all the rest.
 */
final class TableRequestCheck {
  private static final int MAX_DEPTH = 32;

  /** Protobuf's recursion limit. A node refuses whatever else passes it. */
  private static final int MAX_MESSAGE_DEPTH = 100;

  private static final Optional<String> TOO_INVOLVED =
      Optional.of("tests and operands nest too deep for a message");

  private static final Optional<String> TOO_DEEP =
      Optional.of("lists, maps and sets may nest at most 32 levels deep");
  private static final Optional<String> TOO_LARGE =
      Optional.of("a request must be at most 5 MiB, and an item at most 400 KiB");

  /** Protobuf would send a question mark in its place. */
  private static final Optional<String> HALF_A_PAIR =
      Optional.of("half a surrogate pair is not text; use binary for other bytes");

  private TableRequestCheck() {}

  /** The rule that the request breaks, in words. */
  static Optional<String> check(Message request) {
    return checkPart(request, MAX_MESSAGE_DEPTH)
        .or(() -> TOO_LARGE.filter(rule -> request.getSerializedSize() > Limits.MAX_MESSAGE_BYTES));
  }

  private static Optional<String> checkPart(Object part, int levelsLeft) {
    if (part instanceof String text) {
      return checkText(text);
    } else if (part instanceof AttributeValue value) {
      return checkValue(value, MAX_DEPTH);
    } else if (part instanceof AttributeMap item) {
      return checkMap(item.getValuesMap(), MAX_DEPTH);
    } else if (part instanceof PutItemRequest put && !put.hasCondition()) {
      // The commonest request is spared the reflection below, which copies each attribute.
      return checkText(put.getTable()).or(() -> checkMap(put.getItemMap(), MAX_DEPTH));
    } else if (part instanceof Message message) {
      return levelsLeft < 0
          ? TOO_INVOLVED
          : firstBroken(message.getAllFields().values(), field -> checkPart(field, levelsLeft - 1));
    } else if (part instanceof List<?> repeated) {
      return firstBroken(repeated, element -> checkPart(element, levelsLeft));
    }
    return Optional.empty();
  }

  private static Optional<String> checkValue(AttributeValue value, int levelsLeft) {
    if (levelsLeft == 0 && (value.hasListValue() || value.hasMapValue() || isSet(value))) {
      return TOO_DEEP;
    } else if (value.hasStringSetValue()) {
      return firstBroken(value.getStringSetValue().getMembersList(), TableRequestCheck::checkText);
    } else if (value.hasListValue()) {
      return firstBroken(
          value.getListValue().getValuesList(), element -> checkValue(element, levelsLeft - 1));
    }
    return value.hasMapValue()
        ? checkMap(value.getMapValue().getValuesMap(), levelsLeft - 1)
        : checkText(value.getStringValue());
  }

  private static boolean isSet(AttributeValue value) {
    return value.hasStringSetValue() || value.hasNumberSetValue() || value.hasBinarySetValue();
  }

  private static Optional<String> checkMap(Map<String, AttributeValue> map, int levelsLeft) {
    return firstBroken(
        map.entrySet(),
        entry -> checkText(entry.getKey()).or(() -> checkValue(entry.getValue(), levelsLeft)));
  }

  private static Optional<String> checkText(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return UTF_8.newEncoder().canEncode(text) ? Optional.empty() : HALF_A_PAIR;
      }
    }
    return Optional.empty();
  }

  private static <T> Optional<String> firstBroken(
      Collection<T> parts, Function<T, Optional<String>> check) {
    for (T part : parts) {
      Optional<String> broken = check.apply(part);
      if (broken.isPresent()) {
        return broken;
      }
    }
    return Optional.empty();
  }
}
