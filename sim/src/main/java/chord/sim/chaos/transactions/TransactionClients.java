package chord.sim.chaos.transactions;

import chord.core.id.Range;
import chord.core.port.Event;
import chord.core.port.Scheduler;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Condition;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.transaction.Operation;
import chord.core.transaction.TransactionOutcome;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.core.transaction.TransactionOutcome.Result;
import chord.core.watch.WatchTarget;
import chord.sim.chaos.fault.Actor;
import chord.sim.chaos.fault.Plan;
import chord.sim.chaos.fault.WrongClocks;
import chord.sim.chaos.transactions.TransactionSender.Request;
import chord.sim.chaos.workload.KeyClients;
import chord.sim.chaos.workload.Part;
import chord.sim.chaos.workload.RequestSender;
import chord.sim.chaos.workload.Sighting;
import chord.sim.chaos.workload.TableClients;
import chord.sim.cluster.Cluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The workload for transactions. A transaction is over in a few round trips, so requests come in
 * bursts, each on one set of keys: the lists, the bank, or the other workloads' hot keys and items.
 */
public final class TransactionClients extends Actor {
  /** The longest pause between two bursts, in probe timeouts. */
  private static final double PAUSE_BEATS = 4;

  private static final int LARGEST_BURST = 4;

  /** For so long after a jump of its clock, a node may refuse tokens, as after a long pause. */
  private static final int WAKING_BEATS = 6;

  private static final int PATIENCE_BEATS = 400;
  private static final int MOST_TRIES = 20;

  private final List<String> violations = new ArrayList<>();
  private final RequestSender sender;
  private final TransactionSender transactions;
  private final Ledger ledger;
  private final ListRecorder recorder;
  private final ListClients lists;
  private final Bank bank;
  private final KeyClients keys;
  private final TableClients tables;
  private Scheduler.Timer nextBurst = () -> {};
  private long stoppedAt;

  public TransactionClients(
      Plan plan, Cluster cluster, WrongClocks clocks, KeyClients keys, TableClients tables) {
    super(plan, cluster);
    this.keys = keys;
    this.tables = tables;
    sender = new RequestSender(plan, cluster);
    transactions = new TransactionSender(plan, cluster, sender, clocks, violations::add);
    ledger = new Ledger(plan, cluster, sender, violations::add);
    recorder = new ListRecorder(world, ledger, violations::add);
    lists = new ListClients(plan, cluster, ledger, recorder, sender, transactions);
    bank = new Bank(plan, cluster, ledger, transactions, violations::add);
    world.network().addObserver((from, to, envelope) -> lists.overhear(envelope.message()));
    cluster.addListener(
        (machine, event, subject) -> {
          if (event == Event.TAKEOVER || event == Event.JOINT_TAKEOVER) {
            lists.onTakeover(((LedRange) subject).range());
          }
        });
  }

  /** What to watch, and where to report what a watch shows. */
  public Map<WatchTarget, Consumer<Sighting>> watched() {
    return lists.watched();
  }

  public void start() {
    ledger.createTable();
    burst();
  }

  /** Starts the clients again once they are idle, for a recovery to meet them. */
  public void resume() {
    transactions.stopRepeating();
    sender.setStopping(false);
    burst();
  }

  public void stop() {
    nextBurst.cancel();
    stoppedAt = world.nanoTime();
    sender.setStopping(true);
  }

  public boolean isIdle() {
    return transactions.isIdle();
  }

  /** A recovery is about to put the writes to these ranges at risk. */
  public void startOver(List<Range> ranges) {
    transactions.stopRepeating();
    ledger.startOver(ranges);
  }

  /** On a healed ring, tokens must give verdicts, and all cells must be read and written. */
  public void checkAtRest() {
    long awakeAt = stoppedAt + plan.beats(WAKING_BEATS).toNanos();
    world.runFor(Duration.ofNanos(Math.max(0, awakeAt - world.nanoTime())));
    for (Request repeat : transactions.repeats()) {
      expect(TransactionOutcome.class, "get a token's verdict", repeat);
    }
    expectCommit("read the lists", lists::readAll);
    expectCommit("write the lists", lists::writeAll);
    expectCommit("audit the bank", bank::audit);
    long start = world.nanoTime();
    List<Cell> accounts = ledger.accounts();
    List<Result> balances = new ArrayList<>();
    for (Cell account : accounts) {
      Operation get = account.read(Condition.ALWAYS, true);
      balances.addAll(
          expectCommit(
              "get " + account.name(), done -> new SingleRequests(sender).send(get, done)));
    }
    if (balances.size() == accounts.size()) {
      bank.checkTotal(accounts, balances, start);
    }
  }

  public List<String> violations() {
    return Stream.concat(recorder.violation().stream(), violations.stream()).toList();
  }

  public Map<Tally, Long> tally() {
    return transactions.tally();
  }

  private void burst() {
    Runnable action = anyOf(List.of(lists::act, lists::act, bank::act, this::joinOtherClients));
    for (int i = random.nextInt(LARGEST_BURST); i >= 0; i--) {
      within(
          plan.roundBeats() * 3,
          () -> {
            if (!sender.isStopping()) {
              action.run();
            }
          });
    }
    nextBurst = world.after(plan.beats(random.nextDouble(PAUSE_BEATS)), this::burst);
  }

  /** Each part goes into the history of its own key or item, among the single requests. */
  private void joinOtherClients() {
    List<Part> parts = new ArrayList<>(keys.parts(random.nextInt(3)));
    parts.addAll(tables.parts(random.nextInt(parts.isEmpty() ? 1 : 0, 3)));
    if (!parts.isEmpty()) {
      transactions.send(
          parts.stream().map(Part::operation).toList(), outcome -> Part.report(parts, outcome));
    }
  }

  private List<Result> expectCommit(String purpose, Request request) {
    return expect(Committed.class, purpose, request).map(Committed::results).orElse(List.of());
  }

  /** Asks again while a node is too busy, and without the items if their table proves lost. */
  private <T> Optional<T> expect(Class<T> wanted, String purpose, Request request) {
    for (int tries = 1; ; tries++) {
      boolean hadTable = ledger.hasTable();
      CommandOutcome outcome =
          world
              .await(request, plan.beats(PATIENCE_BEATS))
              .orElse(new CommandOutcome.Unknown("no answer"));
      if (wanted.isInstance(outcome)) {
        return Optional.of(wanted.cast(outcome));
      }
      boolean mayPass =
          outcome instanceof CommandOutcome.Overloaded || hadTable != ledger.hasTable();
      if (!mayPass || tries == MOST_TRIES) {
        violations.add("cannot " + purpose + ", though the faults have stopped: " + outcome);
        return Optional.empty();
      }
      world.runFor(plan.beat());
    }
  }
}
