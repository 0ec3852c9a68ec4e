package chord.core.replication.leader.register;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.clock.RingClock.Verdict;
import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.port.Scheduler;
import chord.core.replication.Attempt;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.LookedUp;
import chord.core.replication.Intent;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.OwnerMessage;
import chord.core.replication.leader.quorum.Leadership;
import chord.core.replication.leader.register.KnownIntents.Entry;
import chord.core.replication.leader.register.KnownIntents.Waiter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads through intents, and clears up those that are left over. Normally an attempt's coordinator
 * says how it ended. An intent that has heard nothing for a while is looked up, so clean-up needs
 * no coordinator and no client.
 */
public final class IntentResolver {
  /** The port to the layer that decides. It gives {@link LookedUp} or a failure, never inline. */
  public interface Decisions {
    void lookUp(Attempt attempt, Consumer<CommandOutcome> done);
  }

  private static final int MOST_LOOKUPS = 256;
  private static final int SWEEPS_PER_TIMEOUT = 8;

  private final Scheduler scheduler;
  private final Events events;
  private final Settings settings;
  private final Leadership leadership;
  private final Expiry expiry;
  private final KnownIntents intents;
  private final Registers registers;
  private @Nullable Decisions decisions;
  private boolean sweepDue;
  private int lookups;

  IntentResolver(
      Ports ports,
      Settings settings,
      Leadership leadership,
      Expiry expiry,
      KnownIntents intents,
      Registers registers) {
    this.scheduler = ports.scheduler();
    this.events = ports.events();
    this.settings = settings;
    this.leadership = leadership;
    this.expiry = expiry;
    this.intents = intents;
    this.registers = registers;
    intents.onIntent(this::sweepSoon);
  }

  public void decideBy(Decisions port) {
    decisions = port;
  }

  /**
   * Rule 15: finds the value of a key whose settled record has an intent. That is the old one while
   * the attempt is pending, and the new one once it has committed. "Aborted" may also mean that it
   * committed and was cleaned up since, so the reader then starts {@code again}, as it does once
   * the intent is gone from a value that may have expired.
   */
  void read(KeyRecord record, Consumer<KeyRecord> then, Runnable again, Consumer<Message> failed) {
    Key key = record.key();
    Intent intent = requireNonNull(record.intent());
    Attempt attempt = intent.attempt();
    if (intent.version() == null && expiry.judge(record) == Verdict.AHEAD) {
      then.accept(record.resolved(false)); // It only reads, so the value is the same either way.
      return;
    }
    Consumer<Attempt.State> onState =
        state -> {
          KeyRecord visible = record.resolved(state == Attempt.State.COMMITTED);
          if (state != Attempt.State.ABORTED && expiry.judge(visible) == Verdict.AHEAD) {
            then.accept(visible);
          } else if (state == Attempt.State.PENDING) {
            scheduler.after(settings.moment(), again);
          } else {
            Consumer<Message> onResolved = answer -> afterResolving(answer, again, failed);
            registers.resolve(key, attempt, state == Attempt.State.COMMITTED, onResolved);
          }
        };
    lookUp(key, attempt, onState, failed);
  }

  private static void afterResolving(Message answer, Runnable then, Consumer<Message> failed) {
    if (answer instanceof CommandOutcome.Written || answer instanceof CommandOutcome.NotFound) {
      then.run();
    } else {
      // The reader itself has written nothing, so it is never in doubt.
      boolean inDoubt = answer instanceof CommandOutcome.Unknown;
      failed.accept(inDoubt ? new OwnerMessage.NotLeader(null, List.of()) : answer);
    }
  }

  private void lookUp(
      Key key, Attempt attempt, Consumer<Attempt.State> then, Consumer<Message> failed) {
    requireNonNull(decisions)
        .lookUp(
            attempt,
            outcome -> {
              if (outcome instanceof LookedUp found) {
                then.accept(found.state());
              } else if (leadership.at(key.point()) == null) {
                // A stopping node fails the commands that it sends, so have the next leader tried.
                failed.accept(registers.notLeader(key));
              } else if (outcome instanceof CommandOutcome.Unavailable cause) {
                String why = "a transaction holds the key, and its decision cannot be read: ";
                failed.accept(new CommandOutcome.Unavailable(why + cause.reason()));
              } else {
                failed.accept(new CommandOutcome.Overloaded());
              }
            });
  }

  private void sweepSoon() {
    if (!sweepDue) {
      sweepDue = true;
      scheduler.after(settings.probeTimeout().dividedBy(SWEEPS_PER_TIMEOUT), this::sweep);
    }
  }

  /** The next leader finds the intents of a range that this node has lost. */
  private void sweep() {
    sweepDue = false;
    long now = scheduler.nanoTime();
    List<Entry> overdue = new ArrayList<>();
    for (Entry entry : List.copyOf(intents.all())) {
      if (leadership.at(entry.key.point()) == null) {
        intents.forget(entry.key);
      } else if (!entry.beingLookedUp && now - entry.overdueAt >= 0) {
        overdue.add(entry);
      }
    }
    // The longest overdue go first, so that those whose lookups keep failing hold up no others.
    overdue.sort(Comparator.comparingLong(entry -> entry.overdueAt - now));
    overdue.stream().limit(MOST_LOOKUPS - lookups).forEach(this::lookUp);
    if (!intents.all().isEmpty()) {
      sweepSoon();
    }
  }

  private void lookUp(Entry entry) {
    entry.beingLookedUp = true;
    lookups++;
    Runnable end =
        () -> {
          lookups--;
          entry.beingLookedUp = false;
          entry.overdueAt = scheduler.nanoTime() + settings.probeTimeout().toNanos() / 4;
        };
    Consumer<Message> failed =
        why -> {
          end.run();
          intents.sendAway(entry, waiter -> true, why);
        };
    Consumer<Attempt.State> onState =
        state -> {
          if (state == Attempt.State.PENDING) {
            end.run();
            intents.wake(entry); // So that those whose patience has run out can leave.
          } else {
            events.report(Event.ORPHANED_INTENT, entry.key.point());
            // Their coordinator may be the same dead one, and each would be an orphan in its turn.
            intents.sendAway(entry, Waiter::prepares, new CommandOutcome.Conflict());
            Consumer<Message> onResolved = answer -> afterResolving(answer, end, failed);
            registers.resolve(
                entry.key, entry.attempt, state == Attempt.State.COMMITTED, onResolved);
          }
        };
    lookUp(entry.key, entry.attempt, onState, failed);
  }
}
