package chord.adapter.dynamodb.item;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.TableView;
import chord.core.table.Item;
import chord.core.table.ItemPath;
import chord.core.table.ItemSize;
import chord.core.table.KeySchema;
import chord.core.table.Projection;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The table or index that a query or a scan reads. An index here always leads to whole items, so
 * its projection is applied as they are read.
 */
final class Source {
  private final TableView table;
  private final TableView.@Nullable Index index;

  /** The attributes that the index projects; null for all. */
  private final @Nullable Set<String> projected;

  private final UnaryOperator<Item> project;

  Source(TableView table, @Nullable String indexName) {
    this.table = table;
    this.index = indexName == null ? null : table.index(indexName);
    if (indexName != null && index == null) {
      throw noSuchIndex(indexName);
    } else if (index == null || index.projection() == TableView.Projection.ALL) {
      projected = null;
      project = UnaryOperator.identity();
    } else {
      projected = keyAttributes(table.key(), index.key());
      projected.addAll(index.included());
      project = only(projected).compile();
    }
  }

  static ApiException noSuchIndex(String name) {
    return ApiException.validation("The table does not have the specified index: " + name);
  }

  TableView.@Nullable Index index() {
    return index;
  }

  KeySchema key() {
    return index == null ? table.key() : index.key();
  }

  boolean isGlobalIndex() {
    return index != null && !index.local();
  }

  /** Whether the two have the same key, and show the same of an item. */
  boolean isLike(Source other) {
    return key().equals(other.key())
        && isGlobalIndex() == other.isGlobalIndex()
        && Objects.equals(projected, other.projected);
  }

  boolean projectsAll() {
    return projected == null;
  }

  List<String> unprojected(Collection<String> attributes) {
    return attributes.stream()
        .filter(name -> projected != null && !projected.contains(name))
        .distinct()
        .toList();
  }

  /** Those of these attributes that cannot be read. A local index takes them from its table. */
  List<String> hidden(Collection<String> attributes) {
    return isGlobalIndex() ? unprojected(attributes) : List.of();
  }

  /** The ring indexes an empty string or binary, but DynamoDB leaves such an item out. */
  boolean holds(Item item) {
    return index == null
        || index.key().parts().stream()
            .map(part -> item.get(part.attribute()))
            .noneMatch(value -> value == null || ItemSize.of(value) == 0);
  }

  /** Whether no partition has a second item. */
  boolean hasOneItemPartitions() {
    return index == null && table.key().sort() == null;
  }

  /** The item as the index would hold it. */
  Item projected(Item item) {
    return project.apply(item);
  }

  /** The item as a filter or a projection sees it. */
  Item visible(Item item) {
    return isGlobalIndex() ? projected(item) : item;
  }

  /** The item's place in the table or index, as {@code LastEvaluatedKey} gives it. */
  Item keyOf(Item item) {
    return only(keyAttributes(table.key(), key())).apply(item);
  }

  /** An {@code ExclusiveStartKey} has the key attributes of both table and index, and no others. */
  void checkStart(Item start) {
    if (start.attributes().size() != keyAttributes(table.key(), key()).size()
        || !Keys.has(table.key(), start)
        || !Keys.has(key(), start)) {
      throw ApiException.validation("The provided starting key is invalid: " + Keys.MISMATCH);
    }
  }

  private static Projection only(Set<String> attributes) {
    return new Projection(attributes.stream().map(ItemPath::of).toList());
  }

  private static Set<String> keyAttributes(KeySchema table, KeySchema index) {
    return Stream.concat(table.parts().stream(), index.parts().stream())
        .map(KeySchema.Part::attribute)
        .collect(Collectors.toCollection(HashSet::new));
  }
}
