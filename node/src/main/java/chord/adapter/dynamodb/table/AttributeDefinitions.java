package chord.adapter.dynamodb.table;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.Json;
import chord.adapter.dynamodb.api.Members;
import chord.core.table.IndexDefinition;
import chord.core.table.KeySchema;
import chord.core.table.TableDefinition;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The names and types of the attributes in a table's keys and in those of its indexes. */
record AttributeDefinitions(List<KeySchema.Part> parts) {
  static AttributeDefinitions read(List<Members> definitions) {
    List<KeySchema.Part> parts = new ArrayList<>();
    for (Members definition : definitions) {
      String name = definition.string("AttributeName").length(1, 255).required();
      KeySchema.Type type =
          switch (definition.string("AttributeType").oneOf("B", "N", "S").required()) {
            case "B" -> KeySchema.Type.BINARY;
            case "N" -> KeySchema.Type.NUMBER;
            default -> KeySchema.Type.STRING;
          };
      parts.add(new KeySchema.Part(name, type));
    }
    return new AttributeDefinitions(parts);
  }

  static AttributeDefinitions of(Stream<KeySchema> keys) {
    return new AttributeDefinitions(keys.flatMap(key -> key.parts().stream()).distinct().toList());
  }

  static AttributeDefinitions of(TableDefinition table) {
    return of(
        Stream.concat(Stream.of(table.key()), table.indexes().stream().map(IndexDefinition::key)));
  }

  List<String> names() {
    return parts.stream().map(KeySchema.Part::attribute).toList();
  }

  KeySchema.Part part(String name) {
    return parts.get(names().indexOf(name));
  }

  void checkDistinct() {
    Set<String> seen = new HashSet<>();
    for (String name : names()) {
      if (!seen.add(name)) {
        throw ApiException.invalidParameter(
            "Duplicate AttributeName in AttributeDefinitions: " + name);
      }
    }
  }

  /** Refuses another type for an attribute that is in a key of the table already. */
  void checkAgreesWith(TableDefinition table) {
    List<String> names = names();
    for (KeySchema.Part present : of(table).parts()) {
      if (names.contains(present.attribute()) && !parts.contains(present)) {
        throw ApiException.invalidParameter(
            "Attributes cannot be redefined. Please check that your attribute has the same type as previously defined: "
                + present.attribute());
      }
    }
  }

  /** In the order of their names, as DynamoDB gives them. */
  ArrayNode describe() {
    ArrayNode definitions = Json.array();
    parts.stream()
        .sorted(Comparator.comparing(KeySchema.Part::attribute))
        .forEach(
            part ->
                definitions
                    .addObject()
                    .put("AttributeName", part.attribute())
                    .put("AttributeType", part.type().name().substring(0, 1)));
    return definitions;
  }
}
