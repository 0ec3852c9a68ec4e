package chord.core.node;

import chord.core.Settings;
import chord.core.ap.ApLayer;
import chord.core.ap.ApRequest;
import chord.core.port.Scheduler;
import chord.core.replication.Allowance;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.NameSpan;
import chord.core.replication.Recipient;
import chord.core.rpc.Rpc;
import chord.core.table.TableOutcome;
import chord.core.table.TableRequest;
import chord.core.table.coordinator.TableLayer;
import chord.core.transaction.Transaction;
import chord.core.transaction.TransactionLayer;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where clients' requests enter a node. It refuses them while the node is closed or overloaded, and
 * hands the others to their layers. Every answer comes once, and never inline.
 */
final class ClientRequests {
  private final Rpc rpc;
  private final Scheduler scheduler;
  private final Settings settings;
  private final Allowance admission;
  private final Coordinator coordinator;
  private final TableLayer tables;
  private final TransactionLayer transactions;
  private final ApLayer ap;

  ClientRequests(
      Rpc rpc,
      Scheduler scheduler,
      Settings settings,
      Allowance admission,
      Coordinator coordinator,
      TableLayer tables,
      TransactionLayer transactions,
      ApLayer ap) {
    this.rpc = rpc;
    this.scheduler = scheduler;
    this.settings = settings;
    this.admission = admission;
    this.coordinator = coordinator;
    this.tables = tables;
    this.transactions = transactions;
    this.ap = ap;
  }

  void execute(
      Command command, Duration timeout, Recipient recipient, Consumer<CommandOutcome> done) {
    Consumer<CommandOutcome> end = admit(command.weight(settings.smallRead()), done);
    if (end != null) {
      coordinator.send(command, timeout, recipient, end);
    }
  }

  void list(NameSpan span, Duration timeout, Consumer<CommandOutcome> done) {
    Consumer<CommandOutcome> end = admit(2 * span.bytes(), done);
    if (end != null) {
      new NameListing(coordinator, scheduler, settings, span, timeout, end).start();
    }
  }

  void execute(
      Transaction transaction,
      Duration timeout,
      Recipient recipient,
      Consumer<CommandOutcome> done) {
    CommandOutcome refusal = transactions.refusal(transaction);
    if (refusal == null) {
      execute(
          transactions.commandFor(transaction, timeout),
          timeout,
          recipient,
          outcome -> done.accept(TransactionLayer.checked(transaction, outcome)));
    } else {
      scheduler.execute(() -> done.accept(refusal));
    }
  }

  void execute(TableRequest request, Duration timeout, Consumer<TableOutcome> done) {
    String closed = whyClosed();
    if (closed == null) {
      tables.execute(request, timeout, done);
    } else {
      scheduler.execute(() -> done.accept(new TableOutcome.Unavailable(closed)));
    }
  }

  void execute(
      ApRequest request, Duration timeout, Recipient recipient, Consumer<CommandOutcome> done) {
    Consumer<CommandOutcome> end = admit(request.weight(settings.smallRead()), done);
    if (end != null) {
      ap.execute(request, timeout, recipient, end);
    }
  }

  @Nullable String whyClosed() {
    return coordinator.isStopping() ? Coordinator.STOPPING : rpc.whyRetired();
  }

  /** Lets a request in, and returns the way to answer it. Null if it has refused the request. */
  private @Nullable Consumer<CommandOutcome> admit(int weight, Consumer<CommandOutcome> done) {
    String closed = whyClosed();
    Consumer<CommandOutcome> end = closed == null ? admission.admit(weight, done) : null;
    if (end == null) {
      CommandOutcome refusal =
          closed != null ? new CommandOutcome.Unavailable(closed) : new CommandOutcome.Overloaded();
      scheduler.execute(() -> done.accept(refusal));
    }
    return end;
  }
}
