package chord.core.replication.leader.register;

import chord.core.Settings;
import chord.core.clock.RingClock.Verdict;
import chord.core.id.Peer;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Group;
import chord.core.replication.Invariants;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.Confirm;
import chord.core.replication.Term;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.replication.leader.quorum.OpenBatches;
import chord.core.replication.leader.quorum.QuorumTracker;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.rpc.RpcMessage.Ack;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Rule 10, which is Raft's ReadIndex: answers a get from the {@link ReadCache} once a round that
 * was sent after the get arrived has confirmed that this node still leads. The gets that arrive
 * together share one round for each set of members.
 *
 * <p>Any quorum will do. So a round goes only to the one that was quickest when all members were
 * last asked, and turns to all of them if that one refuses or is slow.
 */
final class ReadIndex {
  /** How many rounds go to one quorum before all members are timed again. */
  private static final int USES = 256;

  private static final int MOST_GROUPS = 1024;

  private static final class Quorum {
    final List<Peer> members;
    final Duration timeout;
    int usesLeft = USES;

    Quorum(List<Peer> members, Duration timeout) {
      this.members = List.copyOf(members);
      this.timeout = timeout;
    }
  }

  private record Waiter(Runnable then, Runnable otherwise) {}

  private final Rounds rounds;
  private final MemberHealth health;
  private final ReadCache cache;
  private final Expiry expiry;
  private final Scheduler scheduler;
  private final Settings settings;
  private final Map<List<Peer>, Quorum> quickest = new HashMap<>();
  private final OpenBatches<Batch> unsent;

  ReadIndex(
      Rounds rounds,
      MemberHealth health,
      ReadCache cache,
      Expiry expiry,
      Scheduler scheduler,
      Settings settings) {
    this.rounds = rounds;
    this.health = health;
    this.cache = cache;
    this.expiry = expiry;
    this.scheduler = scheduler;
    this.settings = settings;
    this.unsent = new OpenBatches<>(scheduler, Batch::send);
  }

  /** Replies from the cache, as {@link #answer} does. Returns false if the key is not there. */
  boolean get(LedRange led, Key key, int limit, Consumer<Message> reply, Runnable otherwise) {
    ReadCache.Entry entry = cache.read(led, key);
    if (entry == null || expiry.judge(entry.record()) != Verdict.AHEAD) {
      return false;
    }
    answer(led, entry.record(), limit, reply, otherwise);
    return true;
  }

  /** Replies with the key's present record under this ballot, if a round confirms the term. */
  void answer(
      LedRange led,
      @Nullable KeyRecord record,
      int limit,
      Consumer<Message> reply,
      Runnable otherwise) {
    Message answer = SizedRead.within(limit, CommandOutcome.of(record));
    if (answer instanceof CommandOutcome) {
      confirm(led, () -> reply.accept(answer), otherwise);
    } else {
      reply.accept(answer); // A size alone promises nothing, so it needs no round.
    }
  }

  /** Runs {@code then} if a round that is yet to be sent confirms the range's term. */
  void confirm(LedRange led, Runnable then, Runnable otherwise) {
    batchFor(led).add(led, new Waiter(then, otherwise));
  }

  private Batch batchFor(LedRange led) {
    Batch open = unsent.latest(batch -> batch.takes(led));
    return open != null ? open : unsent.open(new Batch(led.group()));
  }

  /** The gets that wait for the same members to confirm the terms of their ranges. */
  private final class Batch {
    private final Group group;
    private final Map<Range, Term> terms = new LinkedHashMap<>();
    private final List<Waiter> waiters = new ArrayList<>();
    private boolean sent;
    private boolean askedAll;
    private boolean ended;

    Batch(Group group) {
      this.group = group;
    }

    boolean takes(LedRange led) {
      return group.hasSameMembers(led.group())
          && terms.getOrDefault(led.range(), led.term()).equals(led.term());
    }

    void add(LedRange led, Waiter waiter) {
      Invariants.check(!sent, "rule 10: no get joins a round late");
      terms.put(led.range(), led.term());
      waiters.add(waiter);
    }

    void send() {
      sent = true;
      Quorum quorum = quickest.get(group.members());
      if (quorum == null
          || --quorum.usesLeft < 0
          || health.answering(quorum.members).size() < quorum.members.size()) {
        askAll();
        return;
      }
      Scheduler.Timer slow = scheduler.after(quorum.timeout, this::askAll);
      ask(
          quorum.members,
          tracker -> {
            slow.cancel();
            if (tracker.isReached()) {
              end(tracker);
            } else {
              askAll();
            }
          });
    }

    private void askAll() {
      if (askedAll) {
        return;
      }
      askedAll = true;
      quickest.remove(group.members());
      long began = scheduler.nanoTime();
      ask(
          group.members(),
          tracker -> {
            if (tracker.isReached()) {
              remember(tracker.accepted(), scheduler.nanoTime() - began);
            }
            end(tracker);
          });
    }

    private void remember(List<Peer> members, long took) {
      if (quickest.size() >= MOST_GROUPS) {
        quickest.clear();
      }
      // The round may have been slow by chance, and must not make later reads wait for long.
      long longest = settings.probeTimeout().toNanos() / 4;
      Duration timeout = settings.moment().plusNanos(Math.min(2 * took, longest));
      quickest.put(group.members(), new Quorum(members, timeout));
    }

    private void ask(List<Peer> members, Consumer<QuorumTracker<Ack>> then) {
      List<Run<Term>> runs = new ArrayList<>();
      terms.forEach((range, term) -> runs.add(new Run<>(range, term)));
      rounds.ask(new QuorumTracker<>(members, group::isQuorum), new Confirm(runs), then);
    }

    /** Both rounds may be under way, and the first to get here decides. */
    private void end(QuorumTracker<Ack> tracker) {
      if (ended) {
        return;
      }
      ended = true;
      if (tracker.isReached()) {
        waiters.forEach(waiter -> waiter.then().run());
      } else {
        waiters.forEach(waiter -> waiter.otherwise().run());
      }
    }
  }
}
