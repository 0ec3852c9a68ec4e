package chord.core.table.coordinator;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.Listing;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Recipient.Room;
import chord.core.replication.Span;
import chord.core.table.Attribute;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemSize;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome;
import chord.core.table.eval.Checks;
import chord.core.table.eval.Conditions;
import chord.core.table.format.Cursors;
import chord.core.table.format.ItemFormat;
import chord.core.table.format.Keyspace;
import chord.core.table.format.MalformedRecordException;
import chord.core.table.format.TableKeys;
import chord.core.table.leader.Pacing;
import chord.core.table.leader.TableCommand;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects one page of a query or a scan. An index gives only candidates: each item is read from
 * its own leader, and counts only if the entry is still the item's.
 *
 * <p>The work is bounded in fetches, items, bytes and time, whatever the filter or the tombstones.
 */
final class PageCollector {
  private static final int MOST_FETCHES = 64;

  /** Tombstones are small, so a fetch that finds nothing else is followed by a much larger one. */
  private static final int DOUBLINGS_AMONG_TOMBSTONES = 4;

  /** A page ends once this many times a leader's page has been read, in records or in bytes. */
  private static final int PAGES_READ = 8;

  /** A page also ends once its filter may have gone through this many bytes, on the node's loop. */
  private static final long MOST_BYTES_TESTED = 32 << 20;

  /** How many items are read at once for an index. Each may be large. */
  private static final int MOST_AT_ONCE = 32;

  /** About what a decoded value takes on the heap beyond its stored form, which may be a byte. */
  private static final int VALUE_BYTES = 96;

  private final Settings settings;
  private final TableLayer.Call call;
  private final PageQuery query;
  private final Checks filter;
  private final Consumer<CommandOutcome> failed;
  private final List<TableOutcome.Found> items = new ArrayList<>();
  private int fetches;
  private int doublings;
  private int passed;
  private int read;
  private int measured;
  private @Nullable Item last;
  private long bytesRead;
  private long bytesTested;
  private long bytesKept;
  private long valuesKept;

  /** Whether the node has had no room for an item, so that the page must end. */
  private boolean crowded;

  /** {@code failed} takes over the call if a read fails. */
  PageCollector(
      Settings settings, TableLayer.Call call, PageQuery query, Consumer<CommandOutcome> failed) {
    this.settings = settings;
    this.call = call;
    this.query = query;
    this.filter = Checks.of(query.filter());
    this.failed = failed;
  }

  /** Reads on through the span. The first fetch asks for the limit, and each later one for more. */
  void fetch(Span rest) {
    long wanted = (long) Math.min(mostReturned(), mostRead()) << Math.min(doublings, 16);
    fetches++;
    Span span = rest.withSize((int) Math.min(wanted, settings.pageRecords()), settings.pageBytes());
    call.send(
        new TableCommand.ReadPage(query.definition().name(), query.keyspace().id(), span),
        outcome -> {
          if (outcome instanceof Listing listing) {
            doublings += listing.records().isEmpty() ? DOUBLINGS_AMONG_TOMBSTONES : 1;
            goOn(listing, 0);
          } else {
            failed.accept(outcome);
          }
        });
  }

  private void goOn(Listing listing, int at) {
    List<KeyRecord> rest = listing.records().subList(at, listing.records().size());
    boolean late = call.isLate(settings.probeTimeout());
    if (rest.isEmpty()) {
      Key next = listing.next();
      Span span = query.span();
      if (next != null && (next.compareTo(span.low()) < 0 || next.compareTo(span.high()) > 0)) {
        throw new MalformedRecordException("a page ends outside its span", null);
      } else if (next == null
          || isFull()
          || fetches == MOST_FETCHES
          || late
          || !call.hold(bytesHeld())) {
        finish(next);
      } else {
        fetch(span.from(next));
      }
    } else if (isFull() || (at > 0 && late) || crowded) {
      finish(rest.get(0).key());
    } else if (query.keyspace().isIndex()) {
      readItems(listing, at, Math.min(readsAtOnce(), rest.size()));
    } else {
      goOn(listing, at + take(rest, i -> CommandOutcome.of(rest.get(i))));
    }
  }

  /** All the items may have one leader, whose limit in bytes one query must not use up. */
  private int readsAtOnce() {
    long fitting = Math.max(1, settings.byteLimit() / (4L * settings.smallRead()));
    int most = (int) Math.min(fitting, Math.min(MOST_AT_ONCE, Pacing.width(settings)));
    boolean filtered = !query.filter().equals(ItemCondition.ALWAYS);
    return Math.min(
        Math.min(most, mostRead() - read), filtered ? most : mostReturned() - items.size());
  }

  private int mostReturned() {
    int limit = query.paging().limit();
    return limit == 0 ? TableLimits.PAGE_ITEMS : Math.min(limit, TableLimits.PAGE_ITEMS);
  }

  private int mostRead() {
    return query.paging().readLimit() == 0 ? Integer.MAX_VALUE : query.paging().readLimit();
  }

  private void readItems(Listing listing, int at, int count) {
    List<KeyRecord> entries = listing.records().subList(at, at + count);
    CommandOutcome[] outcomes = new CommandOutcome[count];
    long[] holding = {bytesHeld() + listing.fetchedBytes()};
    Pacing.each(
        settings,
        IntStream.range(0, count).boxed().toList(),
        (i, done) ->
            call.send(
                new TableCommand.ReadItem(query.definition().name(), itemOf(entries.get(i).key())),
                // If the items before it are as large, the page will be full without it.
                bytes -> (long) i * bytes < settings.pageBytes() ? Room.RESERVED : Room.NEVER,
                outcome -> {
                  holding[0] += outcome.fetchedBytes();
                  boolean noRoom =
                      outcome instanceof CommandOutcome.Overloaded
                          || (isRead(outcome) && !call.hold(holding[0]));
                  // The page ends before an item with no room. It keeps its first, to advance.
                  outcomes[i] = noRoom && i > 0 ? null : outcome;
                  done.run();
                }),
        () -> {
          for (CommandOutcome outcome : outcomes) {
            if (outcome != null && !isRead(outcome)) {
              failed.accept(outcome);
              return;
            }
          }
          int kept = (int) Stream.of(outcomes).takeWhile(Objects::nonNull).count();
          crowded = kept < count || !call.hold(holding[0]);
          goOn(listing, at + take(entries.subList(0, kept), i -> outcomes[i]));
        });
  }

  private static boolean isRead(CommandOutcome outcome) {
    return outcome instanceof CommandOutcome.Found || outcome instanceof CommandOutcome.NotFound;
  }

  /** Takes these records' items until the page is full. Returns how many records it has used. */
  private int take(List<KeyRecord> records, IntFunction<CommandOutcome> itemAt) {
    int count = 0;
    for (; count < records.size() && !isFull(); count++, passed++) {
      if (itemAt.apply(count) instanceof CommandOutcome.Found found) {
        Key key = records.get(count).key();
        Item item = ItemFormat.item(found.value().bytes());
        int size = ItemFormat.size(found.value().bytes());
        Keyspace keyspace = query.keyspace();
        boolean current =
            !keyspace.isIndex() || key.equals(TableKeys.entry(keyspace, itemOf(key), item));
        bytesRead += size;
        if (current) {
          take(new TableOutcome.Found(item, found.version()), size);
        }
      }
    }
    // An item that the filter has dropped is not charged for, so only its key may be kept.
    last = last == null ? null : query.keyOf(last);
    return count;
  }

  private void take(TableOutcome.Found found, int size) {
    ToIntFunction<Item> sizeOf = query.paging().sizeOf();
    last = found.item();
    read++;
    measured += sizeOf == null ? ItemSize.of(last) : sizeOf.applyAsInt(last);
    bytesTested += filter.costOfTesting(size);
    if (Conditions.holds(query.filter(), last)) {
      items.add(found);
      bytesKept += size;
      valuesKept += count(last.attributes().values());
    }
  }

  /** Counts these values and all that they contain. */
  private static int count(Collection<Attribute> values) {
    int count = values.size();
    for (Attribute value : values) {
      if (value instanceof Attribute.ListOf list) {
        count += count(list.values());
      } else if (value instanceof Attribute.MapOf map) {
        count += count(map.values().values());
      } else if (value instanceof Attribute.SetOf set) {
        count += set.members().size();
      }
    }
    return count;
  }

  private long bytesHeld() {
    return bytesKept + VALUE_BYTES * valuesKept;
  }

  private Key itemOf(Key entry) {
    return TableKeys.itemOf(query.items(), query.keyspace(), entry);
  }

  private boolean isFull() {
    return query.paging().isMet(items.size(), read, measured)
        || items.size() == TableLimits.PAGE_ITEMS
        || bytesKept >= settings.pageBytes()
        || bytesTested >= MOST_BYTES_TESTED
        || passed >= PAGES_READ * settings.pageRecords()
        || bytesRead >= (long) PAGES_READ * settings.pageBytes();
  }

  private void finish(@Nullable Key reached) {
    Key next = query.span().withoutOthers(reached);
    Bytes cursor = next == null ? null : Cursors.encode(query.span(), next);
    call.end(new TableOutcome.Page(List.copyOf(items), read, measured, last, cursor));
  }
}
