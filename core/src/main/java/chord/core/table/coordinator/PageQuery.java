package chord.core.table.coordinator;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import chord.core.id.Bytes;
import chord.core.id.Range;
import chord.core.replication.Key;
import chord.core.replication.Span;
import chord.core.table.Attribute;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.KeySchema;
import chord.core.table.Paging;
import chord.core.table.SortRange;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableRequest;
import chord.core.table.eval.Refusals;
import chord.core.table.format.Collation;
import chord.core.table.format.Cursors;
import chord.core.table.format.Definition;
import chord.core.table.format.Keyspace;
import chord.core.table.format.TableKeys;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query or a scan, resolved against a table's definition.
 *
 * @param span all the records that it covers. {@link PageCollector} sets the size of each fetch
 */
record PageQuery(
    Definition definition, Keyspace keyspace, Span span, ItemCondition filter, Paging paging) {
  /** The request must have no {@link #fault}. */
  static PageQuery of(Definition definition, TableRequest.Paged request) {
    Keyspace keyspace = requireNonNull(definition.named(requireNonNullElse(request.index(), "")));
    Span span =
        request instanceof TableRequest.Query query
            ? span(keyspace, query)
            : span(keyspace, ((TableRequest.Scan) request).segment().range());
    return new PageQuery(definition, keyspace, span, request.filter(), request.paging());
  }

  /** The part of the span that is still to be read; null if the paging starts outside it. */
  @Nullable Span rest() {
    Item after = paging.after();
    if (after == null) {
      return paging.cursor() == null ? span : Cursors.resume(span, paging.cursor());
    }
    Key item = TableKeys.item(items(), items().key().of(after));
    return span.after(
        keyspace.isIndex() ? requireNonNull(TableKeys.entry(keyspace, item, after)) : item);
  }

  /** The attributes of the item that say where it lies in the span. */
  Item keyOf(Item item) {
    Map<String, Attribute> key = new LinkedHashMap<>();
    keyAttributes(items(), keyspace).forEach(name -> key.put(name, item.get(name)));
    return new Item(key);
  }

  Keyspace items() {
    return requireNonNull(definition.items());
  }

  /** Why the request does not fit the definition of an open table; null if it does. */
  static @Nullable Refused fault(Definition definition, TableRequest.Paged request) {
    String name = requireNonNullElse(request.index(), "");
    Keyspace keyspace = definition.named(name);
    if (keyspace == null || keyspace.state() == Keyspace.State.CLOSING) {
      return Refusals.unknownIndex(request.table(), name);
    }
    if (keyspace.isBackfilling()) {
      String why =
          keyspace.state() == Keyspace.State.REBUILDING
              ? "it is being rebuilt after a recovery"
              : "it is still being filled";
      String message = "index " + Refusals.quote(name) + " is not ready: " + why;
      return new Refused(Reason.INDEX_NOT_READY, message);
    }
    Refused refusal = request instanceof TableRequest.Query query ? fault(keyspace, query) : null;
    Item after = request.paging().after();
    return refusal != null || after == null
        ? refusal
        : fault(requireNonNull(definition.items()), keyspace, after);
  }

  private static @Nullable Refused fault(Keyspace keyspace, TableRequest.Query query) {
    Refused refusal = Refusals.ofKeyValue(keyspace, keyspace.key().partition(), query.partition());
    return refusal != null ? refusal : fault(keyspace, query.range());
  }

  private static @Nullable Refused fault(Keyspace items, Keyspace read, Item after) {
    for (Keyspace keyspace : List.of(items, read)) {
      for (KeySchema.Part part : keyspace.key().parts()) {
        Refused refusal = Refusals.ofKeyValue(keyspace, part, after.get(part.attribute()));
        if (refusal != null) {
          return new Refused(refusal.reason(), "in the key to start after, " + refusal.message());
        }
      }
    }
    return after.attributes().size() == keyAttributes(items, read).size()
        ? null
        : new Refused(Reason.INVALID, "the key to start after may have only key attributes");
  }

  private static List<String> keyAttributes(Keyspace items, Keyspace read) {
    return Stream.of(items, read)
        .flatMap(keyspace -> keyspace.key().parts().stream())
        .map(KeySchema.Part::attribute)
        .distinct()
        .toList();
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

  private static Span span(Keyspace keyspace, Range arc) {
    Bytes prefix = TableKeys.prefix(keyspace.id());
    return Span.onwards(Key.firstAt(arc.first()), TableKeys.space(keyspace), prefix, 1, 0)
        .upTo(arc.last());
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
