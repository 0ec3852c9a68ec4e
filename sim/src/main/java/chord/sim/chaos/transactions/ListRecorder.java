package chord.sim.chaos.transactions;

import chord.core.replication.CommandOutcome;
import chord.core.replication.Condition;
import chord.core.replication.CurrentValue;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.transaction.Operation;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.core.transaction.TransactionOutcome.Failed;
import chord.core.transaction.TransactionOutcome.Result;
import chord.sim.serializability.Access;
import chord.sim.serializability.Anomaly;
import chord.sim.serializability.ListTransaction;
import chord.sim.serializability.ListTransaction.Outcome;
import chord.sim.serializability.StrictSerializability;
import chord.sim.world.World;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Records what the lists' clients were told, as a history for {@link StrictSerializability}. */
final class ListRecorder {
  /**
   * An operation on a list, and what it means.
   *
   * @param write null if it only reads
   */
  record Step(Cell cell, Operation operation, Condition condition, @Nullable Access write) {}

  private record Version(Cell cell, Stamp stamp) {}

  private final World world;
  private final Ledger ledger;
  private final Consumer<String> violation;
  private final List<ListTransaction> history = new ArrayList<>();
  private final Map<Version, List<String>> lists = new HashMap<>();
  private final Map<Cell, Condition> unchanged = new HashMap<>();

  /** When the transaction that writes each element began. */
  private final Map<String, Long> offeredAt = new HashMap<>();

  ListRecorder(World world, Ledger ledger, Consumer<String> violation) {
    this.world = world;
    this.ledger = ledger;
    this.violation = violation;
  }

  /** Holds if the cell is still as a client last saw it. */
  Condition ifUnchanged(Cell cell) {
    return unchanged.getOrDefault(cell, new Condition.IfAbsent());
  }

  void record(List<Step> steps, long start, CommandOutcome outcome) {
    ledger.expectValid(outcome);
    List<Access> accesses = new ArrayList<>();
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      required(step).ifPresent(accesses::add);
      if (step.write() != null) {
        step.write().elements().forEach(element -> offeredAt.put(element, start));
      }
      if (outcome instanceof Committed committed) {
        addResult(step, committed.results().get(i), accesses);
      } else if (step.write() != null) {
        accesses.add(step.write());
      }
    }
    if (outcome instanceof Committed) {
      add(start, Outcome.COMMITTED, accesses);
    } else {
      add(
          start,
          outcome instanceof CommandOutcome.Unknown ? Outcome.UNKNOWN : Outcome.ABORTED,
          accesses);
    }
    if (outcome instanceof Failed failed) {
      recordFailure(steps.get(failed.operation()), failed.present(), start);
    }
  }

  Optional<String> violation() {
    return StrictSerializability.check(history.stream().map(this::inEpochs).toList())
        .map(Anomaly::describe);
  }

  /** The read that the step's condition stands for. */
  private Optional<Access> required(Step step) {
    if (step.condition() instanceof Condition.IfVersion same) {
      return read(step.cell(), new Result(same.expected(), null));
    }
    return step.condition() instanceof Condition.IfAbsent
        ? Optional.of(Access.read(step.cell().name(), List.of()))
        : Optional.empty();
  }

  private void addResult(Step step, Result result, List<Access> accesses) {
    Cell cell = step.cell();
    Access write = step.write();
    if (write == null) {
      see(cell, result).ifPresent(accesses::add);
      return;
    }
    accesses.add(write.withVersion(result.version() == null ? null : result.version().bits()));
    if (write.kind() == Access.Kind.DELETE) {
      unchanged.remove(cell);
    } else if (result.version() == null) {
      violation.accept(write + " was told of no version");
    } else if (write.kind() == Access.Kind.PUT) {
      learn(cell, result.version(), write.elements());
    } else if (result.value() != null) {
      List<String> made = cell.wordsIn(result.value());
      learn(cell, result.version(), made);
      accesses.add(Access.read(cell.name(), made.subList(0, made.size() - 1)));
      if (!write.elements().contains(made.get(made.size() - 1))) {
        violation.accept(write + " was told that it made " + made);
      }
    }
  }

  /** What a failed condition reports is a read of its own, and must be a reason to fail. */
  private void recordFailure(Step step, CurrentValue<Value> present, long start) {
    Result found = new Result(null, null);
    if (present instanceof CurrentValue.Whole<Value> whole) {
      found = new Result(whole.version(), whole.content());
    } else if (present instanceof CurrentValue.VersionOnly<Value> large) {
      found = new Result(large.version(), null);
    }
    see(step.cell(), found).ifPresent(read -> add(start, Outcome.COMMITTED, List.of(read)));
    Condition passed =
        found.version() == null
            ? new Condition.IfAbsent()
            : new Condition.IfVersion(found.version());
    boolean appendsToNothing =
        found.version() == null
            && step.write() != null
            && step.write().kind() == Access.Kind.APPEND;
    if (!appendsToNothing
        && (step.condition().equals(passed) || step.condition().equals(Condition.ALWAYS))) {
      violation.accept(step.operation() + " failed on " + present);
    }
  }

  private Optional<Access> see(Cell cell, Result result) {
    if (result.version() == null) {
      unchanged.remove(cell);
    } else if (result.value() != null) {
      learn(cell, result.version(), cell.wordsIn(result.value()));
    }
    return read(cell, result);
  }

  /** A version alone counts as a read of its list, if a client has seen that. */
  private Optional<Access> read(Cell cell, Result result) {
    Stamp version = result.version();
    if (version == null) {
      return Optional.of(Access.read(cell.name(), List.of()));
    }
    return Optional.ofNullable(lists.get(new Version(cell, version)))
        .map(list -> Access.read(cell.name(), list).withVersion(version.bits()));
  }

  private void learn(Cell cell, Stamp version, List<String> list) {
    List<String> before = lists.put(new Version(cell, version), list);
    if (before != null && !before.equals(list)) {
      violation.accept(
          "%s was %s and %s at version %s".formatted(cell.name(), before, list, version));
    }
    unchanged.put(cell, new Condition.IfVersion(version));
  }

  private void add(long start, Outcome outcome, List<Access> accesses) {
    world.trace(Objects.hash(outcome.name(), accesses.size()));
    history.add(new ListTransaction(start, world.nanoTime(), outcome, accesses));
  }

  /**
   * Each epoch of a cell is a key of its own, and a transaction's other cells keep their histories.
   * A recovery may put a cell back to any earlier state, so a read after it counts only if its list
   * has been begun anew. A transaction that spans one has no certain read or version of that cell.
   */
  private ListTransaction inEpochs(ListTransaction transaction) {
    List<Access> kept = new ArrayList<>();
    for (Access access : transaction.accesses()) {
      String cell = access.key();
      long epoch = ledger.epoch(cell, transaction.start());
      boolean spans = epoch != ledger.epoch(cell, transaction.end());
      if (!access.isRead() || (!spans && (epoch == 0 || isOfEpoch(access, epoch)))) {
        String key = cell + "'".repeat((int) epoch);
        kept.add(
            new Access(access.kind(), key, access.elements(), spans ? null : access.version()));
      }
    }
    return new ListTransaction(transaction.start(), transaction.end(), transaction.outcome(), kept);
  }

  private boolean isOfEpoch(Access read, long epoch) {
    return !read.elements().isEmpty()
        && read.elements().stream()
            .map(offeredAt::get)
            .allMatch(time -> time == null || ledger.epoch(read.key(), time) == epoch);
  }
}
