package chord.adapter.dynamodb.item;

import static java.util.Objects.requireNonNullElse;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.Members;
import chord.adapter.dynamodb.api.TableView;
import chord.core.table.Item;
import chord.core.table.ItemPath;
import chord.core.table.Projection;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a query or a scan returns of the items that it reads: {@code Select} and the projection. */
record Selection(String select, Projection projection) {
  private static final String SPECIFIC = "SPECIFIC_ATTRIBUTES";
  private static final String COUNT = "COUNT";
  private static final String ALL = "ALL_ATTRIBUTES";
  private static final String PROJECTED = "ALL_PROJECTED_ATTRIBUTES";

  static @Nullable String readSelect(Members request) {
    return request.string("Select").oneOf(SPECIFIC, COUNT, ALL, PROJECTED).orNull();
  }

  /** For a request that has been validated. */
  static Selection of(Members request, Projection projection) {
    boolean ofIndex = request.has("IndexName");
    String select =
        requireNonNullElse(
            readSelect(request), !projection.isAll() ? SPECIFIC : ofIndex ? PROJECTED : ALL);
    if (select.equals(SPECIFIC) && projection.isAll()) {
      throw ApiException.validation(
          "Must specify the AttributesToGet or ProjectionExpression when choosing to get "
              + SPECIFIC);
    } else if (!select.equals(SPECIFIC) && !projection.isAll()) {
      throw ApiException.validation(
          "Cannot specify the %s when choosing to get %s"
              .formatted(
                  request.has("AttributesToGet") ? "AttributesToGet" : "ProjectionExpression",
                  select.equals(COUNT) ? "only the Count" : select));
    } else if (select.equals(PROJECTED) && !ofIndex) {
      throw ApiException.validation(
          PROJECTED + " can be used only when Querying using an IndexName");
    }
    return new Selection(select, projection);
  }

  boolean onlyCounts() {
    return select.equals(COUNT);
  }

  /** Makes a returned item of a visible one. Throws if the source cannot give what is selected. */
  UnaryOperator<Item> from(Source source) {
    TableView.Index index = source.index();
    if (index != null && source.isGlobalIndex() && !source.projectsAll()) {
      List<String> hidden = source.hidden(attributes());
      if (select.equals(ALL)) {
        throw ApiException.invalidParameter(
            "Select type %s is not supported for global secondary index %s because its projection type is not ALL"
                .formatted(ALL, index.name()));
      } else if (!hidden.isEmpty()) {
        throw ApiException.invalidParameter(
            "Global secondary index " + index.name() + " does not project " + hidden);
      }
    }
    return select.equals(PROJECTED) ? source::projected : projection.compile();
  }

  /** Whether a local index lacks something that is selected, or that the filter tests. */
  boolean needsTable(Source source, Set<String> tested) {
    return !source.isGlobalIndex()
        && !source.projectsAll()
        && (select.equals(ALL)
            || !source.unprojected(attributes()).isEmpty()
            || !source.unprojected(tested).isEmpty());
  }

  private List<String> attributes() {
    return projection.paths().stream().map(ItemPath::attribute).toList();
  }
}
