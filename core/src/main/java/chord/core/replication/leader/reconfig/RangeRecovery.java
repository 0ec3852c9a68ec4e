package chord.core.replication.leader.reconfig;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.port.Event;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.port.Request;
import chord.core.replication.Ballot;
import chord.core.replication.Group;
import chord.core.replication.Invariants;
import chord.core.replication.Key;
import chord.core.replication.ReadBudget;
import chord.core.replication.ReplicaMessage.Install;
import chord.core.replication.ReplicaMessage.Prepare;
import chord.core.replication.ReplicaMessage.Promised;
import chord.core.replication.ReplicaMessage.Release;
import chord.core.replication.ReplicaMessage.Scanned;
import chord.core.replication.ReplicaMessage.Select;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Span;
import chord.core.replication.Stamp;
import chord.core.replication.StuckRange;
import chord.core.replication.leader.quorum.KnownGroups;
import chord.core.replication.leader.quorum.QuorumTracker;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.replication.leader.quorum.WonBallot;
import chord.core.replication.leader.register.QuorumPage;
import chord.core.rpc.AllOf;
import chord.core.rpc.RpcMessage.Ack;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Rescues ranges that have lost their majority, one after the other. Each goes to its survivors,
 * all of which take part in every round. They end up with the newest record of each key that any of
 * them, or any store that was set aside, has.
 *
 * <p>The records are copied under the old members, which can make no quorum. So nobody serves the
 * range meanwhile, and a rescue that is cut short leaves it just as stuck. Only then do the
 * survivors get a group of their own, which the range's owner takes over like any other.
 */
public final class RangeRecovery {
  private final Rounds rounds;
  private final KnownGroups knownGroups;
  private final Ports ports;
  private final Settings settings;

  public RangeRecovery(Rounds rounds, KnownGroups knownGroups, Ports ports, Settings settings) {
    this.rounds = rounds;
    this.knownGroups = knownGroups;
    this.ports = ports;
    this.settings = settings;
  }

  /** A range with no survivor starts again on the heir. All ballots are above the floor. */
  public void run(
      Iterator<StuckRange> ranges,
      int floor,
      Peer heir,
      List<SetAsideCopy> setAside,
      Runnable then,
      Runnable failed) {
    knownGroups.skipPast(floor);
    if (!ranges.hasNext()) {
      ports.scheduler().execute(then);
      return;
    }
    Ballot ballot = knownGroups.nextBallot(ports.random());
    Invariants.check(ballot.isAboveOrLast(floor), "recovery: a rescue's ballot is above the floor");
    Runnable next = () -> run(ranges, floor, heir, setAside, then, failed);
    new Rescue(ranges.next(), ballot, heir, setAside, next, failed).start();
  }

  private final class Rescue {
    private final StuckRange stuck;
    private final Ballot ballot;
    private final WonBallot wonBallot;
    private final List<Peer> keepers;
    private final List<SetAsideCopy> setAside;
    private final Key firstKey;
    private final Runnable succeeded;
    private final Runnable failed;

    Rescue(
        StuckRange stuck,
        Ballot ballot,
        Peer heir,
        List<SetAsideCopy> setAside,
        Runnable succeeded,
        Runnable failed) {
      this.stuck = stuck;
      this.ballot = ballot;
      this.wonBallot = new WonBallot(ballot, settings.sequenceLimit());
      this.keepers = stuck.survivors().isEmpty() ? List.of(heir) : stuck.survivors();
      this.setAside = setAside.stream().filter(copy -> copy.mayHelp(stuck)).toList();
      this.firstKey = Key.firstAt(stuck.range().first());
      this.succeeded = succeeded;
      this.failed = failed;
    }

    void start() {
      ask(new Prepare(stuck.range(), ballot), this::onPromised);
    }

    private void onPromised(QuorumTracker<Promised> tracker) {
      Group old = stuck.group();
      if (tracker.replies().stream()
          .flatMap(reply -> reply.acceptorStates().stream())
          .anyMatch(run -> isNewer(run.value().group()))) {
        failed.run();
      } else if (old == null && setAside.isEmpty()) {
        finish();
      } else {
        Group same =
            old == null
                ? new Group(wonBallot.nextTerm(), List.of(nobody()), List.of())
                : new Group(wonBallot.nextTerm(), old.old(), old.next());
        if (stuck.survivors().isEmpty()) {
          // The heir may have records from an earlier time in the group, stale and incomplete.
          tell(new Release(stuck.range(), same), () -> restore(same, 0, firstKey, this::finish));
        } else {
          Runnable merge = () -> merge(same, firstKey);
          tell(new Install(stuck.range(), same), () -> restore(same, 0, firstKey, merge));
        }
      }
    }

    private Peer nobody() {
      return new Peer(StuckRange.NOBODY, keepers.get(0).address(), 0);
    }

    private boolean isNewer(@Nullable Group group) {
      return group != null && (stuck.group() == null || group.term().isAfter(stuck.group().term()));
    }

    /** Copies the set-aside stores to the keepers, from this one and this key on. */
    private void restore(Group group, int store, @Nullable Key from, Runnable then) {
      if (store == setAside.size()) {
        then.run();
      } else if (from == null) {
        restore(group, store + 1, firstKey, then);
      } else {
        Consumer<Message> onPage =
            reply -> {
              if (reply instanceof Scanned page) {
                tell(writeOf(page, group), () -> restore(group, store, page.next(), then));
              } else {
                failed.run();
              }
            };
        setAside.get(store).scan().accept(Span.restOf(stuck.range(), from, settings), onPage);
      }
    }

    /**
     * Restamps records from above this ballot, which would outrank later writes. A store may hold
     * them if its promises are unreadable.
     */
    private Write writeOf(Scanned page, Group group) {
      Stamp limit = Stamp.of(ballot, 0);
      return new Write(
          page.records().stream()
              .map(r -> r.stamp().isAfter(limit) ? r.restamped(wonBallot.nextStamp()) : r)
              .map(record -> new Write.Entry(group.term(), record))
              .toList());
    }

    /** Gives every keeper the newest record of each key from this one on. */
    private void merge(Group group, @Nullable Key from) {
      if (from == null) {
        finish();
        return;
      }
      ask(
          new Select(group.term(), Span.restOf(stuck.range(), from, settings), ReadBudget.NO_LIMIT),
          tracker -> {
            if (QuorumPage.largestOverLimit(tracker).isPresent()) {
              failed.run();
              return;
            }
            QuorumPage page = QuorumPage.merge(tracker);
            AllOf.run(
                page.unsettled(holders -> Group.areAllAmong(keepers, holders)),
                (key, copied, notCopied) ->
                    rounds.tell(
                        keepers, Write.of(group.term(), page.newest(key)), copied, notCopied),
                () -> merge(group, page.next()),
                failed);
          });
    }

    private void finish() {
      Group own = new Group(wonBallot.nextTerm(), keepers, List.of());
      tell(
          new Install(stuck.range(), own),
          () -> {
            ports.events().report(Event.RESCUE, stuck);
            succeeded.run();
          });
    }

    private void tell(Request<Ack> request, Runnable then) {
      rounds.tell(keepers, request, then, failed);
    }

    private <R extends Message> void ask(Request<R> request, Consumer<QuorumTracker<R>> then) {
      QuorumTracker<R> tracker = QuorumTracker.all(keepers);
      rounds.ask(tracker, request, QuorumTracker.ifReached(() -> then.accept(tracker), failed));
    }
  }
}
