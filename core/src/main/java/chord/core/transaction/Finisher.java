package chord.core.transaction;

import static chord.core.table.format.MalformedRecordException.guard;

import chord.core.Settings;
import chord.core.clock.RingClock;
import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.port.Scheduler;
import chord.core.replication.Attempt;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Recipient;
import chord.core.replication.Stamp;
import chord.core.replication.leader.LeaderApi;
import chord.core.replication.leader.register.LockedKey;
import chord.core.table.leader.CommandSender;
import chord.core.table.leader.Pacing;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The second phase: has an attempt's intents resolved. Only once all are does it delete a committed
 * decision, or with a token give it a deadline.
 *
 * <p>A coordinator has this done at once. A decision that is still unfinished after a probe
 * timeout, perhaps one of an earlier leader, is finished from its record.
 */
final class Finisher {
  private static final int MOST_AT_ONCE = 64;

  private final Scheduler scheduler;
  private final Events events;
  private final Settings settings;
  private final LeaderApi leaderApi;
  private final RingClock clock;
  private final CommandSender.Router router;

  /** The unfinished decisions, oldest first, and since when they have waited. */
  private final Map<Key, Long> unfinished = new LinkedHashMap<>();

  private final Set<Key> finishing = new HashSet<>();
  private int sweeping;
  private boolean sweepDue;

  Finisher(
      Ports ports,
      Settings settings,
      LeaderApi leaderApi,
      RingClock clock,
      CommandSender.Router router) {
    this.scheduler = ports.scheduler();
    this.events = ports.events();
    this.settings = settings;
    this.leaderApi = leaderApi;
    this.clock = clock;
    this.router = router;
  }

  void onUnfinished(Key decision) {
    unfinished.putIfAbsent(decision, scheduler.nanoTime());
    sweepSoon();
  }

  boolean isUnfinished(Key decision) {
    return unfinished.containsKey(decision);
  }

  /** Drops an aborted attempt's intents. The leader of one that this misses will look it up. */
  void release(Attempt attempt, List<Key> keys, Runnable done) {
    resolve(attempt, keys, false, done, done);
  }

  /** Applies the intents of the committed decision that has this version, and retires it. */
  void finish(Key key, Decision decision, Stamp version, Runnable done) {
    finishing.add(key);
    Runnable end =
        () -> {
          finishing.remove(key);
          done.run();
        };
    Attempt attempt = new Attempt(key, decision.attempt());
    resolve(attempt, decision.keys(), true, () -> retire(key, decision, version, end), end);
  }

  private void resolve(
      Attempt attempt, List<Key> keys, boolean committed, Runnable then, Runnable failed) {
    List<Key> unresolved = new ArrayList<>(0);
    BiConsumer<Key, Runnable> send =
        (key, next) ->
            router.send(
                new TransactionCommand.Resolve(key, attempt, committed),
                settings.roundTimeout(),
                Recipient.ANY,
                outcome -> {
                  if (!(outcome instanceof CommandOutcome.Written
                      || outcome instanceof CommandOutcome.NotFound)) {
                    unresolved.add(key);
                  }
                  next.run();
                });
    Pacing.each(settings, keys, send, () -> (unresolved.isEmpty() ? then : failed).run());
  }

  private void retire(Key key, Decision decision, Stamp version, Runnable done) {
    leaderApi.withKey(
        key,
        answer -> done.run(),
        locked -> locked.recall(record -> retire(locked, record, decision, version)));
  }

  private void retire(
      LockedKey locked, @Nullable KeyRecord record, Decision decision, Stamp version) {
    OptionalLong now = decision.hasToken() ? clock.latest() : OptionalLong.of(0);
    if (record == null
        || !record.isUnfinished()
        || !record.version().equals(version)
        || now.isEmpty()) {
      locked.refuse();
      return;
    }
    locked.writeEvenIfFull(
        decision.hasToken() ? decision.finished(now.getAsLong()) : null,
        written -> {
          unfinished.remove(record.key());
          locked.end(new CommandOutcome.Written(written));
        });
  }

  private void sweepSoon() {
    if (!sweepDue && !unfinished.isEmpty()) {
      sweepDue = true;
      scheduler.after(settings.probeTimeout().dividedBy(4), this::sweep);
    }
  }

  /** The next leader finds the decisions of a range that this node has lost. */
  private void sweep() {
    sweepDue = false;
    unfinished.keySet().removeIf(key -> !leaderApi.leads(key.point()));
    long overdue = scheduler.nanoTime() - settings.probeTimeout().toNanos();
    unfinished.entrySet().stream()
        .takeWhile(entry -> entry.getValue() - overdue <= 0)
        .map(Map.Entry::getKey)
        .filter(key -> !finishing.contains(key))
        .limit(MOST_AT_ONCE - sweeping)
        .toList()
        .forEach(this::finishFromRecord);
    sweepSoon();
  }

  /** It goes to the back of the line, so that one that is stuck holds up no other. */
  private void finishFromRecord(Key key) {
    unfinished.remove(key);
    onUnfinished(key);
    sweeping++;
    Runnable done = () -> sweeping--;
    Consumer<Message> onRead =
        answer -> {
          if (answer instanceof CommandOutcome.Found found) {
            Decision decision = DecisionFormat.decision(found.value());
            events.report(Event.ORPHANED_DECISION, key.point());
            finish(key, decision, found.version(), done);
          } else {
            done.run();
          }
        };
    leaderApi.withKey(
        key,
        guard(onRead, malformed -> done.run()),
        locked ->
            locked.settle(
                record -> {
                  if (record != null && record.isUnfinished()) {
                    locked.end(CommandOutcome.of(record));
                  } else {
                    unfinished.remove(key);
                    locked.end(new CommandOutcome.NotFound());
                  }
                }));
  }
}
