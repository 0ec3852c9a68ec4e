package chord.core.table.leader;

import static chord.core.table.format.MalformedRecordException.guard;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.port.Scheduler;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Recipient;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends the commands that have no client's deadline: index upkeep and background work. */
public final class CommandSender {
  /** The port to the ring: carries a command to the leader of its key. Never answers inline. */
  public interface Router {
    void send(Command command, Duration timeout, Recipient to, Consumer<CommandOutcome> done);
  }

  private final Router router;
  private final Settings settings;
  private final VerifiedReports verified;

  /** {@code knownOwner} gives the owner of a point, if that takes no lookup. */
  public CommandSender(
      Router router,
      Function<Point, @Nullable Peer> knownOwner,
      Scheduler scheduler,
      Settings settings) {
    this.verified =
        new VerifiedReports(scheduler, settings, knownOwner, report -> send(report, outcome -> {}));
    this.router = router;
    this.settings = settings;
  }

  /** If {@code done} finds the answer malformed, it is called again with a failure. */
  void send(TableCommand command, Consumer<CommandOutcome> done) {
    router.send(command, settings.roundTimeout(), Recipient.ANY, guard(done, done));
  }

  /** Sends commands whose loss does no harm, and waits for them to end, however they do. */
  void sendAll(List<? extends TableCommand> commands, Runnable then) {
    Pacing.each(settings, commands, (command, done) -> send(command, outcome -> done.run()), then);
  }

  /** The last step of an item's write, as a task that keeps nothing in memory but these entries. */
  Runnable tidying(List<TableCommand.EntryVersion> written, List<TableCommand.DeleteEntry> stale) {
    return () -> {
      written.forEach(verified::add);
      sendAll(stale, () -> {});
    };
  }
}
