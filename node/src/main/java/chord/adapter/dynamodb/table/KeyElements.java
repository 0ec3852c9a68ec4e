package chord.adapter.dynamodb.table;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.Members;
import chord.core.table.KeySchema;
import java.util.ArrayList;
import java.util.List;

/** The member {@code KeySchema} of a table or an index, as it was given. */
record KeyElements(List<String> names, List<String> kinds) {
  static KeyElements read(Members owner) {
    List<String> names = new ArrayList<>();
    List<String> kinds = new ArrayList<>();
    for (Members element :
        owner.objects("KeySchema").ofType("KeySchemaElement").length(1, 2).required()) {
      names.add(element.string("AttributeName").length(1, 255).required());
      kinds.add(element.string("KeyType").oneOf("HASH", "RANGE").required());
    }
    return new KeyElements(names, kinds);
  }

  /** The key, with the types that the request defines. */
  KeySchema resolve(AttributeDefinitions defined) {
    if (!defined.names().containsAll(names)) {
      throw ApiException.invalidParameter(
          "Some index key attributes are not defined in AttributeDefinitions. Keys: %s, AttributeDefinitions: %s"
              .formatted(names, defined.names()));
    }
    boolean hasSort = names.size() > 1;
    if (hasSort && names.get(0).equals(names.get(1))) {
      throw ApiException.validation(
          "Both the Hash Key and the Range Key element in the KeySchema have the same name");
    } else if (!kinds.get(0).equals("HASH")) {
      throw ApiException.validation(
          "Invalid KeySchema: The first KeySchemaElement is not a HASH key type");
    } else if (hasSort && !kinds.get(1).equals("RANGE")) {
      throw ApiException.validation(
          "Invalid KeySchema: The second KeySchemaElement is not a RANGE key type");
    }
    return new KeySchema(defined.part(names.get(0)), hasSort ? defined.part(names.get(1)) : null);
  }
}
