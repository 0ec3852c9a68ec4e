package chord.core.replication.leader.quorum;

import chord.core.port.Scheduler;
import chord.core.replication.Group;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.leader.quorum.Rounds.Subject;
import chord.core.rpc.RpcMessage.Ack;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Lets the writes that are ready at the same moment share one round, if they need the same quorums.
 * Each keeps its own stamp and its range's term.
 *
 * <p>A replica takes all of a round's writes or none, so one range that has been lost could fail
 * them all. If a shared round fails after a refusal, each of its writes gets a round of its own.
 */
public final class SharedWrites {
  private static final class Batch {
    final Group group;
    final List<Subject> subjects = new ArrayList<>();
    final List<Write.Entry> entries = new ArrayList<>();
    final List<Consumer<QuorumTracker<Ack>>> waiters = new ArrayList<>();
    int bytes;

    Batch(Group group) {
      this.group = group;
    }
  }

  private final Rounds rounds;
  private final Scheduler scheduler;
  private List<Batch> open = new ArrayList<>();

  public SharedWrites(Rounds rounds, Scheduler scheduler) {
    this.rounds = rounds;
    this.scheduler = scheduler;
  }

  /** Sends the record to every member. The tracker that it hands over may be others' too. */
  public void write(LedRange led, KeyRecord record, Consumer<QuorumTracker<Ack>> done) {
    if (open.isEmpty()) {
      scheduler.execute(this::sendAll);
    }
    Write.Entry entry = new Write.Entry(led.term(), record);
    Batch batch = batchFor(led.group(), entry.stored().weight());
    batch.subjects.add(new Subject(led, record.key().point()));
    batch.entries.add(entry);
    batch.waiters.add(done);
    batch.bytes += entry.stored().weight();
  }

  /** Only a group's latest batch takes more, so that a replica gets a range's stamps in order. */
  private Batch batchFor(Group group, int weight) {
    int latest = open.size() - 1;
    while (latest >= 0 && !open.get(latest).group.hasSameMembers(group)) {
      latest--;
    }
    if (latest >= 0 && open.get(latest).bytes + weight <= WriteBatcher.BUNDLE_BYTES) {
      return open.get(latest);
    }
    Batch batch = new Batch(group);
    open.add(batch);
    return batch;
  }

  private void sendAll() {
    List<Batch> leaving = open;
    open = new ArrayList<>();
    for (Batch batch : leaving) {
      rounds.change(
          batch.subjects,
          QuorumTracker.quorum(batch.group),
          new Write(batch.entries),
          tracker -> onEnded(batch, tracker));
    }
  }

  private void onEnded(Batch batch, QuorumTracker<Ack> shared) {
    boolean tryAlone = !shared.isReached() && shared.wasRefused() && batch.waiters.size() > 1;
    for (int i = 0; i < batch.waiters.size(); i++) {
      if (tryAlone) {
        QuorumTracker<Ack> alone = QuorumTracker.quorum(batch.group);
        if (!shared.hadNoEffect()) {
          alone.doubt();
        }
        Write write = new Write(List.of(batch.entries.get(i)));
        rounds.change(List.of(batch.subjects.get(i)), alone, write, batch.waiters.get(i));
      } else {
        batch.waiters.get(i).accept(shared);
      }
    }
  }
}
