package chord.adapter.dynamodb.api;

import chord.core.table.IndexDefinition;
import chord.core.table.KeySchema;
import chord.core.table.TableDefinition;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table as DynamoDB's operations on items need to know it. */
public record TableView(TableDefinition definition, List<Index> indexes) {
  /** Which attributes an index returns, beyond its keys and the table's. */
  public enum Projection {
    ALL,
    KEYS_ONLY,
    INCLUDE
  }

  /**
   * A secondary index. One that was not made through this API is global, and projects all.
   *
   * @param included the attributes of an {@code INCLUDE} projection
   */
  public record Index(
      IndexDefinition definition, boolean local, Projection projection, List<String> included) {
    public String name() {
      return definition.name();
    }

    public KeySchema key() {
      return definition.key();
    }
  }

  public static TableView of(TableDefinition table) {
    return new TableView(
        table,
        table.indexes().stream()
            .filter(index -> index.state() != IndexDefinition.State.DROPPING)
            .map(index -> labelled(index, Labels.ofIndex(table, index)))
            .toList());
  }

  private static Index labelled(IndexDefinition index, JsonNode label) {
    JsonNode projection = label.path("Projection");
    return new Index(
        index,
        label.path(Labels.LOCAL).asBoolean(),
        switch (projection.path("ProjectionType").asText()) {
          case "KEYS_ONLY" -> Projection.KEYS_ONLY;
          case "INCLUDE" -> Projection.INCLUDE;
          default -> Projection.ALL;
        },
        projection.path("NonKeyAttributes").valueStream().map(JsonNode::asText).toList());
  }

  public String name() {
    return definition.name();
  }

  public KeySchema key() {
    return definition.key();
  }

  public @Nullable Index index(String name) {
    return indexes.stream().filter(index -> index.name().equals(name)).findAny().orElse(null);
  }
}
