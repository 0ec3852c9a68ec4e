package chord.adapter.dynamodb.expression;

import chord.adapter.dynamodb.api.Members;
import chord.adapter.dynamodb.api.TableView;
import chord.adapter.dynamodb.value.AttributeJson;
import chord.core.table.Attribute;
import chord.core.table.IndexDefinition;
import chord.core.table.IndexDefinition.State;
import chord.core.table.Item;
import chord.core.table.ItemUpdate;
import chord.core.table.KeySchema;
import chord.core.table.TableDefinition;
import chord.core.table.eval.Changes;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An item, placeholders and requests for the tests. Their JSON needs no double quotes. */
final class Requests {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
          .build();

  private static final Pattern PLACEHOLDER = Pattern.compile("[#:]\\w+");
  private static final JsonNode NAMES = json("{'#n': 'n', '#name': 'name', '#dot': 'a.b'}");
  private static final JsonNode VALUES =
      json(
          """
          {':1': {N: '1'}, ':2': {N: '2'}, ':3': {N: '3'}, ':a': {S: 'a'}, ':b': {S: 'b'},
           ':ab': {S: 'ab'}, ':empty': {S: ''}, ':SS': {S: 'SS'}, ':bytes': {B: 'AQ=='},
           ':true': {BOOL: true}, ':list': {L: [{N: '1'}]}, ':set': {SS: ['a']}}
          """);

  static final Item ITEM =
      AttributeJson.readItem(
          json(
              """
              {n: {N: '2'}, s: {S: 'ab'}, name: {S: 'a'}, 'a.b': {N: '1'}, ss: {SS: ['a', 'b']},
               l: {L: [{N: '1'}, {N: '2'}]}, m: {M: {k: {L: [{S: 'b'}]}, j: {NULL: true}}}}
              """));

  /** Its key is n and s, and that of its index is i and j. */
  static final TableView TABLE =
      TableView.of(
          new TableDefinition(
              "table",
              key("n", "s"),
              null,
              false,
              false,
              List.of(new IndexDefinition("index", key("i", "j"), State.READY, 1, 0, 0)),
              0,
              Map.of()));

  private Requests() {}

  private static KeySchema key(String number, String string) {
    return new KeySchema(
        new KeySchema.Part(number, KeySchema.Type.NUMBER),
        new KeySchema.Part(string, KeySchema.Type.STRING));
  }

  static JsonNode json(String text) {
    try {
      return MAPPER.readTree(text);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A request with these members. */
  static Members request(String members) {
    return Members.of(json("{" + members + "}"));
  }

  /** A request with this expression, and those of the placeholders above that it uses. */
  static Members request(Language language, String expression) {
    ObjectNode body = MAPPER.createObjectNode().put(language.parameter, expression);
    for (var found = PLACEHOLDER.matcher(expression); found.find(); ) {
      String key = found.group();
      if (NAMES.has(key)) {
        body.withObjectProperty(Placeholders.NAMES).set(key, NAMES.get(key));
      } else if (VALUES.has(key) && language != Language.PROJECTION) {
        body.withObjectProperty(Placeholders.VALUES).set(key, VALUES.get(key));
      }
    }
    return Members.of(body);
  }

  static Expressions read(Language language, String expression) {
    Members request = request(language, expression);
    return switch (language) {
      case UPDATE, CONDITION -> Expressions.ofUpdate(request);
      case KEY_CONDITION -> Expressions.ofQuery(request);
      case FILTER, PROJECTION -> Expressions.ofScan(request);
    };
  }

  /** The item above, once the request has changed it. */
  static Item updated(Expressions update) {
    return ((Changes.Applied) Changes.apply(ItemUpdate.of(update.changes()), ITEM)).item();
  }

  /** Null for no JSON. */
  static @Nullable Attribute value(@Nullable String json) {
    return json == null ? null : AttributeJson.read(json(json));
  }
}
