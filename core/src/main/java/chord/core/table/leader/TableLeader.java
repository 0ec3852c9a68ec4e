package chord.core.table.leader;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.port.Scheduler;
import chord.core.replication.Allowance;
import chord.core.replication.Claim;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.OwnerMessage.NotLeader;
import chord.core.replication.leader.LeaderApi;
import chord.core.replication.leader.register.LockedKey;
import chord.core.table.format.Definition;
import chord.core.table.format.Keyspace;
import chord.core.table.format.TableKeys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;

/**
 * What a node does for tables as a leader: it admits each command and hands it to its handler, and
 * starts the background work of the ranges that it wins.
 *
 * <p>Clients' commands, background work, and the short commands that both of those wait for each
 * have an allowance of their own, so that none can crowd another out.
 */
public final class TableLeader {
  /** The allowance that a kind of command draws on, and its handler. */
  private record Route(Allowance allowance, LeaderApi.Layer<TableCommand> handler) {}

  private final Scheduler scheduler;
  private final Settings settings;
  private final LeaderApi leaderApi;
  private final CommandSender sender;
  private final Definitions definitions;
  private final Weights weights;
  private final Allowance clients;
  private final Allowance background;
  private final Allowance shared;
  private final Map<Class<?>, Route> routes = new HashMap<>();
  private LongConsumer onClosing = keyspace -> {};

  public TableLeader(
      Ports ports,
      Settings settings,
      LeaderApi leaderApi,
      CommandSender sender,
      Definitions definitions) {
    this.scheduler = ports.scheduler();
    this.settings = settings;
    this.leaderApi = leaderApi;
    this.sender = sender;
    this.definitions = definitions;
    this.weights = new Weights(settings);
    this.clients = new Allowance(settings);
    this.background = new Allowance(settings);
    this.shared = new Allowance(settings);
    SchemaChanges changes = new SchemaChanges(ports, settings, leaderApi, sender, definitions);
    Catalog catalog = new Catalog(scheduler, settings, leaderApi, definitions, changes);
    IndexCleaner cleaner = new IndexCleaner(ports, settings, leaderApi, sender, definitions);
    OrphanCleaner orphans = new OrphanCleaner(scheduler, settings, leaderApi, definitions);
    // The last leader had its running schema changes and its unverified entries only in memory. A
    // recovery may have lost records of any kind.
    Consumer<Range> review =
        range -> {
          catalog.resume(range);
          cleaner.checkRange(range);
          orphans.checkRange(range);
        };
    leaderApi.onTakeover(definitions::onTakeover);
    leaderApi.onTakeover(review);
    leaderApi.onRescue(definitions::onRescue);
    leaderApi.onRescue(() -> review.accept(Range.ALL));
    leaderApi.serve(TableCommand.class, this::serve);
    routeAll(catalog, cleaner.entries());
  }

  /** Tells one listener of each keyspace that this leader refuses from now on. */
  public void onClosing(LongConsumer listener) {
    onClosing = listener;
  }

  public int inFlight() {
    return clients.requests() + background.requests() + shared.requests();
  }

  private void routeAll(Catalog catalog, IndexEntries entries) {
    route(TableCommand.ReadItem.class, clients, this::readItem);
    route(TableCommand.ReadPage.class, clients, this::readPage);
    route(TableCommand.WriteItem.class, clients, this::writeItem);
    route(TableCommand.ApplySchemaChange.class, background, this::applySchemaChange);
    route(TableCommand.CheckEntry.class, background, entries::check);
    route(TableCommand.PutEntry.class, shared, entries::put);
    route(TableCommand.MarkVerified.class, shared, entries::markVerified);
    route(TableCommand.MarkUnverified.class, shared, entries::markUnverified);
    route(TableCommand.DeleteEntry.class, shared, entries::delete);
    route(TableCommand.GetDefinition.class, shared, catalog::get);
    route(TableCommand.ListDefinitions.class, shared, catalog::list);
    route(TableCommand.PutDefinition.class, shared, catalog::put);
    if (!routes.keySet().containsAll(Message.kindsOf(TableCommand.class))) {
      throw new IllegalStateException("a table command has no handler");
    }
  }

  /** Puts on an item an intent to do a read or a write of it, and answers as that would. */
  public void prepare(TableCommand command, Claim claim, int limit, Consumer<Message> reply) {
    LeaderApi.Layer<TableCommand> handler =
        (same, bytes, end) -> {
          if (command instanceof TableCommand.WriteItem write) {
            newWrite(write).prepare(claim, limit, end);
          } else {
            prepareRead((TableCommand.ReadItem) command, claim, limit, end);
          }
        };
    serve(new Route(clients, handler), command, limit, reply);
  }

  private void serve(TableCommand command, int limit, Consumer<Message> reply) {
    serve(requireNonNull(routes.get(command.getClass())), command, limit, reply);
  }

  private void serve(Route route, TableCommand command, int limit, Consumer<Message> reply) {
    Consumer<Message> admitted = route.allowance().admit(weights.of(command), reply);
    if (admitted == null) {
      reply.accept(new CommandOutcome.Overloaded());
      return;
    }
    boolean ofClient = route.allowance().equals(clients);
    if (ofClient) {
      leaderApi.noteRequest();
    }
    Point point = command.key().point();
    Consumer<Message> end =
        answer -> {
          if (ofClient) {
            weights.note(answer);
          }
          // A stopping node fails the commands that it sends, so have the next leader tried.
          boolean resigned =
              answer instanceof CommandOutcome.Unavailable && !leaderApi.leads(point);
          admitted.accept(resigned ? leaderApi.notLeader(point) : answer);
        };
    route.handler().serve(command, limit, end);
  }

  private <C> void route(Class<C> kind, Allowance allowance, LeaderApi.Layer<C> handler) {
    routes.put(
        kind, new Route(allowance, (c, limit, reply) -> handler.serve(kind.cast(c), limit, reply)));
  }

  private <C> void route(
      Class<C> kind, Allowance allowance, BiConsumer<C, Consumer<Message>> handler) {
    route(kind, allowance, (command, limit, reply) -> handler.accept(command, reply));
  }

  private void readItem(TableCommand.ReadItem read, int limit, Consumer<Message> reply) {
    Key key = read.key();
    leaderApi.get(key, limit, ifStillServed(read.table(), TableKeys.keyspaceOf(key), key, reply));
  }

  private void readPage(TableCommand.ReadPage read, int limit, Consumer<Message> reply) {
    leaderApi.list(
        read.span(), limit, ifStillServed(read.table(), read.keyspace(), read.key(), reply));
  }

  private void writeItem(TableCommand.WriteItem write, Consumer<Message> reply) {
    newWrite(write).start(reply);
  }

  private ItemWrite newWrite(TableCommand.WriteItem write) {
    return new ItemWrite(scheduler, settings, leaderApi, sender, definitions, write);
  }

  /** Tests the definition again under the lock, since a reclaimed keyspace must get no record. */
  private void prepareRead(
      TableCommand.ReadItem read, Claim claim, int limit, Consumer<Message> reply) {
    Key key = read.key();
    Predicate<Definition> serves = known -> known.serves(TableKeys.keyspaceOf(key));
    Consumer<LockedKey> work =
        locked -> {
          Definition present = definitions.forLeader(read.table(), key.point());
          if (present != null && serves.test(present)) {
            leaderApi.prepare(locked, new Command.Get(key), claim.attempt(), limit);
          } else {
            locked.refuse();
          }
        };
    definitions.require(
        read.table(),
        key.point(),
        serves,
        reply,
        known -> leaderApi.withKey(key, claim, reply, work));
  }

  /** Tests the definition after the read, so that no half-reclaimed keyspace is ever shown. */
  public Consumer<Message> ifStillServed(
      String table, long keyspace, Key key, Consumer<Message> reply) {
    return answer -> {
      if (answer instanceof NotLeader) {
        reply.accept(answer);
      } else {
        Predicate<Definition> serves = known -> known.serves(keyspace);
        definitions.require(table, key.point(), serves, reply, known -> reply.accept(answer));
      }
    };
  }

  private void applySchemaChange(TableCommand.ApplySchemaChange change, Consumer<Message> reply) {
    definitions.require(
        change.table(),
        change.key().point(),
        change::isDueBy,
        reply,
        known -> startStep(change, known, reply));
  }

  private void startStep(
      TableCommand.ApplySchemaChange change, Definition known, Consumer<Message> reply) {
    SchemaChangeStep step = new SchemaChangeStep(scheduler, settings, leaderApi, reply);
    List<Keyspace> keyspaces =
        change.keyspaces().stream().map(id -> requireNonNull(known.withId(id))).toList();
    Keyspace first = keyspaces.get(0);
    if (first.state() == Keyspace.State.RECLAIMING) {
      step.visit(change.key(), keyspaces, LeaderApi.RangeReservation::erase);
    } else if (first.state() == Keyspace.State.CLOSING) {
      onClosing.accept(first.id());
      step.confirm(change.key());
    } else {
      step.visit(
          change.key(),
          List.of(requireNonNull(known.items())),
          first.isBackfilling()
              ? new Backfill(settings, leaderApi, sender, known.name(), first)
              : new TtlUpdate(settings, leaderApi, sender, definitions, known.name(), first));
    }
  }
}
