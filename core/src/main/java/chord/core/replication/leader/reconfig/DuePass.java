package chord.core.replication.leader.reconfig;

import chord.core.id.Bytes;
import chord.core.id.Peer;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.Due;
import chord.core.replication.ReplicaMessage.FromIndex;
import chord.core.replication.ReplicaMessage.SelectDue;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.QuorumTracker;
import chord.core.replication.leader.quorum.RepairBacklog;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.replication.leader.register.Expiry;
import chord.core.replication.leader.register.Registers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Deletes a led range's expired values and purges its tombstones. The members find them in their
 * indexes, so the pass reads no other record. It also learns when the next deadline is.
 */
final class DuePass {
  /** How a pass ended, if it did not fail. */
  enum Result {
    DONE,
    /** It has done enough for one turn, and a move may be waiting. */
    UNFINISHED,
    /** A member has yet to build its indexes. */
    UNINDEXED
  }

  /** The most pages that have work. Their records go, so the next pass need not remember them. */
  private static final int PAGES = 32;

  private final Rounds rounds;
  private final Registers registers;
  private final Purge purge;
  private final RepairBacklog backlog;
  private final Expiry expiry;
  private final List<Peer> members;
  private final boolean complete;
  private LedRange led;
  private BiConsumer<LedRange, Result> then = (renewed, result) -> {};
  private Runnable failed = () -> {};
  private int pages;

  /** The members are those that answer. Each must have just installed the range's term. */
  DuePass(
      LedRange led,
      List<Peer> members,
      Rounds rounds,
      Registers registers,
      Purge purge,
      RepairBacklog backlog,
      Expiry expiry) {
    this.led = led;
    this.members = members;
    this.complete = members.size() == led.group().members().size();
    this.rounds = rounds;
    this.registers = registers;
    this.purge = purge;
    this.backlog = backlog;
    this.expiry = expiry;
  }

  /** Hands over the range at its latest term. */
  void start(BiConsumer<LedRange, Result> then, Runnable failed) {
    this.then = then;
    this.failed = failed;
    read(Bytes.EMPTY);
  }

  private void read(Bytes from) {
    Consumer<Runnable> pace = registers.throttle().page();
    SelectDue select = new SelectDue(led.term(), led.range(), expiry.passed(), complete, from);
    QuorumTracker<FromIndex> tracker = QuorumTracker.all(members);
    Runnable onPages =
        () -> {
          if (tracker.replies().stream().allMatch(Due.class::isInstance)) {
            collect(tracker.replies().stream().map(Due.class::cast).toList(), pace);
          } else {
            then.accept(led, Result.UNINDEXED);
          }
        };
    rounds.read(
        led,
        led.range().first(),
        tracker,
        peer -> select,
        QuorumTracker.ifReached(onPages, failed));
  }

  /** Every transaction with a token leaves a decision, so those take a shorter way out. */
  private void collect(List<Due> replies, Consumer<Runnable> pace) {
    Map<KeyRecord, Integer> holders = new LinkedHashMap<>();
    for (Due page : replies) {
      backlog.noteDeadline(led.range(), page.nextDeadline());
      page.records().forEach(record -> holders.merge(record, 1, Integer::sum));
    }
    List<KeyRecord> decisions = new ArrayList<>();
    Set<Key> garbage = new LinkedHashSet<>();
    holders.forEach(
        (record, count) -> {
          if (count == led.group().members().size() && Purge.isExpiredDecision(record, expiry)) {
            decisions.add(record);
          } else {
            garbage.add(record.key());
          }
        });
    pages += holders.isEmpty() ? 0 : 1;
    Optional<Bytes> next =
        replies.stream().map(Due::next).filter(Objects::nonNull).min(Comparator.naturalOrder());
    Consumer<LedRange> goOn =
        renewed -> {
          led = renewed;
          if (next.isEmpty() || pages >= PAGES) {
            then.accept(led, next.isEmpty() ? Result.DONE : Result.UNFINISHED);
          } else {
            pace.accept(() -> read(next.get()));
          }
        };
    purge.removeExpiredDecisions(
        led,
        decisions,
        () -> purge.collect(led, List.copyOf(garbage), members, goOn, failed),
        failed);
  }
}
