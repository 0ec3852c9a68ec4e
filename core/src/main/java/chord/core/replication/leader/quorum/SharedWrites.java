package chord.core.replication.leader.quorum;

import chord.core.id.Peer;
import chord.core.port.Scheduler;
import chord.core.replication.Group;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.leader.quorum.Reactions.Subject;
import chord.core.rpc.RpcMessage.Ack;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Lets the writes that are ready at the same moment share one round, if they need the same quorums.
 * Each keeps its own stamp and its range's term.
 *
 * <p>A replica takes all of a round's writes or none, so one range that has been lost could fail
 * them all. So at the first refusal a shared round is <em>split</em>: each write is sent again in a
 * round of its own, and that decides its outcome.
 */
public final class SharedWrites {
  private final Rounds rounds;
  private final OpenBatches<Batch> batches;

  public SharedWrites(Rounds rounds, Scheduler scheduler) {
    this.rounds = rounds;
    this.batches = new OpenBatches<>(scheduler, Batch::send);
  }

  /**
   * Sends the record to every member, and waits for a quorum that includes those named. The tracker
   * that it hands over may be others' too.
   */
  public void write(
      LedRange led, KeyRecord record, List<Peer> including, Consumer<QuorumTracker<Ack>> done) {
    Write.Entry entry = new Write.Entry(led.term(), record);
    batchFor(led.group(), including, entry.stored().weight())
        .add(new Subject(led, record.key().point()), entry, done);
  }

  /** Only a group's latest batch takes more, so that a replica gets a range's stamps in order. */
  private Batch batchFor(Group group, List<Peer> including, int weight) {
    Batch latest = batches.latest(batch -> batch.group.hasSameMembers(group));
    return latest != null && latest.takes(including, weight)
        ? latest
        : batches.open(new Batch(group, including));
  }

  private final class Batch {
    private final Group group;
    private final List<Peer> including;
    private final QuorumTracker<Ack> shared;
    private final List<Subject> subjects = new ArrayList<>();
    private final List<Write.Entry> entries = new ArrayList<>();

    /** Empty once the round has ended or has been split. */
    private final List<Consumer<QuorumTracker<Ack>>> waiters = new ArrayList<>();

    private int bytes;

    Batch(Group group, List<Peer> including) {
      this.group = group;
      this.including = including;
      this.shared = QuorumTracker.quorum(group, including);
    }

    boolean takes(List<Peer> needed, int weight) {
      return including.equals(needed) && bytes + weight <= WriteBatcher.BUNDLE_BYTES;
    }

    void add(Subject subject, Write.Entry entry, Consumer<QuorumTracker<Ack>> done) {
      subjects.add(subject);
      entries.add(entry);
      waiters.add(done);
      bytes += entry.stored().weight();
    }

    void send() {
      rounds.changeTogether(subjects, shared, new Write(entries), this::split, this::onEnded);
    }

    private void onEnded(QuorumTracker<Ack> tracker) {
      waiters.forEach(waiter -> waiter.accept(tracker));
      waiters.clear();
    }

    /** False if it has only one write, or has ended. */
    private boolean split() {
      if (waiters.size() <= 1) {
        return false;
      }
      for (int i = 0; i < waiters.size(); i++) {
        Consumer<QuorumTracker<Ack>> waiter = waiters.get(i);
        Consumer<QuorumTracker<Ack>> done =
            alone -> {
              if (!shared.hadNoEffect()) {
                alone.doubt();
              }
              waiter.accept(alone);
            };
        Write write = new Write(List.of(entries.get(i)));
        rounds.change(subjects.get(i), QuorumTracker.quorum(group, including), write, done);
      }
      waiters.clear();
      return true;
    }
  }
}
