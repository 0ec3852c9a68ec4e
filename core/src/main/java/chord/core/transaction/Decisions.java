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
import chord.core.replication.Value;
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
 * finds its decision, or else writes the key again, so that no half-written commit can surface. One
 * that it finds staged goes to a {@link CommitRecovery}.
 */
final class Decisions {
  private enum Phase {
    PENDING(State.PENDING),
    /** Its decision is staged, so a later leader may have committed it. */
    STAGED(null),
    /** Its votes are in, and the write that replaces the staged decision is in the queue. */
    CONCLUDING(null),
    COMMITTED(State.COMMITTED),
    ABORTED(State.ABORTED);

    /** What may be said of the attempt with no round, since no other leader can say otherwise. */
    final @Nullable State certain;

    Phase(@Nullable State certain) {
      this.certain = certain;
    }
  }

  private final LeaderApi leaderApi;
  private final RingClock clock;
  private final RandomGenerator random;
  private final Settings settings;
  private final Finisher finisher;
  private final RecentTokens recent;
  private final CommitRecovery recovery;

  /** The attempts that run here, but for those whose commit is being written or is in doubt. */
  private final Map<Attempt, Phase> running = new HashMap<>();

  Decisions(
      Ports ports,
      Settings settings,
      LeaderApi leaderApi,
      RingClock clock,
      Finisher finisher,
      RecentTokens recent,
      CommitRecovery recovery) {
    this.leaderApi = leaderApi;
    this.clock = clock;
    this.random = ports.random();
    this.finisher = finisher;
    this.recent = recent;
    this.recovery = recovery;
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
    running.put(attempt, Phase.PENDING);
    return attempt;
  }

  /** The attempt must be unable to commit, here or by a recovery. */
  void abort(Attempt attempt) {
    running.put(attempt, Phase.ABORTED);
  }

  /** From now on, only the decision's record tells of the attempt. */
  void forget(Attempt attempt) {
    running.remove(attempt);
  }

  /** Reads a token's decision. Gives {@code Found} or {@code NotFound}. */
  void read(Key key, Consumer<Message> reply) {
    leaderApi.withKey(
        key, reply, locked -> recall(locked, record -> locked.end(CommandOutcome.of(record))));
  }

  /**
   * Commits an attempt whose every prepare has been acknowledged, or stages one. Gives {@code
   * Written}, or {@code Found} if the token has a decision after all.
   *
   * @param began the ballot under which this node led the decision before the first prepare
   * @param mayUseReserve whether a full store should take the decision too
   */
  void commitOrStage(
      Attempt attempt,
      Ballot began,
      Decision decision,
      boolean mayUseReserve,
      Consumer<Message> reply) {
    Consumer<LockedKey> write =
        locked -> {
          running.remove(attempt); // Lookups now queue behind the write.
          Consumer<Stamp> onWritten =
              version -> {
                running.put(attempt, decision.isStaged() ? Phase.STAGED : Phase.COMMITTED);
                locked.end(new CommandOutcome.Written(version));
              };
          if (mayUseReserve && decision.verdict().fetchedBytes() <= settings.smallRead()) {
            locked.writeEvenIfFull(decision.unfinished(), onWritten);
          } else {
            locked.write(decision.unfinished(), onWritten);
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
   * Replaces the staged decision that has this version by its commit, or with none deletes it. From
   * now on, nobody is told that the attempt is pending.
   *
   * @param failed runs if a recovery came first, or the write may have failed
   */
  void conclude(
      Attempt attempt,
      Stamp staged,
      @Nullable Decision commit,
      Consumer<Stamp> then,
      Runnable failed) {
    running.put(attempt, Phase.CONCLUDING);
    Consumer<Message> onOutcome =
        outcome -> {
          if (outcome instanceof CommandOutcome.Written written) {
            running.replace(attempt, commit == null ? Phase.ABORTED : Phase.COMMITTED);
            if (commit == null) {
              finisher.onDeleted(attempt.decision());
            }
            then.accept(written.version());
          } else {
            failed.run();
          }
        };
    Value value = commit == null ? null : commit.unfinished();
    leaderApi.withKey(
        attempt.decision(),
        onOutcome,
        locked -> locked.recall(record -> replace(locked, record, staged, value)));
  }

  private static void replace(
      LockedKey locked, @Nullable KeyRecord record, Stamp expected, @Nullable Value value) {
    if (record != null && record.version().equals(expected)) {
      locked.writeEvenIfFull(value, version -> locked.end(new CommandOutcome.Written(version)));
    } else {
      locked.refuse();
    }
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
    recall(
        locked,
        record -> {
          if (record == null || record.isTombstone()) {
            write.accept(locked);
          } else {
            locked.end(CommandOutcome.of(record));
          }
        });
  }

  /** Reads a decision, and hands over none that is only staged. */
  private void recall(LockedKey locked, Consumer<@Nullable KeyRecord> then) {
    Consumer<@Nullable KeyRecord> onRecord =
        record -> {
          Decision decision = DecisionFormat.decision(record);
          if (record != null && decision != null && decision.isStaged()) {
            recover(locked, new Attempt(record.key(), decision.attempt()), decision, then);
          } else {
            then.accept(record);
          }
        };
    locked.recall(guard(onRecord, locked::end));
  }

  private void recover(
      LockedKey locked, Attempt attempt, Decision staged, Consumer<? super KeyRecord> then) {
    Phase phase = running.get(attempt);
    if (phase == Phase.STAGED || phase == Phase.CONCLUDING) {
      locked.refuse(); // It runs here, and will replace the decision itself.
    } else {
      recovery.run(locked, attempt, staged, then);
    }
  }

  void lookUp(Attempt attempt, Consumer<Message> reply) {
    Phase phase = running.get(attempt);
    if (phase != null && phase.certain != null) {
      reply.accept(new LookedUp(phase.certain));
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

  private void answer(LockedKey locked, @Nullable KeyRecord record, Attempt attempt) {
    Decision decision = DecisionFormat.decision(record);
    if (decision != null && decision.commits(attempt)) {
      locked.end(new LookedUp(State.COMMITTED));
    } else if (decision == null || !decision.isStaged() || decision.attempt() != attempt.id()) {
      locked.restamp(record, () -> locked.end(new LookedUp(State.ABORTED)));
    } else if (running.get(attempt) == Phase.STAGED) {
      locked.end(new LookedUp(State.PENDING));
    } else {
      Consumer<KeyRecord> onRecovered =
          now -> locked.end(new LookedUp(now.isTombstone() ? State.ABORTED : State.COMMITTED));
      recover(locked, attempt, decision, onRecovered);
    }
  }
}
