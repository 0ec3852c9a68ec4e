package chord.adapter.dynamodb.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A strict reader of one JSON object of a request. A member of the wrong JSON type is a
 * SerializationException at once, and one that is null is absent.
 *
 * <pre>{@code
 * String table = body.tableName();
 * int limit = body.integer("Limit").min(1).orElse(0);
 * body.validate();
 * }</pre>
 */
public final class Members {
  /** Far more than any request within DynamoDB's limits has. Items are not read as members. */
  private static final int MOST_OBJECTS = 10_000;

  private final JsonNode json;
  private final String prefix;
  private final Violations violations;
  private final Set<String> read = new HashSet<>();

  /** The readers of all the request's objects, so that one that is read twice has the same. */
  private final IdentityHashMap<JsonNode, Members> readers;

  private final List<Members> children = new ArrayList<>();

  private Members(
      JsonNode json,
      String prefix,
      Violations violations,
      IdentityHashMap<JsonNode, Members> readers) {
    this.json = json;
    this.prefix = prefix;
    this.violations = violations;
    this.readers = readers;
  }

  /** Reads the body of a request. */
  public static Members of(JsonNode body) {
    return new Members(JsonTypes.object(body), "", new Violations(), new IdentityHashMap<>(4));
  }

  /** Whether the member is there. That does not count as reading it. */
  public boolean has(String name) {
    return json.hasNonNull(name);
  }

  public Member<String> string(String name) {
    return member(name, "", (value, path) -> JsonTypes.string(value));
  }

  public Member<Boolean> bool(String name) {
    return member(name, false, (value, path) -> JsonTypes.bool(value));
  }

  public Member<Integer> integer(String name) {
    return member(name, 0, (value, path) -> JsonTypes.integer(value));
  }

  public Member<Long> longInteger(String name) {
    return member(name, 0L, (value, path) -> JsonTypes.longInteger(value));
  }

  /** A structure. What is required of its members is not reported if it is absent itself. */
  public Member<Members> object(String name) {
    return member(name, of(Json.object()), this::child);
  }

  /** A list of structures. */
  public Member<List<Members>> objects(String name) {
    return member(name, List.of(), (value, path) -> list(value, path, this::child));
  }

  public Member<List<String>> strings(String name) {
    return member(
        name, List.of(), (value, path) -> list(value, path, (one, at) -> JsonTypes.string(one)));
  }

  /** A map from the user's names to strings. */
  public Member<Map<String, String>> stringMap(String name) {
    return member(
        name, Map.of(), (value, path) -> map(value, path, (one, at) -> JsonTypes.string(one)));
  }

  /** A map from the user's names to structures. */
  public Member<Map<String, Members>> objectMap(String name) {
    return member(name, Map.of(), (value, path) -> map(value, path, this::child));
  }

  /** A map from the user's names to lists of structures. */
  public Member<Map<String, List<Members>>> objectsMap(String name) {
    return member(
        name, Map.of(), (value, path) -> map(value, path, (one, at) -> list(one, at, this::child)));
  }

  /** A JSON object that the caller reads itself, such as an item or an attribute value. */
  public Member<ObjectNode> raw(String name) {
    return member(name, Json.object(), (value, path) -> JsonTypes.object(value));
  }

  /** A list of JSON objects that the caller reads itself. */
  public Member<List<ObjectNode>> raws(String name) {
    return member(
        name, List.of(), (value, path) -> list(value, path, (one, at) -> JsonTypes.object(one)));
  }

  /** The required member {@code TableName}, which may also be given as an ARN. */
  public String tableName() {
    String given = string("TableName").required();
    if (!has("TableName")) {
      validate();
    }
    return tableName(given, pathOf("TableName"));
  }

  /**
   * The name of a table, for a name or an ARN that was found at this path. DynamoDB reports a bad
   * one at once, and alone.
   */
  public String tableName(String nameOrArn, String path) {
    String name = Names.tableIn(nameOrArn);
    Violations own = new Violations();
    Member<String> member = new Member<>(own, path, TextNode.valueOf(name), name, "");
    member.minLength(1);
    own.throwIfAny();
    Names.constrain(member);
    own.throwIfAny();
    return name;
  }

  /** A member that names an index or a table. */
  public Member<String> name(String member) {
    return Names.constrain(string(member));
  }

  /** Reports every constraint that the request has broken so far, in any of its objects. */
  public void validate() {
    violations.throwIfAny();
  }

  /** Validates, and refuses any member that has not been read, here or in an object within. */
  public void finish() {
    validate();
    for (Map.Entry<String, JsonNode> member : json.properties()) {
      if (!member.getValue().isNull() && !read.contains(member.getKey())) {
        throw ApiException.validation(
            "chord does not support the parameter " + prefix + member.getKey());
      }
    }
    children.forEach(Members::finish);
  }

  private <T> Member<T> member(String name, T standIn, BiFunction<JsonNode, String, T> reader) {
    read.add(name);
    String path = pathOf(name);
    @Nullable JsonNode value = has(name) ? json.get(name) : null;
    return new Member<>(
        violations, path, value, value == null ? null : reader.apply(value, path), standIn);
  }

  private String pathOf(String name) {
    return prefix + Violations.uncapitalised(name);
  }

  private Members child(JsonNode value, String path) {
    Members child = readers.get(value);
    if (child == null) {
      if (readers.size() == MOST_OBJECTS) {
        throw ApiException.validation("The request has too many parameters, at " + path);
      }
      child = new Members(JsonTypes.object(value), path + ".", violations, readers);
      readers.put(value, child);
      children.add(child);
    }
    return child;
  }

  private static <T> List<T> list(
      JsonNode value, String path, BiFunction<JsonNode, String, T> reader) {
    List<T> elements = new ArrayList<>();
    for (JsonNode element : JsonTypes.array(value)) {
      elements.add(reader.apply(element, path + "." + (elements.size() + 1) + ".member"));
    }
    return elements;
  }

  private static <T> Map<String, T> map(
      JsonNode value, String path, BiFunction<JsonNode, String, T> reader) {
    Map<String, T> entries = new LinkedHashMap<>();
    JsonTypes.object(value)
        .forEachEntry(
            (key, entry) -> entries.put(key, reader.apply(entry, path + "." + key + ".member")));
    return entries;
  }
}
