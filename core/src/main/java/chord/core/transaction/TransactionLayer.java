package chord.core.transaction;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.clock.RingClock;
import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.replication.Allowance;
import chord.core.replication.Claim;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Recipient;
import chord.core.replication.leader.LeaderApi;
import chord.core.table.coordinator.TableLayer;
import chord.core.table.leader.CommandSender;
import chord.core.table.leader.TableCommand;
import chord.core.transaction.TransactionCommand.Execute;
import chord.core.transaction.TransactionCommand.LookUp;
import chord.core.transaction.TransactionCommand.Prepare;
import chord.core.transaction.TransactionCommand.Resolve;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One node's part in transactions: it takes clients' requests, coordinates those whose decisions it
 * leads, and prepares and resolves the keys that it leads.
 *
 * <p>Each of these waits for the next, so each has an allowance of its own.
 */
public final class TransactionLayer {
  private static final int RANDOM_NAME_BYTES = 16;

  private final Ports ports;
  private final Settings settings;
  private final LeaderApi leaderApi;
  private final TableLayer tables;
  private final CommandSender.Router router;
  private final Planner planner;
  private final Decisions decisions;
  private final Finisher finisher;
  private final LongPauses pauses;
  private final Allowance coordinated;
  private final Allowance prepares;
  private final Allowance cleanUp;

  /** A decision is here while a request for it runs. The queue holds the repeats that wait. */
  private final Map<Key, Deque<Runnable>> repeats = new HashMap<>();

  public TransactionLayer(
      Ports ports,
      Settings settings,
      LeaderApi leaderApi,
      RingClock clock,
      TableLayer tables,
      CommandSender.Router router) {
    this.ports = ports;
    this.settings = settings;
    this.leaderApi = leaderApi;
    this.tables = tables;
    this.router = router;
    this.planner = new Planner(tables.definitions(), clock);

    this.finisher = new Finisher(ports, settings, leaderApi, clock, router);
    this.pauses = new LongPauses(ports.scheduler(), settings);
    RecentTokens recent = new RecentTokens(pauses::awakeNanos, settings);
    this.decisions = new Decisions(ports, settings, leaderApi, clock, finisher, recent);

    this.coordinated = new Allowance(settings);
    this.prepares = new Allowance(settings);
    this.cleanUp = new Allowance(settings);
    leaderApi.serve(TransactionCommand.class, this::serve);
    leaderApi.decideBy(
        (attempt, done) ->
            router.send(new LookUp(attempt), settings.roundTimeout(), Recipient.ANY, done),
        decisions::onDecision);
  }

  /** Why this node will not take the transaction, as far as that shows without its tables. */
  public @Nullable CommandOutcome refusal(Transaction transaction) {
    return pauses.mayBeStale(transaction)
        ? LongPauses.REFUSAL
        : TransactionChecks.fault(transaction);
  }

  /**
   * The command that carries out a transaction with no {@link #refusal}. The coordinator gets less
   * than the whole timeout, so that its answer arrives in time.
   */
  public Command commandFor(Transaction transaction, Duration timeout) {
    return new Execute(
        decisionKey(transaction), transaction, Duration.ofNanos(timeout.toNanos() / 4 * 3));
  }

  /** The outcome, unless it is a verdict that names operations which the transaction lacks. */
  public static CommandOutcome checked(Transaction transaction, CommandOutcome outcome) {
    return outcome instanceof TransactionOutcome verdict
            && !verdict.fits(transaction.operations().size())
        ? new CommandOutcome.Unknown("the coordinator's answer does not fit the transaction")
        : outcome;
  }

  /** How many commands have been let in and not yet ended. */
  public int inFlight() {
    return coordinated.requests() + prepares.requests() + cleanUp.requests();
  }

  /**
   * A decision lies just beside the first plain key. That saves hops, and no other range need be
   * up. But a token that a user chose has one place, whatever the operations, so that its misuse
   * shows.
   */
  private Key decisionKey(Transaction transaction) {
    Transaction.Token token = transaction.token();
    Bytes name = token == null ? randomName() : token.name();
    Point point = Point.hash(name.unwrap());
    if (token == null || token.isRandom()) {
      for (Operation operation : transaction.operations()) {
        if (operation instanceof Operation.OnKey first) {
          point = new Point(first.key().point().high(), first.key().point().middle(), point.low());
          break;
        }
      }
    }
    return new Key(point, Key.DECISIONS, name, token == null ? Bytes.EMPTY : Decision.OF_TOKEN);
  }

  private Bytes randomName() {
    byte[] name = new byte[RANDOM_NAME_BYTES];
    ports.random().nextBytes(name);
    return Bytes.wrap(name);
  }

  private void serve(TransactionCommand command, int limit, Consumer<Message> reply) {
    if (command instanceof Execute execute) {
      coordinate(execute, limit, reply);
      return;
    }
    if (command instanceof Prepare prepare) {
      prepare(prepare, limit, reply);
      return;
    }
    Consumer<Message> admitted = admit(cleanUp, KeyRecord.weight(command.key(), null), reply);
    if (admitted != null && command instanceof Resolve resolve) {
      leaderApi.resolve(resolve.key(), resolve.attempt(), resolve.committed(), admitted);
    } else if (admitted != null) {
      decisions.lookUp(((LookUp) command).attempt(), admitted);
    }
  }

  private void prepare(Prepare prepare, int limit, Consumer<Message> reply) {
    Command command = prepare.command();
    Claim claim = prepare.claim();
    if (command instanceof TableCommand ofItem) {
      tables.prepare(ofItem, claim, limit, reply);
      return;
    }
    Consumer<Message> admitted = admit(prepares, command.weight(settings.smallRead()), reply);
    if (admitted != null) {
      leaderApi.noteRequest();
      leaderApi.withKey(
          command.key(),
          claim,
          admitted,
          locked -> leaderApi.prepare(locked, command, claim.attempt(), limit));
    }
  }

  private static @Nullable Consumer<Message> admit(
      Allowance allowance, int weight, Consumer<Message> reply) {
    Consumer<Message> admitted = allowance.admit(weight, reply);
    if (admitted == null) {
      reply.accept(new CommandOutcome.Overloaded());
    }
    return admitted;
  }

  /** A transaction keeps its room until its intents are resolved, so that these cannot pile up. */
  private void coordinate(Execute request, int limit, Consumer<Message> reply) {
    CommandOutcome refusal = refusal(request.transaction());
    if (refusal != null) {
      reply.accept(refusal);
      return;
    }
    int results =
        request.fetches() == Command.Fetches.NOTHING ? 0 : Math.min(limit, Transaction.MOST_BYTES);
    int weight = request.weight(settings.smallRead()) + results;
    if (!coordinated.take(weight)) {
      reply.accept(new CommandOutcome.Overloaded());
      return;
    }
    Key key = request.key();
    TwoPhaseCommit commit =
        new TwoPhaseCommit(
            settings,
            ports.events(),
            leaderApi,
            planner,
            decisions,
            finisher,
            new Deadline(ports.scheduler(), router, request.timeout()),
            request,
            limit,
            reply.andThen(answer -> startNext(key)),
            () -> coordinated.giveBack(weight));
    Deque<Runnable> waiting = repeats.putIfAbsent(key, new ArrayDeque<>(0));
    if (waiting == null) {
      commit.start();
    } else {
      waiting.add(commit::start);
    }
  }

  private void startNext(Key key) {
    Runnable next = requireNonNull(repeats.get(key)).poll();
    if (next == null) {
      repeats.remove(key);
    } else {
      ports.scheduler().execute(next);
    }
  }
}
