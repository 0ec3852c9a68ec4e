package chord.adapter.dynamodb.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One member of a request, and the constraints that the API's model puts on it. Broken ones are
 * collected, and {@link Members#validate} reports them together. An absent member breaks none but
 * {@link #required}.
 */
public final class Member<T> {
  private final Violations violations;
  private final String path;
  private final @Nullable JsonNode json;
  private final @Nullable T value;
  private final T standIn;
  private @Nullable String structure;

  Member(
      Violations violations, String path, @Nullable JsonNode json, @Nullable T value, T standIn) {
    this.violations = violations;
    this.path = path;
    this.json = json;
    this.value = value;
    this.standIn = standIn;
  }

  /** Has messages print its structures as DynamoDB does those of this type. */
  public Member<T> ofType(String name) {
    structure = name;
    return this;
  }

  /** Bounds the characters of a string, or the size of a list or a map. */
  public Member<T> length(int least, int most) {
    if (json != null) {
      int length = json.isTextual() ? json.textValue().length() : json.size();
      must(any -> length >= least, "Member must have length greater than or equal to " + least);
      must(any -> length <= most, "Member must have length less than or equal to " + most);
    }
    return this;
  }

  public Member<T> minLength(int least) {
    return length(least, Integer.MAX_VALUE);
  }

  /** Bounds a number. */
  public Member<T> range(long least, long most) {
    if (json != null) {
      long number = json.longValue();
      must(any -> number >= least, "Member must have value greater than or equal to " + least);
      must(any -> number <= most, "Member must have value less than or equal to " + most);
    }
    return this;
  }

  public Member<T> min(long least) {
    return range(least, Long.MAX_VALUE);
  }

  public Member<T> matches(Pattern pattern) {
    return value == null || pattern.matcher(value.toString()).matches()
        ? this
        : must(any -> false, "Member must satisfy regular expression pattern: " + pattern);
  }

  /** The message lists the choices in this order. */
  public Member<T> oneOf(String... choices) {
    List<String> allowed = List.of(choices);
    return value == null || allowed.contains(value.toString())
        ? this
        : must(any -> false, "Member must satisfy enum value set: " + allowed);
  }

  /** Any other constraint, in the words that follow "failed to satisfy constraint: ". */
  public Member<T> must(Predicate<T> holds, String constraint) {
    if (value != null && !holds.test(value)) {
      violations.add(json, structure, path, constraint);
    }
    return this;
  }

  /** The value. If it is absent, an empty one stands in until the request is validated. */
  public T required() {
    if (value == null) {
      violations.add(null, null, path, "Member must not be null");
      return standIn;
    }
    return value;
  }

  public @Nullable T orNull() {
    return value;
  }

  public T orElse(T absent) {
    return value == null ? absent : value;
  }
}
