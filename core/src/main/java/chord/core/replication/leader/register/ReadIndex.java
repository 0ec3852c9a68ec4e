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

/**
 * Rule 10, which is Raft's ReadIndex: answers a get from the {@link ReadCache} once a round that
 * was sent after the get arrived has confirmed that this node still leads. The gets that arrive
 * together share one round for each set of members, as do others who need a term confirmed.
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
  private final OpenBatches<Confirmation> unsent;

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
    this.unsent = new OpenBatches<>(scheduler, Confirmation::send);
  }

  /**
   * Replies from the cache, if a round confirms the term. Returns false if the key is not there.
   */
  boolean get(LedRange led, Key key, int limit, Consumer<Message> reply, Runnable otherwise) {
    ReadCache.Entry entry = cache.read(led, key);
    if (entry == null || expiry.judge(entry.record()) != Verdict.AHEAD) {
      return false;
    }
    Message answer = SizedRead.within(limit, CommandOutcome.of(entry.record()));
    if (answer instanceof CommandOutcome) {
      confirm(led).await(() -> reply.accept(answer), otherwise);
    } else {
      reply.accept(answer); // A size alone promises nothing, so it needs no round.
    }
    return true;
  }

  /** Has a round that is yet to be sent confirm the range's term. */
  Confirmation confirm(LedRange led) {
    Confirmation open = unsent.latest(each -> each.takes(led));
    Confirmation round = open != null ? open : unsent.open(new Confirmation(led.group()));
    round.add(led);
    return round;
  }

  /** One round, for all the gets that need the same members to confirm their ranges' terms. */
  final class Confirmation {
    private final Group group;
    private final Map<Range, Term> terms = new LinkedHashMap<>();
    private final List<Waiter> waiters = new ArrayList<>();
    private boolean sent;
    private boolean askedAll;
    private boolean ended;
    private boolean confirmed;

    private Confirmation(Group group) {
      this.group = group;
    }

    private boolean takes(LedRange led) {
      return group.hasSameMembers(led.group())
          && terms.getOrDefault(led.range(), led.term()).equals(led.term());
    }

    private void add(LedRange led) {
      Invariants.check(!sent, "rule 10: no get joins a round late");
      terms.put(led.range(), led.term());
    }

    /** Runs one of the two once the round has ended, inline if it has. */
    void await(Runnable ifConfirmed, Runnable otherwise) {
      if (ended) {
        (confirmed ? ifConfirmed : otherwise).run();
      } else {
        waiters.add(new Waiter(ifConfirmed, otherwise));
      }
    }

    private void send() {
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
      confirmed = tracker.isReached();
      waiters.forEach(waiter -> await(waiter.then(), waiter.otherwise()));
      waiters.clear();
    }
  }
}
