package chord.core.table.coordinator;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import chord.core.id.Bytes;
import chord.core.replication.Key;
import chord.core.replication.Span;
import chord.core.table.Attribute;
import chord.core.table.ItemCondition;
import chord.core.table.KeySchema;
import chord.core.table.SortRange;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableRequest;
import chord.core.table.eval.Refusals;
import chord.core.table.format.Collation;
import chord.core.table.format.Definition;
import chord.core.table.format.Keyspace;
import chord.core.table.format.TableKeys;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query or a scan, resolved against a table's definition.
 *
 * @param span all the records that it covers. {@link PageCollector} sets the size of each fetch
 * @param limit the most items in the page
 */
record PageQuery(
    Definition definition, Keyspace keyspace, Span span, ItemCondition filter, int limit) {
  PageQuery {
    limit = limit == 0 ? TableLimits.PAGE_ITEMS : Math.min(limit, TableLimits.PAGE_ITEMS);
  }

  /** The table must be open. */
  static PageQuery of(Definition definition, TableRequest.Scan scan) {
    Keyspace items = requireNonNull(definition.items());
    Span span = Span.onwards(Keyspace.START, TableKeys.ITEMS, TableKeys.prefix(items.id()), 1, 0);
    return new PageQuery(definition, items, span, scan.filter(), scan.paging().limit());
  }

  /** The query must have no {@link #fault}. */
  static PageQuery of(Definition definition, TableRequest.Query query) {
    Keyspace keyspace = requireNonNull(definition.named(requireNonNullElse(query.index(), "")));
    return new PageQuery(
        definition, keyspace, span(keyspace, query), query.filter(), query.paging().limit());
  }

  /** Why the query does not fit the definition; null if it does. */
  static @Nullable Refused fault(Definition definition, TableRequest.Query query) {
    String name = requireNonNullElse(query.index(), "");
    Keyspace keyspace = definition.named(name);
    if (keyspace == null || keyspace.state() == Keyspace.State.CLOSING) {
      return Refusals.unknownIndex(query.table(), name);
    }
    if (keyspace.isBackfilling()) {
      String why =
          keyspace.state() == Keyspace.State.REBUILDING
              ? "it is being rebuilt after a recovery"
              : "it is still being filled";
      String message = "index " + Refusals.quote(name) + " is not ready: " + why;
      return new Refused(Reason.INDEX_NOT_READY, message);
    }
    Refused refusal = Refusals.ofKeyValue(keyspace, keyspace.key().partition(), query.partition());
    return refusal != null ? refusal : fault(keyspace, query.range());
  }

  private static @Nullable Refused fault(Keyspace keyspace, SortRange range) {
    KeySchema.Part sort = keyspace.key().sort();
    if (sort == null) {
      return range.equals(SortRange.ALL) ? null : Refusals.noSortKey(keyspace);
    }
    if (range.prefix() != null && sort.type() == KeySchema.Type.NUMBER) {
      return new Refused(Reason.WRONG_KEY_TYPE, "a sort key that is a number has no prefix");
    }
    return Stream.of(valueOf(range.from()), valueOf(range.to()), range.prefix())
        .filter(Objects::nonNull)
        .map(value -> Refusals.ofKeyValue(keyspace, sort, value))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private static @Nullable Attribute valueOf(SortRange.@Nullable Bound bound) {
    return bound == null ? null : bound.value();
  }

  /**
   * An entry's sort key has the item's key appended, so a bound must treat its value as a prefix.
   */
  private static Span span(Keyspace keyspace, TableRequest.Query query) {
    SortRange range = query.range();
    Bytes low = Bytes.EMPTY;
    Bytes high = Collation.END;
    if (range.from() != null) {
      Bytes value = Collation.of(range.from().value());
      low = range.from().inclusive() ? value : Collation.after(value);
    }
    if (range.to() != null) {
      Bytes value = Collation.of(range.to().value());
      high = range.to().inclusive() ? Collation.after(value) : value;
    }
    if (range.prefix() != null) {
      Bytes prefix = Collation.prefix(range.prefix());
      low = Collections.max(List.of(low, prefix));
      high = Collections.min(List.of(high, Collation.after(prefix)));
    }
    Key partition = TableKeys.partition(keyspace, query.partition());
    Key first = partition.withSortKey(low);
    Key end = partition.withSortKey(Collections.max(List.of(low, high)));
    return new Span(first, end, partition.space(), partition.name(), query.descending(), 1, 0);
  }
}
