package chord.core.table.coordinator;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.Stamp;
import chord.core.table.TableDefinition;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Described;
import chord.core.table.TableOutcome.Dropped;
import chord.core.table.TableOutcome.Unavailable;
import chord.core.table.TableOutcome.Unknown;
import chord.core.table.TableRequest;
import chord.core.table.TableRequest.OfTable;
import chord.core.table.eval.Refusals;
import chord.core.table.format.Definition;
import chord.core.table.format.Keyspace;
import chord.core.table.format.Keyspace.State;
import chord.core.table.format.TableKeys;
import chord.core.table.leader.Definitions;
import chord.core.table.leader.TableCommand;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A client's request about definitions. A change is a read and a compare-and-set, retried. */
final class CatalogCall {
  /** The longest pause between two polls, in {@link Settings#moment}s. */
  private static final int LONGEST_PAUSE = 32;

  private final Settings settings;
  private final Definitions definitions;
  private final DefinitionEdits edits;
  private final TableLayer.Call call;
  private int polls;

  CatalogCall(
      Settings settings, Definitions definitions, DefinitionEdits edits, TableLayer.Call call) {
    this.settings = settings;
    this.definitions = definitions;
    this.edits = edits;
    this.call = call;
  }

  void start(TableRequest request) {
    if (request instanceof TableRequest.ListTables list) {
      list(list.from());
    } else if (request instanceof TableRequest.DescribeTable describe) {
      describe(describe);
    } else {
      attempt((OfTable) request);
    }
  }

  private void list(String from) {
    call.send(
        new TableCommand.ListDefinitions(from),
        outcome -> {
          if (outcome instanceof CommandOutcome.Listing listing) {
            List<TableDefinition> tables =
                listing.records().stream()
                    .map(record -> definitions.decode(record).describe())
                    .filter(Objects::nonNull)
                    .toList();
            Key next = listing.next();
            call.end(
                new TableOutcome.Tables(tables, next == null ? null : TableKeys.tableOf(next)));
          } else {
            call.fail(outcome);
          }
        });
  }

  private void describe(TableRequest.DescribeTable request) {
    Definition cached = request.cached() ? definitions.cached(request.table()) : null;
    if (cached != null && cached.isOpen()) {
      call.endSoon(described(cached));
    } else {
      call.load(request.table(), fresh -> call.end(described(fresh)));
    }
  }

  private void attempt(OfTable request) {
    call.send(
        new TableCommand.GetDefinition(request.table()),
        outcome -> {
          Definition old = definitions.decode(request.table(), outcome);
          if (old == null) {
            call.fail(outcome);
            return;
          }
          DefinitionEdits.Result result = edits.apply(request, old);
          if (result instanceof DefinitionEdits.Rejected rejected) {
            call.end(rejected.refusal());
          } else if (result instanceof DefinitionEdits.NotYet notYet) {
            again(() -> attempt(request), new Unavailable(notYet.reason()));
          } else if (result.equals(new DefinitionEdits.Edited(old))) {
            onStored(request, old);
          } else {
            Stamp version = outcome instanceof CommandOutcome.Found found ? found.version() : null;
            store(request, ((DefinitionEdits.Edited) result).definition(), version);
          }
        });
  }

  private void store(OfTable request, Definition changed, @Nullable Stamp version) {
    call.send(
        new TableCommand.PutDefinition(changed, version),
        outcome -> {
          if (outcome instanceof CommandOutcome.Mismatch) {
            attempt(request);
          } else if (outcome instanceof CommandOutcome.Written) {
            onStored(request, changed);
          } else {
            call.fail(outcome);
          }
        });
  }

  private void onStored(OfTable request, Definition stored) {
    if (request instanceof TableRequest.DropTable) {
      awaitClosed(stored, "");
    } else if (request instanceof TableRequest.DropIndex drop) {
      awaitClosed(stored, drop.index());
    } else if (request instanceof TableRequest.SetTtlAttribute) {
      awaitTtl(stored);
    } else {
      call.end(described(stored));
    }
  }

  /** Waits until every leader has heard of the drop. */
  private void awaitClosed(Definition stored, String index) {
    long id = requireNonNull(stored.named(index)).id();
    await(
        stored.name(),
        present -> present.stateOf(id) == State.CLOSING ? null : new Dropped(),
        new Unknown("the drop has begun, and ends once every range has heard of it"));
  }

  /**
   * Only "off" promises anything of the items, so "on" waits no longer than a small table needs.
   */
  private void awaitTtl(Definition stored) {
    Keyspace items = requireNonNull(stored.items());
    boolean on = items.ttl().attribute() != null;
    Function<Definition, @Nullable TableOutcome> outcomeOf =
        present -> {
          Keyspace now = present.withId(items.id());
          if (now == null || !now.isServed()) {
            return Refusals.unknownTable(stored.name());
          } else if (now.state() == State.READY || now.ttl().changes() > items.ttl().changes()) {
            return described(present);
          }
          return on && call.isLate(settings.probeTimeout()) ? described(present) : null;
        };
    await(
        stored.name(),
        outcomeOf,
        on
            ? described(stored)
            : new Unknown("expiry is being turned off, and items may expire until that has ended"));
  }

  /** Polls the definition until it yields an outcome. */
  private void await(
      String table, Function<Definition, @Nullable TableOutcome> outcomeOf, TableOutcome late) {
    call.send(
        new TableCommand.GetDefinition(table),
        answer -> {
          Definition present = definitions.decode(table, answer);
          TableOutcome outcome = present == null ? null : outcomeOf.apply(present);
          if (outcome == null) {
            again(() -> await(table, outcomeOf, late), late);
          } else {
            call.end(outcome);
          }
        });
  }

  /** The pauses grow slowly, so that the answer comes soon after a short wait ends. */
  private void again(Runnable poll, TableOutcome late) {
    Duration pause = settings.moment().multipliedBy(Math.min(1 + polls++ / 2, LONGEST_PAUSE));
    if (call.timeLeft().compareTo(pause) <= 0) {
      call.end(late);
    } else {
      call.after(pause, poll);
    }
  }

  private static TableOutcome described(Definition definition) {
    TableDefinition table = definition.describe();
    return table == null ? Refusals.unknownTable(definition.name()) : new Described(table);
  }
}
