package chord.core.table.coordinator;

import static chord.core.table.format.MalformedRecordException.guard;

import chord.core.Settings;
import chord.core.clock.RingClock;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.port.Scheduler;
import chord.core.replication.Allowance;
import chord.core.replication.Claim;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Recipient;
import chord.core.replication.leader.LeaderApi;
import chord.core.table.ItemPlace;
import chord.core.table.TableOutcome;
import chord.core.table.TableRequest;
import chord.core.table.eval.Checks;
import chord.core.table.format.Definition;
import chord.core.table.format.Keyspace;
import chord.core.table.leader.CommandSender;
import chord.core.table.leader.Definitions;
import chord.core.table.leader.TableCommand;
import chord.core.table.leader.TableLeader;
import chord.core.table.leader.Weights;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One node's part in tables: it takes clients' requests, and serves commands as a leader. */
public final class TableLayer {
  private final Scheduler scheduler;
  private final Settings settings;
  private final CommandSender.Router router;
  private final Allowance allowance;
  private final Weights weights;
  private final Definitions definitions;
  private final DefinitionEdits edits;
  private final TableLeader leader;

  public TableLayer(
      Ports ports,
      Settings settings,
      LeaderApi leaderApi,
      RingClock clock,
      CommandSender.Router router,
      Function<Point, @Nullable Peer> knownOwner) {
    this.scheduler = ports.scheduler();
    this.settings = settings;
    this.router = router;
    this.allowance = new Allowance(settings);
    this.weights = new Weights(settings);
    CommandSender sender = new CommandSender(router, knownOwner, scheduler, settings);
    this.definitions = new Definitions(leaderApi, sender);
    this.edits =
        new DefinitionEdits(ports.random(), () -> clock.now().orElseGet(scheduler::wallMillis));
    this.leader = new TableLeader(ports, settings, leaderApi, sender, definitions);
  }

  /** Carries out a request. Never answers inline. */
  public void execute(TableRequest request, Duration timeout, Consumer<TableOutcome> done) {
    Checks checks = Checks.of(request);
    TableOutcome.Refused fault = checks.refusal();
    Consumer<TableOutcome> admitted =
        fault == null ? allowance.admit(checks.bytes() + weights.ofAnswerTo(request), done) : null;
    if (admitted == null) {
      TableOutcome refusal = fault != null ? fault : new TableOutcome.Overloaded();
      scheduler.execute(() -> done.accept(refusal));
      return;
    }
    Call call = new Call(timeout, admitted);
    if (request instanceof TableRequest.OfItems ofItems) {
      new ItemCall(settings, definitions, call, ofItems).start();
    } else {
      new CatalogCall(settings, definitions, edits, call).start(request);
    }
  }

  /**
   * Where the request's item lies by the cached definition; null if none is, or it does not fit.
   */
  public @Nullable ItemPlace placeOf(TableRequest.OfItem request) {
    Definition cached = definitions.cached(request.table());
    Keyspace items = cached == null ? null : cached.items();
    return items == null ? null : ItemCommands.place(items, request);
  }

  /** Puts on an item that this node leads an intent to do a read or a write of it. */
  public void prepare(TableCommand command, Claim claim, int limit, Consumer<Message> reply) {
    leader.prepare(command, claim, limit, reply);
  }

  public Definitions definitions() {
    return definitions;
  }

  /** What this node does for tables as a leader. */
  public TableLeader leader() {
    return leader;
  }

  /** How many requests and commands have been let in and not yet answered. */
  public int inFlight() {
    return allowance.requests() + leader.inFlight();
  }

  /** One client's request: its deadline, the memory that it holds, and the way to answer it. */
  final class Call {
    private final long began = scheduler.nanoTime();
    private final Duration timeout;
    private final Consumer<TableOutcome> done;
    private boolean ended;
    private int charged;

    private Call(Duration timeout, Consumer<TableOutcome> done) {
      this.timeout = timeout;
      this.done = done;
    }

    Duration timeLeft() {
      return timeout.minusNanos(Math.min(scheduler.nanoTime() - began, timeout.toNanos()));
    }

    /** Whether it has run for this long, or for half of its timeout. */
    boolean isLate(Duration most) {
      return scheduler.nanoTime() - began >= Math.min(timeout.toNanos() / 2, most.toNanos());
    }

    Scheduler.Timer after(Duration delay, Runnable task) {
      return scheduler.after(delay, task);
    }

    void send(TableCommand command, Consumer<CommandOutcome> then) {
      send(command, Recipient.ANY, then);
    }

    /** The request fails if {@code then} finds the answer malformed. */
    void send(TableCommand command, Recipient recipient, Consumer<CommandOutcome> then) {
      Duration left = timeLeft();
      if (left.isZero()) {
        // A write sent now would be cut off at once, and end as unknown.
        scheduler.execute(() -> then.accept(new CommandOutcome.Unavailable("time ran out")));
        return;
      }
      Consumer<CommandOutcome> onOutcome =
          outcome -> {
            weights.note(outcome);
            then.accept(outcome);
          };
      Consumer<CommandOutcome.Unavailable> onMalformed =
          why -> fail(command.isWrite() ? new CommandOutcome.Unknown(why.reason()) : why);
      router.send(command, left, recipient, guard(onOutcome, onMalformed));
    }

    /**
     * Hands over a fresh definition, or else ends the request. Requests share one read of it, so
     * each needs a timer for its own deadline.
     */
    void load(String table, Consumer<Definition> then) {
      TableOutcome late =
          new TableOutcome.Unavailable("the table's definition could not be read in time");
      Scheduler.Timer timer = after(timeLeft(), () -> end(late));
      definitions.load(
          table,
          fresh -> {
            timer.cancel();
            if (!ended) {
              then.accept(fresh);
            }
          },
          failure -> {
            timer.cancel();
            fail(failure);
          });
    }

    /**
     * Charges the request for bytes that it keeps while it waits for more. False if the node has no
     * room, and then it must answer with what it has.
     */
    boolean hold(long bytes) {
      int more = (int) (bytes - charged);
      if (ended || (more > 0 && !allowance.takeMore(more))) {
        return false;
      }
      charged += Math.max(0, more);
      return true;
    }

    /** Ends the request, but not inline. */
    void endSoon(TableOutcome outcome) {
      scheduler.execute(() -> end(outcome));
    }

    void end(TableOutcome outcome) {
      if (!ended) {
        ended = true;
        allowance.giveBackMore(charged);
        done.accept(outcome);
      }
    }

    /** Ends the request with a command's failure. An unexpected answer counts as unknown. */
    void fail(CommandOutcome outcome) {
      if (outcome instanceof CommandOutcome.Unavailable unavailable) {
        end(new TableOutcome.Unavailable(unavailable.reason()));
      } else if (outcome instanceof CommandOutcome.Overloaded) {
        end(new TableOutcome.Overloaded());
      } else if (outcome instanceof CommandOutcome.Full full) {
        end(new TableOutcome.Full(full.nodes()));
      } else if (outcome instanceof CommandOutcome.Unknown unknown) {
        end(new TableOutcome.Unknown(unknown.reason()));
      } else {
        end(new TableOutcome.Unknown(outcome.toString()));
      }
    }
  }
}
