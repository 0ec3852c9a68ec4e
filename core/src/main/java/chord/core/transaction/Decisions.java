package chord.core.transaction;

import static chord.core.table.format.MalformedRecordException.guard;

import chord.core.Settings;
import chord.core.clock.RingClock;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.replication.Attempt;
import chord.core.replication.Attempt.State;
import chord.core.replication.Ballot;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.LookedUp;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Stamp;
import chord.core.replication.leader.LeaderApi;
import chord.core.replication.leader.register.LockedKey;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The decisions that this node leads. It alone can commit their attempts, and it tells whoever
 * meets an intent how its attempt stands.
 *
 * <p>That an attempt is pending is known only in memory, which saves a write. It is safe because an
 * attempt commits only under the ballot at which it began. A later leader that is asked about it
 * finds its decision, or else writes the key again, so that no half-written commit can surface.
 */
final class Decisions {
  private final LeaderApi leaderApi;
  private final RingClock clock;
  private final RandomGenerator random;
  private final Settings settings;
  private final Finisher finisher;
  private final RecentTokens recent;

  /** The attempts that run here, but for those whose commit is being written or is in doubt. */
  private final Map<Attempt, State> running = new HashMap<>();

  Decisions(
      Ports ports,
      Settings settings,
      LeaderApi leaderApi,
      RingClock clock,
      Finisher finisher,
      RecentTokens recent) {
    this.leaderApi = leaderApi;
    this.clock = clock;
    this.random = ports.random();
    this.finisher = finisher;
    this.recent = recent;
    this.settings = settings;
  }

  void onDecision(KeyRecord record) {
    if (record.key().sortKey().equals(Decision.OF_TOKEN)) {
      recent.add(record.key().point());
    }
    if (record.isUnfinished()) {
      finisher.onUnfinished(record.key());
    }
  }

  /**
   * Whether the token has no decision that must be kept. This is as good as a read, if a write
   * under the key's lock follows: that shows that this node still leads.
   */
  boolean isSurelyNew(Key key) {
    return !recent.mayHave(key.point())
        && !finisher.isUnfinished(key)
        && leaderApi.hasSearched(key.point());
  }

  Attempt begin(Key key) {
    Attempt attempt = new Attempt(key, random.nextLong());
    running.put(attempt, State.PENDING);
    return attempt;
  }

  /** Its commit must not have been sent, or must have had no effect. */
  void abort(Attempt attempt) {
    running.put(attempt, State.ABORTED);
  }

  /** From now on, only the decision's record tells of the attempt. */
  void forget(Attempt attempt) {
    running.remove(attempt);
  }

  /** Reads a token's decision. Gives {@code Found} or {@code NotFound}. */
  void read(Key key, Consumer<Message> reply) {
    leaderApi.withKey(
        key, reply, locked -> locked.recall(record -> locked.end(CommandOutcome.of(record))));
  }

  /**
   * Commits an attempt whose every prepare has been acknowledged. Gives {@code Written}, or {@code
   * Found} if the token has a decision after all.
   *
   * @param began the ballot under which this node led the decision before the first prepare
   * @param mayUseReserve whether a full store should take the decision too
   */
  void commit(
      Attempt attempt,
      Ballot began,
      Decision decision,
      boolean mayUseReserve,
      Consumer<Message> reply) {
    Consumer<LockedKey> write =
        locked -> {
          running.remove(attempt); // Lookups now queue behind the write.
          Consumer<Stamp> committed =
              version -> {
                running.put(attempt, State.COMMITTED);
                locked.end(new CommandOutcome.Written(version));
              };
          if (mayUseReserve && decision.verdict().fetchedBytes() <= settings.smallRead()) {
            locked.writeEvenIfFull(decision.unfinished(), committed);
          } else {
            locked.write(decision.unfinished(), committed);
          }
        };
    leaderApi.withKey(
        attempt.decision(),
        reply,
        locked -> {
          if (!locked.ballot().equals(began)) {
            locked.refuse();
          } else if (decision.hasToken()) {
            ifUndecided(attempt.decision(), locked, write);
          } else {
            write.accept(locked);
          }
        });
  }

  /**
   * Stores a token's verdict that writes nothing else, so that a request still on its way cannot
   * commit after it. Gives {@code Written}, or {@code Found} if the token has a decision after all.
   */
  void refuse(Key key, Decision decision, Consumer<Message> reply) {
    OptionalLong now = clock.latest();
    if (now.isEmpty()) {
      reply.accept(Planner.withoutTime(clock));
      return;
    }
    Consumer<LockedKey> write =
        locked ->
            locked.write(
                decision.finished(now.getAsLong()),
                version -> locked.end(new CommandOutcome.Written(version)));
    leaderApi.withKey(key, reply, locked -> ifUndecided(key, locked, write));
  }

  /** An earlier leader's half-written decision may have surfaced since the token was first read. */
  private void ifUndecided(Key key, LockedKey locked, Consumer<LockedKey> write) {
    if (isSurelyNew(key)) {
      write.accept(locked);
      return;
    }
    locked.recall(
        record -> {
          if (record == null || record.isTombstone()) {
            write.accept(locked);
          } else {
            locked.end(CommandOutcome.of(record));
          }
        });
  }

  /** What memory says needs no round: no other leader could have committed the attempt. */
  void lookUp(Attempt attempt, Consumer<Message> reply) {
    State known = running.get(attempt);
    if (known != null) {
      reply.accept(new LookedUp(known));
      return;
    }
    // A lookup may be repeated, so its own write in doubt is no news to the asker.
    Consumer<Message> end =
        answer ->
            reply.accept(
                answer instanceof CommandOutcome.Unknown
                    ? leaderApi.notLeader(attempt.decision().point())
                    : answer);
    leaderApi.withKey(
        attempt.decision(),
        end,
        locked -> locked.settle(guard(record -> answer(locked, record, attempt), locked::end)));
  }

  private static void answer(LockedKey locked, @Nullable KeyRecord record, Attempt attempt) {
    Decision decision = DecisionFormat.decision(record);
    if (decision != null && decision.commits(attempt)) {
      locked.end(new LookedUp(State.COMMITTED));
    } else {
      locked.restamp(record, () -> locked.end(new LookedUp(State.ABORTED)));
    }
  }
}
