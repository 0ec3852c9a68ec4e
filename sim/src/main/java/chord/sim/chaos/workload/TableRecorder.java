package chord.sim.chaos.workload;

import static java.util.Objects.requireNonNull;

import chord.core.id.Range;
import chord.core.replication.CommandOutcome;
import chord.core.table.Expectation;
import chord.core.table.Item;
import chord.core.table.ItemKey;
import chord.core.table.Returning;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Found;
import chord.core.table.TableOutcome.Mismatch;
import chord.core.table.TableOutcome.NotFound;
import chord.core.table.TableOutcome.Page;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableOutcome.Unknown;
import chord.core.table.TableOutcome.Written;
import chord.core.table.TableRequest;
import chord.core.table.TableRequest.GetItem;
import chord.core.table.format.ItemFormat;
import chord.core.table.format.TableKeys;
import chord.sim.chaos.workload.TableHistory.Reading;
import chord.sim.world.World;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Records what the table's clients were told, as histories of each item and of whole reads. */
public final class TableRecorder {
  private static final List<TableOutcome.Reason> INDEX_CHANGING =
      List.of(
          TableOutcome.Reason.UNKNOWN_INDEX,
          TableOutcome.Reason.INDEX_NOT_READY,
          TableOutcome.Reason.BAD_CURSOR);

  private final World world;
  private final ItemHistories items = new ItemHistories();

  /** One for each stretch between recoveries, by the time at which it began. */
  private final NavigableMap<Long, TableHistory> histories =
      new TreeMap<>(Map.of(Long.MIN_VALUE, new TableHistory(TableRecorder::keyOf)));

  private final Map<ItemKey, Found> firstSeen = new HashMap<>();
  private final Map<ItemKey, Found> lastSeen = new HashMap<>();
  private final List<String> violations = new ArrayList<>();
  private boolean tableMayBeLost;

  public TableRecorder(World world) {
    this.world = world;
  }

  @Nullable Found firstSeen(ItemKey key) {
    return firstSeen.get(key);
  }

  @Nullable Found lastSeen(ItemKey key) {
    return lastSeen.get(key);
  }

  boolean tableMayBeLost() {
    return tableMayBeLost;
  }

  /** These ranges are about to be recovered, which may lose items, entries and definitions. */
  public void startOver(List<Range> ranges) {
    tableMayBeLost |= ranges.stream().anyMatch(range -> range.contains(TableKeys.CATALOG.point()));
    items.startOver(world.nanoTime());
    histories.put(world.nanoTime(), histories.lastEntry().getValue().afterRecovery());
  }

  void addViolation(String violation) {
    violations.add(violation);
  }

  public List<String> violations() {
    List<String> all = new ArrayList<>(violations);
    histories.values().forEach(history -> all.addAll(history.violations()));
    all.addAll(items.violations());
    return all;
  }

  /** Like the next two, returns where to report the outcome. The item is null for a delete. */
  Consumer<TableOutcome> startWrite(
      TableRequest.Write request,
      ItemKey key,
      @Nullable Item item,
      Expectation expected,
      @Nullable Found seen) {
    long start = world.nanoTime();
    ObjLongConsumer<TableOutcome> ending =
        items.startWrite(key, item, expected, seen == null ? null : seen.item(), start);
    return outcome -> {
      expectNoRefusal(request, outcome);
      if (outcome instanceof Written written) {
        expectItems(request.returning(), written, item, seen);
      }
      ending.accept(outcome, world.nanoTime());
      Collection<TableHistory> spanned = histories.tailMap(histories.floorKey(start)).values();
      boolean unplaced =
          spanned.size() > 1 || (outcome instanceof Written w && w.version().equals(Part.UNTOLD));
      TableOutcome told =
          unplaced ? new Unknown("it spans a recovery, or has no version") : outcome;
      spanned.forEach(history -> history.wrote(key, item, expected, start, world.nanoTime(), told));
      if (outcome instanceof Written written && item != null) {
        lastSeen.put(key, new Found(item, written.version()));
      } else if (outcome instanceof Written || outcome instanceof Mismatch) {
        lastSeen.remove(key);
      }
    };
  }

  private void expectItems(
      Returning asked, Written written, @Nullable Item item, @Nullable Found seen) {
    if (!Objects.equals(written.item(), asked.newItem() ? item : null)
        || !Objects.equals(written.old(), asked.oldItem() && seen != null ? seen.item() : null)) {
      addViolation("a write of " + item + " over " + seen + " returned " + written);
    }
  }

  Consumer<TableOutcome> startGet(GetItem get) {
    long start = world.nanoTime();
    Consumer<TableOutcome> asPage = startRead(get, item -> keyOf(item).equals(get.key()), "s");
    return outcome -> {
      if (outcome instanceof NotFound) {
        items.read(get.key(), null, start, world.nanoTime());
        asPage.accept(new Page(List.of(), 0, 0, null, null));
      } else {
        asPage.accept(
            outcome instanceof Found found ? new Page(List.of(found), 1, 0, null, null) : outcome);
      }
    };
  }

  /** The outcome must hold the items of all pages. */
  Consumer<TableOutcome> startRead(TableRequest first, Predicate<Item> matches, String sortedBy) {
    long start = world.nanoTime();
    return outcome -> {
      if (outcome instanceof Page page) {
        record(
            new Reading(
                first.toString(), start, world.nanoTime(), matches, sortedBy, page.items()));
      } else if (!(first instanceof TableRequest.Paged paged
          && paged.index() != null
          && outcome instanceof Refused refused
          && INDEX_CHANGING.contains(refused.reason()))) {
        expectNoRefusal(first, outcome);
      }
    };
  }

  void see(Sighting seen) {
    Item item =
        seen.outcome() instanceof CommandOutcome.Found found
            ? ItemFormat.item(found.value().bytes())
            : null;
    items.read(requireNonNull(seen.item()), item, seen.start(), world.nanoTime());
  }

  private void record(Reading reading) {
    if (reading.start() >= histories.lastKey()) {
      histories.lastEntry().getValue().read(reading);
    }
    for (Found found : reading.items()) {
      ItemKey key = keyOf(found.item());
      items.read(key, found.item(), reading.start(), reading.end());
      firstSeen.putIfAbsent(key, found);
      lastSeen.put(key, found);
    }
  }

  private void expectNoRefusal(TableRequest request, TableOutcome outcome) {
    if (outcome instanceof Refused refused
        && !(tableMayBeLost && refused.reason() == TableOutcome.Reason.UNKNOWN_TABLE)) {
      violations.add(request + " got " + outcome);
    }
  }

  private static ItemKey keyOf(Item item) {
    return new ItemKey(requireNonNull(item.get("p")), item.get("s"));
  }
}
