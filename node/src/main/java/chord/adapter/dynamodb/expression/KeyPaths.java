package chord.adapter.dynamodb.expression;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.TableView;
import chord.core.table.ItemPath;
import chord.core.table.KeySchema;
import java.util.List;

/** The rule that no path of a projection, a filter or an update goes into a key attribute. */
public final class KeyPaths {
  private KeyPaths() {}

  /** The keys of all the table's indexes count, whichever is read. */
  public static void check(TableView table, List<ItemPath> paths) {
    for (ItemPath path : paths) {
      if (!path.steps().isEmpty()) {
        refuse(path, table.key(), "Key");
        table.indexes().forEach(index -> refuse(path, index.key(), "IndexKey"));
      }
    }
  }

  private static void refuse(ItemPath path, KeySchema key, String kind) {
    if (key.parts().stream().anyMatch(part -> part.attribute().equals(path.attribute()))) {
      throw ApiException.validation(
          "Key attributes must be scalars; list random access '[]' and map lookup '.' are not allowed: %s: %s"
              .formatted(kind, path.attribute()));
    }
  }
}
