package chord.core.table.coordinator;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.Stamp;
import chord.core.table.KeySchema;
import chord.core.table.TableDefinition;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Described;
import chord.core.table.TableOutcome.Dropped;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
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
import chord.core.table.leader.Pacing;
import chord.core.table.leader.TableCommand;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** A client's request about definitions. A change is a read and a compare-and-set, retried. */
final class CatalogCall {
  /** Bounds a definition, however fast indexes are added and dropped. */
  private static final int MOST_KEYSPACES = 200;

  private static final Unavailable STILL_DROPPING =
      new Unavailable("an earlier drop under this name has not finished");

  private final Settings settings;
  private final RandomGenerator random;
  private final Definitions definitions;
  private final TableLayer.Call call;

  CatalogCall(
      Settings settings, RandomGenerator random, Definitions definitions, TableLayer.Call call) {
    this.settings = settings;
    this.random = random;
    this.definitions = definitions;
    this.call = call;
  }

  void start(TableRequest request) {
    if (request instanceof TableRequest.ListTables list) {
      list(list.from());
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
                definitions.decode(listing).stream()
                    .map(Definition::describe)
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

  private void attempt(OfTable request) {
    call.send(
        new TableCommand.GetDefinition(request.table()),
        outcome -> {
          Definition definition = definitions.decode(request.table(), outcome);
          Stamp version = outcome instanceof CommandOutcome.Found found ? found.version() : null;
          if (definition == null) {
            call.fail(outcome);
          } else {
            decide(request, definition, version);
          }
        });
  }

  private void decide(OfTable request, Definition definition, @Nullable Stamp version) {
    Keyspace items = definition.items();
    Consumer<Keyspace> store = keyspace -> store(request, definition, version, keyspace);
    if (request instanceof TableRequest.CreateTable create) {
      add(definition, Keyspace.items(newId(), create.key(), create.ttlAttribute()), store);
    } else if (items == null) {
      call.end(Refusals.unknownTable(request.table()));
    } else if (request instanceof TableRequest.DescribeTable) {
      call.end(new Described(requireNonNull(definition.describe())));
    } else if (request instanceof TableRequest.DropTable) {
      drop(definition, items, store);
    } else if (!definition.isOpen()) {
      call.end(Refusals.unknownTable(request.table()));
    } else if (request instanceof TableRequest.AddIndex add) {
      add(definition, Keyspace.index(newId(), add.index(), add.key()), store);
    } else if (!(request instanceof TableRequest.DropIndex)) {
      call.end(new Refused(Reason.INVALID, "this change to a table is not supported"));
    } else {
      String name = ((TableRequest.DropIndex) request).index();
      Keyspace index = definition.named(name);
      if (index == null) {
        call.end(Refusals.unknownIndex(request.table(), name));
      } else {
        drop(definition, index, store);
      }
    }
  }

  private void add(Definition definition, Keyspace keyspace, Consumer<Keyspace> store) {
    Keyspace namesake = definition.named(keyspace.index());
    String table = "table " + Refusals.quote(definition.name());
    KeySchema.Part clash = clash(definition, keyspace.key());
    String ttl = definition.ttlAttribute();
    if (namesake != null && namesake.state() == State.CLOSING) {
      call.end(STILL_DROPPING);
    } else if (namesake != null && keyspace.isIndex()) {
      String index = Refusals.quote(keyspace.index());
      call.end(new Refused(Reason.INDEX_EXISTS, table + " already has an index " + index));
    } else if (namesake != null) {
      call.end(new Refused(Reason.TABLE_EXISTS, table + " already exists"));
    } else if (clash != null) {
      String type = clash.type().name().toLowerCase(Locale.ROOT);
      String message =
          "%s has the type %s in another key of %s; give it that type here too"
              .formatted(Refusals.quote(clash.attribute()), type, table);
      call.end(new Refused(Reason.WRONG_KEY_TYPE, message));
    } else if (keyspace.isIndex() && ttl != null && !keyspace.key().admitsNumberIn(ttl)) {
      String message =
          "%s is the ttl attribute of %s, so as a key it must have the type number"
              .formatted(Refusals.quote(ttl), table);
      call.end(new Refused(Reason.WRONG_KEY_TYPE, message));
    } else if (definition.indexes().size() >= TableLimits.INDEXES) {
      call.end(
          new Refused(Reason.TOO_LARGE, "a table has at most " + TableLimits.INDEXES + " indexes"));
    } else if (definition.keyspaces().size() >= MOST_KEYSPACES) {
      call.end(STILL_DROPPING);
    } else {
      store.accept(keyspace);
    }
  }

  /** A part of a live key that gives one of the new key's attributes another type. */
  private static KeySchema.@Nullable Part clash(Definition definition, KeySchema key) {
    return definition.keyspaces().stream()
        .filter(other -> other.state() == State.READY || other.isBackfilling())
        .flatMap(other -> other.key().parts().stream())
        .filter(old -> !key.parts().contains(old))
        .filter(old -> key.parts().stream().anyMatch(p -> p.attribute().equals(old.attribute())))
        .findFirst()
        .orElse(null);
  }

  private void drop(Definition definition, Keyspace keyspace, Consumer<Keyspace> store) {
    if (keyspace.state() == State.CLOSING) {
      awaitClosed(definition.name(), keyspace.id(), 0);
    } else {
      store.accept(keyspace.in(State.CLOSING));
    }
  }

  private void store(OfTable request, Definition old, @Nullable Stamp version, Keyspace keyspace) {
    Definition changed = old.with(keyspace);
    call.send(
        new TableCommand.PutDefinition(changed, version),
        outcome -> {
          if (outcome instanceof CommandOutcome.Mismatch) {
            attempt(request);
          } else if (!(outcome instanceof CommandOutcome.Written)) {
            call.fail(outcome);
          } else if (keyspace.state() == State.CLOSING) {
            awaitClosed(changed.name(), keyspace.id(), 0);
          } else {
            call.end(new Described(requireNonNull(changed.describe())));
          }
        });
  }

  /** Polls until every leader has heard of the drop. */
  private void awaitClosed(String table, long id, int polls) {
    call.send(
        new TableCommand.GetDefinition(table),
        outcome -> {
          Definition definition = definitions.decode(table, outcome);
          Duration pause = Pacing.backoff(settings, Math.min(polls, 3));
          if (definition != null && definition.stateOf(id) != State.CLOSING) {
            call.end(new Dropped());
          } else if (call.timeLeft().compareTo(pause) <= 0) {
            call.end(new Unknown("the drop has begun, and ends once every range has heard of it"));
          } else {
            call.after(pause, () -> awaitClosed(table, id, polls + 1));
          }
        });
  }

  /** Never zero, which {@link TableKeys#keyspaceOf} gives for a key in no keyspace. */
  private long newId() {
    return random.nextLong() | 1;
  }
}
