package chord.adapter.dynamodb.expression;

import static chord.adapter.dynamodb.expression.Language.CONDITION;
import static chord.adapter.dynamodb.expression.Language.FILTER;
import static chord.adapter.dynamodb.expression.Language.KEY_CONDITION;
import static chord.adapter.dynamodb.expression.Language.PROJECTION;
import static chord.adapter.dynamodb.expression.Language.UPDATE;
import static chord.adapter.dynamodb.expression.LegacyParameters.ATTRIBUTES_TO_GET;
import static chord.adapter.dynamodb.expression.LegacyParameters.ATTRIBUTE_UPDATES;
import static chord.adapter.dynamodb.expression.LegacyParameters.CONDITIONAL_OPERATOR;
import static chord.adapter.dynamodb.expression.LegacyParameters.EXPECTED;
import static chord.adapter.dynamodb.expression.LegacyParameters.KEY_CONDITIONS;
import static chord.adapter.dynamodb.expression.LegacyParameters.QUERY_FILTER;
import static chord.adapter.dynamodb.expression.LegacyParameters.SCAN_FILTER;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.Members;
import chord.adapter.dynamodb.api.TableView;
import chord.core.table.Change;
import chord.core.table.ItemCondition;
import chord.core.table.ItemPath;
import chord.core.table.KeySchema;
import chord.core.table.Projection;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * What one request tests, changes and returns, whether it says so in expressions or in legacy
 * parameters. Each factory reads all such members of its operation, validates the request, and
 * throws an {@link ApiException} at any fault that can be found without the table.
 */
public final class Expressions {
  private final Map<Language, String> texts = new EnumMap<>(Language.class);
  private List<Change> changes;
  private ItemCondition condition;
  private final List<LegacyCondition> keyConditions;
  private Projection projection;

  /** The paths that the condition reads. */
  private List<ItemPath> tested;

  /** Whether an expression suits a key is asked last, when all others have been read. */
  private Supplier<List<LegacyCondition>> keyConditionsAsGiven;

  /** Messages list the parameters in the order given here. */
  private Expressions(Members request, List<Language> languages, String... legacyNames) {
    for (Language language : languages) {
      String text = request.string(language.parameter).orNull();
      if (text != null) {
        texts.put(language, text);
      }
    }
    List<Language> withValues = languages.stream().filter(each -> each != PROJECTION).toList();
    Map<String, String> names = request.stringMap(Placeholders.NAMES).orNull();
    JsonNode values = withValues.isEmpty() ? null : request.raw(Placeholders.VALUES).orNull();
    LegacyParameters legacy = new LegacyParameters(request, List.of(legacyNames));
    request.validate();

    refuseMixing(request, languages, List.of(legacyNames));
    if (names != null && texts.isEmpty()) {
      throw ApiException.validation(
          Placeholders.NAMES + " can only be specified when using expressions");
    } else if (values != null && withValues.stream().noneMatch(texts::containsKey)) {
      throw ApiException.validation(
          "%s can only be specified when using expressions: %s %s null"
              .formatted(
                  Placeholders.VALUES,
                  parameters(withValues, " and "),
                  withValues.size() > 1 ? "are" : "is"));
    }
    changes = legacy.changes();
    condition = legacy.condition();
    tested = legacy.tested();
    projection = legacy.projection();
    if (languages.contains(KEY_CONDITION)
        && !texts.containsKey(KEY_CONDITION)
        && !request.has(KEY_CONDITIONS)) {
      throw ApiException.validation(
          "Either the KeyConditions or KeyConditionExpression parameter must be specified in the request.");
    }
    keyConditionsAsGiven = legacy::keyConditions;

    Placeholders placeholders = new Placeholders(names, values);
    texts.forEach(
        (language, text) -> language.read(text, syntax -> read(language, syntax, placeholders)));
    placeholders.refuseUnused();
    keyConditions = keyConditionsAsGiven.get();
  }

  /** Also for one table of a BatchGetItem. */
  public static Expressions ofGet(Members request) {
    return new Expressions(request, List.of(PROJECTION), ATTRIBUTES_TO_GET);
  }

  public static Expressions ofPutOrDelete(Members request) {
    return new Expressions(request, List.of(CONDITION), EXPECTED, CONDITIONAL_OPERATOR);
  }

  public static Expressions ofUpdate(Members request) {
    return new Expressions(
        request, List.of(UPDATE, CONDITION), ATTRIBUTE_UPDATES, EXPECTED, CONDITIONAL_OPERATOR);
  }

  public static Expressions ofQuery(Members request) {
    Expressions query =
        new Expressions(
            request,
            List.of(PROJECTION, FILTER, KEY_CONDITION),
            ATTRIBUTES_TO_GET,
            QUERY_FILTER,
            CONDITIONAL_OPERATOR,
            KEY_CONDITIONS);
    if (query.keyConditions.isEmpty() || query.keyConditions.size() > 2) {
      throw ApiException.validation("Conditions can be of length 1 or 2 only");
    }
    return query;
  }

  public static Expressions ofScan(Members request) {
    return new Expressions(
        request, List.of(PROJECTION, FILTER), ATTRIBUTES_TO_GET, SCAN_FILTER, CONDITIONAL_OPERATOR);
  }

  public static Expressions ofTransactGet(Members action) {
    return new Expressions(action, List.of(PROJECTION));
  }

  /** For a Put, a Delete or a ConditionCheck. */
  public static Expressions ofTransactCondition(Members action) {
    return new Expressions(action, List.of(CONDITION));
  }

  public static Expressions ofTransactUpdate(Members action) {
    return new Expressions(action, List.of(UPDATE, CONDITION));
  }

  /** The condition of a write, or the filter of a read. */
  public ItemCondition condition() {
    return condition;
  }

  /** The top-level attributes that the condition or filter reads. */
  public Set<String> tested() {
    return tested.stream()
        .map(ItemPath::attribute)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /** Their paths do not overlap. */
  public List<Change> changes() {
    return changes;
  }

  /** If not, any changes come from the legacy parameter. */
  public boolean hasUpdateExpression() {
    return texts.containsKey(UPDATE);
  }

  public Projection projection() {
    return projection;
  }

  /** Throws if a change is to an attribute of the table's key, or inside that of an index. */
  public void checkUpdate(TableView table) {
    for (KeySchema.Part part : table.key().parts()) {
      if (changes.stream().anyMatch(each -> each.path().attribute().equals(part.attribute()))) {
        throw ApiException.invalidParameter(
            "Cannot update attribute " + part.attribute() + ". This attribute is part of the key");
      }
    }
    KeyPaths.check(table, changes.stream().map(Change::path).toList());
  }

  /** Throws if the filter or the projection goes into a key attribute. */
  public void checkRead(TableView table) {
    KeyPaths.check(table, projection.paths());
    KeyPaths.check(table, tested);
  }

  /** What a query reads of the table or index with this key, which its filter must not name. */
  public KeyCondition keyCondition(KeySchema key) {
    KeyCondition wanted = KeyCondition.of(keyConditions, key);
    for (KeySchema.Part part : key.parts()) {
      if (tested.stream().anyMatch(path -> path.attribute().equals(part.attribute()))) {
        throw ApiException.validation(
            "%s can only contain non-primary key attributes: Primary key attribute: %s"
                .formatted(
                    texts.containsKey(FILTER) ? "Filter Expression" : QUERY_FILTER,
                    part.attribute()));
      }
    }
    return wanted;
  }

  /** KeyConditions alone may stand beside expressions, unless one of them takes its place. */
  private void refuseMixing(Members request, List<Language> languages, List<String> legacyNames) {
    List<String> given =
        legacyNames.stream()
            .filter(request::has)
            .filter(name -> !name.equals(KEY_CONDITIONS) || texts.containsKey(KEY_CONDITION))
            .toList();
    if (!texts.isEmpty() && !given.isEmpty()) {
      throw ApiException.validation(
          "Can not use both expression and non-expression parameters in the same request: Non-expression parameters: {%s} Expression parameters: {%s}"
              .formatted(
                  String.join(", ", given),
                  parameters(languages.stream().filter(texts::containsKey).toList(), ", ")));
    }
  }

  private static String parameters(List<Language> languages, String separator) {
    return languages.stream().map(each -> each.parameter).collect(Collectors.joining(separator));
  }

  private void read(Language language, Syntax syntax, Placeholders placeholders) {
    ConditionReader reader = new ConditionReader(placeholders);
    switch (language) {
      case UPDATE -> changes = UpdateReader.read(syntax, placeholders);
      case KEY_CONDITION -> {
        ItemCondition read = reader.read(syntax);
        keyConditionsAsGiven = () -> KeyConditionReader.read(syntax, read);
      }
      case PROJECTION -> projection = readProjection(syntax, placeholders);
      case CONDITION, FILTER -> {
        condition = reader.read(syntax);
        tested = reader.tested();
      }
    }
  }

  private static Projection readProjection(Syntax syntax, Placeholders placeholders) {
    ReservedWords.refuseIn(syntax);
    List<ItemPath> paths = syntax.all(Syntax.Path.class).stream().map(placeholders::path).toList();
    DocumentPaths.checkSeparate(paths);
    return new Projection(paths);
  }
}
