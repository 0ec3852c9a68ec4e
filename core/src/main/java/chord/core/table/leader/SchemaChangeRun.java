package chord.core.table.leader;

import chord.core.Settings;
import chord.core.port.Event;
import chord.core.port.Ports;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.Stamp;
import chord.core.table.format.Definition;
import chord.core.table.format.Keyspace;
import chord.core.table.format.Keyspace.State;
import chord.core.table.format.MalformedRecordException;
import chord.core.table.leader.TableCommandOutcome.Progress;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Drives one schema change of a table for about a probe timeout. It calls the leader of each range
 * in ring order, and then checkpoints its progress in the definition, so that the next run resumes
 * from there. Two runs at once only repeat each other's work.
 */
final class SchemaChangeRun {
  private final Ports ports;
  private final Settings settings;
  private final CommandSender sender;
  private final Definitions definitions;
  private final String table;
  private final Runnable finished;
  private final Runnable failed;
  private final long began;

  /** What is being changed, as it was stored when the run began. All have one state and place. */
  private List<Keyspace> keyspaces = List.of();

  private int floor;

  /** All that the run has done; null while that is nothing. */
  private @Nullable Progress done;

  SchemaChangeRun(
      Ports ports,
      Settings settings,
      CommandSender sender,
      Definitions definitions,
      String table,
      Runnable finished,
      Runnable failed) {
    this.ports = ports;
    this.settings = settings;
    this.sender = sender;
    this.definitions = definitions;
    this.table = table;
    this.finished = finished;
    this.failed = failed;
    this.began = ports.scheduler().nanoTime();
  }

  /** Takes up one of the table's keyspaces that are in these states. */
  void start(Set<State> states) {
    read(
        (definition, version) -> {
          List<Keyspace> unfinished =
              definition.keyspaces().stream().filter(k -> states.contains(k.state())).toList();
          if (unfinished.isEmpty()) {
            finished.run();
            return;
          }
          // At random, so that a backfill that waits for disk space holds up no other for ever.
          Keyspace chosen = unfinished.get(ports.random().nextInt(unfinished.size()));
          keyspaces =
              chosen.state() == State.RECLAIMING ? abreast(chosen, unfinished) : List.of(chosen);
          floor = definition.floor();
          step(chosen.next());
        });
  }

  /** These are reclaimed together, or a table that is dropped again and again would outrun it. */
  private static List<Keyspace> abreast(Keyspace chosen, List<Keyspace> reclaiming) {
    return reclaiming.stream()
        .filter(keyspace -> keyspace.next().equals(chosen.next()))
        .limit(TableCommand.ApplySchemaChange.MOST_KEYSPACES)
        .toList();
  }

  private void step(Key from) {
    Keyspace first = keyspaces.get(0);
    List<Long> ids = keyspaces.stream().map(Keyspace::id).toList();
    sender.send(
        new TableCommand.ApplySchemaChange(
            table, ids, first.state(), floor, first.ttl().changes(), from),
        outcome -> {
          if (outcome instanceof Progress progress) {
            advance(done == null ? progress : done.then(progress));
          } else if (done == null) {
            failed.run();
          } else {
            checkpoint(done);
          }
        });
  }

  private void advance(Progress sum) {
    done = sum;
    boolean late = ports.scheduler().nanoTime() - began >= settings.probeTimeout().toNanos();
    if (sum.next() == null || late) {
      checkpoint(sum);
    } else {
      step(sum.next());
    }
  }

  /** The progress counts as long as its own keyspaces are unchanged, whatever else has changed. */
  private void checkpoint(Progress progress) {
    read(
        (present, version) -> {
          if (present.floor() != floor || !present.keyspaces().containsAll(keyspaces)) {
            finished.run();
            return;
          }
          sender.send(
              new TableCommand.PutDefinition(withProgress(present, progress), version),
              outcome -> {
                if (outcome instanceof CommandOutcome.Mismatch) {
                  checkpoint(progress);
                } else if (outcome instanceof CommandOutcome.Written) {
                  keyspaces.stream().filter(k -> progress.next() == null).forEach(this::report);
                  finished.run();
                } else {
                  failed.run();
                }
              });
        });
  }

  private Definition withProgress(Definition definition, Progress progress) {
    Key next = Objects.requireNonNullElse(progress.next(), Keyspace.START);
    Definition changed = definition;
    for (Keyspace keyspace : keyspaces) {
      Keyspace advanced = keyspace.advanced(next, progress.indexed(), progress.skipped());
      changed =
          progress.next() == null ? changed.afterSchemaChange(advanced) : changed.with(advanced);
    }
    return changed;
  }

  private void read(BiConsumer<Definition, Stamp> then) {
    sender.send(
        new TableCommand.GetDefinition(table),
        outcome -> {
          Definition definition = definitions.decode(table, outcome);
          if (definition != null && outcome instanceof CommandOutcome.Found found) {
            then.accept(definition, found.version());
          } else if (definition != null || MalformedRecordException.isCauseOf(outcome)) {
            finished.run();
          } else {
            failed.run();
          }
        });
  }

  private void report(Keyspace keyspace) {
    String index = keyspace.isIndex() ? "index " + keyspace.index() + " of " : "";
    if (keyspace.isBackfilling() || keyspace.state() == State.RECLAIMING) {
      Event event = keyspace.isBackfilling() ? Event.INDEX_READY : Event.RECLAIM;
      ports.events().report(event, index + "table " + table);
    }
  }
}
