package chord.core.replication.leader.register;

import chord.core.Settings;
import chord.core.clock.RingClock.Verdict;
import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.Listing;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReadBudget;
import chord.core.replication.ReplicaMessage.Held;
import chord.core.replication.ReplicaMessage.Peek;
import chord.core.replication.ReplicaMessage.PeekSpan;
import chord.core.replication.Span;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.replication.leader.quorum.QuorumTracker;
import chord.core.replication.leader.quorum.Rounds;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;

/**
 * Reads the newest records among the copies that answer. It needs no quorum and no leader, and
 * passes over intents.
 */
public final class EventualRead {
  private final Rounds rounds;
  private final MemberHealth health;
  private final Expiry expiry;
  private final Settings settings;
  private final ReadBudget valueBudget;
  private final ReadBudget pageBudget;

  public EventualRead(
      Rounds rounds,
      MemberHealth health,
      Expiry expiry,
      Settings settings,
      ReadBudget valueBudget,
      ReadBudget pageBudget) {
    this.rounds = rounds;
    this.health = health;
    this.expiry = expiry;
    this.settings = settings;
    this.valueBudget = valueBudget;
    this.pageBudget = pageBudget;
  }

  /** Reads one key. Only one member is asked for a large value. */
  public void get(Group group, Key key, int limit, Consumer<Message> reply) {
    SizedRead sized = new SizedRead(valueBudget, settings, 1, limit);
    Consumer<Message> end = sized.ending(reply);
    Peer source = health.source(health.answering(group.old()));
    sized.start(() -> peek(group, group.old(), source, key, sized, end), end);
  }

  /** Lists a page of one point. It does not look at deadlines. */
  public void list(Group group, Span span, int limit, Consumer<Message> reply) {
    SizedRead sized = new SizedRead(pageBudget, settings, group.old().size(), limit);
    Consumer<Message> end = sized.ending(reply);
    sized.start(() -> peek(group, span, limit, sized, end), end);
  }

  private void peek(
      Group group, List<Peer> asked, Peer source, Key key, SizedRead sized, Consumer<Message> end) {
    rounds.askEach(
        allWithinReach(asked),
        peer -> new Peek(key, source.is(peer) ? sized.limit() : settings.smallRead()),
        (QuorumTracker<Held> tracker) -> {
          NewestRecord newest = NewestRecord.among(tracker);
          Verdict deadline = expiry.judge(newest.record());
          if (tracker.accepted().isEmpty() || deadline == Verdict.UNKNOWN) {
            end.accept(health.refusal(group));
          } else if (newest.record() == null || deadline == Verdict.PASSED) {
            end.accept(new CommandOutcome.NotFound());
          } else if (newest.isWhole()) {
            end.accept(CommandOutcome.of(newest.record()));
          } else {
            Peer holder = health.source(newest.holders());
            Runnable again = () -> peek(group, List.of(holder), holder, key, sized, end);
            sized.retry(newest.omittedBytes(), again, end);
          }
        });
  }

  private void peek(Group group, Span span, int limit, SizedRead sized, Consumer<Message> end) {
    rounds.ask(
        allWithinReach(group.old()),
        new PeekSpan(span, sized.limit()),
        tracker -> {
          OptionalInt tooLarge = QuorumPage.largestOverLimit(tracker);
          if (tooLarge.isPresent()) {
            sized.retry(tooLarge.getAsInt(), () -> peek(group, span, limit, sized, end), end);
          } else if (tracker.accepted().isEmpty()) {
            end.accept(health.refusal(group));
          } else {
            QuorumPage page = QuorumPage.merge(tracker);
            List<KeyRecord> live =
                page.records().stream()
                    .filter(r -> !r.isTombstone())
                    .map(r -> r.resolved(false))
                    .toList();
            end.accept(SizedRead.within(limit, new Listing(live, page.next())));
          }
        });
  }

  /** Waits for at least one of the members, and for all that are not silent. */
  private <R> QuorumTracker<R> allWithinReach(List<Peer> members) {
    return new QuorumTracker<>(
        members, heard -> !heard.isEmpty() && Group.areAllAmong(health.answering(members), heard));
  }
}
