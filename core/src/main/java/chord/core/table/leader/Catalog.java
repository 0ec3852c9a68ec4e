package chord.core.table.leader;

import static chord.core.table.format.MalformedRecordException.guard;
import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.Range;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CurrentValue;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReadBudget;
import chord.core.replication.Span;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.replication.leader.LeaderApi;
import chord.core.replication.leader.register.LockedKey;
import chord.core.table.format.Definition;
import chord.core.table.format.DefinitionFormat;
import chord.core.table.format.TableKeys;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Serves the commands about definitions, at the leader of the one point that holds them all.
 *
 * <p>It tells {@link SchemaChanges} of every definition that it writes, and also that it reads. A
 * write whose outcome was unknown may first surface in a read, and its schema change must still
 * run.
 */
final class Catalog {
  private final Scheduler scheduler;
  private final Settings settings;
  private final LeaderApi leaderApi;
  private final Definitions definitions;
  private final SchemaChanges schemaChanges;

  Catalog(
      Scheduler scheduler,
      Settings settings,
      LeaderApi leaderApi,
      Definitions definitions,
      SchemaChanges schemaChanges) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.leaderApi = leaderApi;
    this.definitions = definitions;
    this.schemaChanges = schemaChanges;
  }

  /** Resumes unfinished schema changes, if the catalog is in the range and led from here. */
  void resume(Range range) {
    if (range.contains(TableKeys.CATALOG.point())) {
      scheduler.execute(() -> resumeFrom("", 0));
    }
  }

  void get(TableCommand.GetDefinition get, Consumer<Message> reply) {
    leaderApi.get(get.key(), ReadBudget.NO_LIMIT, noticing(get.table(), reply));
  }

  void list(TableCommand.ListDefinitions list, Consumer<Message> reply) {
    Key from = list.key();
    int records = settings.pageRecords();
    Span span = Span.onwards(from, from.space(), from.name(), records, settings.pageBytes());
    leaderApi.list(span.upTo(from.point()), ReadBudget.NO_LIMIT, noticing(list.from(), reply));
  }

  void put(TableCommand.PutDefinition put, Consumer<Message> reply) {
    leaderApi.withKey(
        put.key(),
        reply,
        locked -> locked.settle(guard(old -> put(put, locked, old), locked::end)));
  }

  private void put(TableCommand.PutDefinition put, LockedKey locked, @Nullable KeyRecord record) {
    Stamp present = record == null || record.isTombstone() ? null : record.version();
    if (!Objects.equals(present, put.version())) {
      locked.end(new CommandOutcome.Mismatch(CurrentValue.of(record, 0)));
      return;
    }
    Definition next = put.definition();
    Definition old = requireNonNull(definitions.decode(next.name(), CommandOutcome.of(record)));
    Value value = next.keyspaces().isEmpty() ? null : Value.of(DefinitionFormat.encode(next));
    Consumer<Stamp> written =
        version -> {
          locked.end(new CommandOutcome.Written(version));
          schemaChanges.notice(next);
        };
    // Only a new table, index or label needs room. A drop is the way out of a full store.
    if (next.keyspaces().size() > old.keyspaces().size()
        || (next.keyspaces().equals(old.keyspaces()) && next.weight() > old.weight())) {
      locked.write(value, written);
    } else {
      locked.writeEvenIfFull(value, written);
    }
  }

  private Consumer<Message> noticing(String table, Consumer<Message> reply) {
    Consumer<Message> notice =
        answer -> {
          if (answer instanceof CommandOutcome.Listing listing) {
            definitions.decodeSound(listing).forEach(schemaChanges::notice);
          } else if (answer instanceof CommandOutcome.Found) {
            schemaChanges.notice(requireNonNull(definitions.decode(table, answer)));
          }
        };
    return guard(notice.andThen(reply), reply);
  }

  private void resumeFrom(String table, int failures) {
    if (!leaderApi.leads(TableKeys.CATALOG.point())) {
      return;
    }
    list(
        new TableCommand.ListDefinitions(table),
        answer -> {
          if (!(answer instanceof CommandOutcome.Listing listing)) {
            scheduler.after(
                Pacing.backoff(settings, failures), () -> resumeFrom(table, failures + 1));
          } else if (listing.next() != null) {
            resumeFrom(TableKeys.tableOf(listing.next()), 0);
          }
        });
  }
}
