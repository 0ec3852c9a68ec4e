package chord.sim.chaos.workload;

import static java.util.Objects.requireNonNull;

import chord.core.replication.CurrentValue;
import chord.core.table.Expectation;
import chord.core.table.Expectation.Presence;
import chord.core.table.Item;
import chord.core.table.ItemKey;
import chord.core.table.TableOutcome;
import chord.sim.history.Linearizability;
import chord.sim.history.Operation;
import chord.sim.history.Operation.Kind;
import chord.sim.history.Operation.Result;
import chord.sim.history.Violation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Each item of a table as a register, which must be linearizable like a plain key. Every write
 * stores a different number in one attribute, so a condition on the item's version or on that
 * attribute is a compare-and-set, and a write that ignores its condition leaves no valid order.
 */
final class ItemHistories {
  /** The attribute that names the write which stored an item. */
  static final String WRITE = "write";

  private final List<Operation> operations = new ArrayList<>();
  private final Map<ItemKey, List<@Nullable String>> offered = new LinkedHashMap<>();
  private final VersionReads<ItemKey> versionReads = new VersionReads<>();
  private int epoch;
  private long epochBegan = Long.MIN_VALUE;

  /**
   * A client is about to try a write, which is a delete if the item is null. Returns where to
   * report its outcome, and the time of that.
   *
   * @param seen the item that the condition's version or clause stands for
   */
  ObjLongConsumer<TableOutcome> startWrite(
      ItemKey key, @Nullable Item item, Expectation expected, @Nullable Item seen, long start) {
    String name = Epochs.historyName(key, epoch);
    String value = valueOf(item);
    offered.computeIfAbsent(key, same -> new ArrayList<>()).add(value);
    Kind kind = kindOf(expected);
    String expect = kind == Kind.CAS && expected.presence() == Presence.ANY ? valueOf(seen) : null;
    return (outcome, end) -> {
      // A write that spans a recovery may belong to either epoch, and the later one allows for it.
      Result result = start < epochBegan ? Result.UNKNOWN : resultOf(outcome);
      operations.add(new Operation(name, kind, start, end, result, expect, value));
      if (outcome instanceof TableOutcome.Written written && value != null) {
        versionReads.learn(key, written.version(), value);
      } else if (outcome instanceof TableOutcome.Mismatch mismatch && start >= epochBegan) {
        readPresent(key, mismatch.present(), start, end);
      }
    };
  }

  /** What a mismatch reports is checked as a read, both of the item and of its version. */
  private void readPresent(ItemKey key, CurrentValue<Item> present, long start, long end) {
    String name = Epochs.historyName(key, epoch);
    if (present instanceof CurrentValue.Whole<Item> whole) {
      read(key, whole.content(), start, end);
      versionReads.read(name, key, whole.version(), start, end);
    } else if (present instanceof CurrentValue.VersionOnly<Item> large) {
      versionReads.read(name, key, large.version(), start, end);
    } else {
      read(key, null, start, end);
    }
  }

  void read(ItemKey key, @Nullable Item item, long start, long end) {
    if (start >= epochBegan) {
      String name = Epochs.historyName(key, epoch);
      operations.add(new Operation(name, Kind.GET, start, end, Result.OK, null, valueOf(item)));
    }
  }

  /** A recovery may lose writes, so each item may go on from any state that it was ever given. */
  void startOver(long now) {
    epoch++;
    epochBegan = now;
    offered.forEach(
        (key, values) -> {
          String name = Epochs.historyName(key, epoch);
          values.stream()
              .distinct()
              .map(value -> new Operation(name, Kind.PUT, now, now, Result.UNKNOWN, null, value))
              .forEach(operations::add);
        });
  }

  List<String> violations() {
    List<Operation> all = new ArrayList<>(operations);
    all.addAll(versionReads.operations());
    return Linearizability.check(all).stream().map(Violation::describe).toList();
  }

  private static Kind kindOf(Expectation expected) {
    if (expected.equals(Expectation.NONE)) {
      return Kind.PUT;
    }
    return expected.presence() == Presence.PRESENT ? Kind.REPLACE : Kind.CAS;
  }

  static Result resultOf(TableOutcome outcome) {
    if (outcome instanceof TableOutcome.Written) {
      return Result.OK;
    } else if (outcome instanceof TableOutcome.Mismatch) {
      return Result.MISMATCH;
    }
    return outcome instanceof TableOutcome.Unknown ? Result.UNKNOWN : Result.FAILED;
  }

  static @Nullable String valueOf(@Nullable Item item) {
    return item == null ? null : requireNonNull(item.get(WRITE)).toString();
  }
}
