package chord.core.replication.leader.register;

import static java.util.Objects.requireNonNull;

import chord.core.clock.RingClock.Verdict;
import chord.core.id.Bytes;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.id.RangeMap.Run;
import chord.core.port.Message;
import chord.core.replication.CommandOutcome.Names;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.NameSpan;
import chord.core.replication.ReplicaMessage.FromIndex;
import chord.core.replication.ReplicaMessage.Named;
import chord.core.replication.ReplicaMessage.SelectNames;
import chord.core.replication.leader.quorum.Leadership;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.replication.leader.quorum.QuorumTracker;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.rpc.AllOf;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Reads one page of a {@link NameSpan} in all the ranges that this node leads. Each member is asked
 * once for all of them that it holds, so that it scans its index once. As in a {@link PageRead}, a
 * key on which no quorum agrees is settled in its queue.
 */
public final class NameRead {
  private final Rounds rounds;
  private final Registers registers;
  private final Leadership leadership;
  private final MemberHealth health;
  private final Expiry expiry;

  public NameRead(
      Rounds rounds,
      Registers registers,
      Leadership leadership,
      MemberHealth health,
      Expiry expiry) {
    this.rounds = rounds;
    this.registers = registers;
    this.leadership = leadership;
    this.health = health;
    this.expiry = expiry;
  }

  /**
   * Replies with {@link Names} of ranges that include the point, or with a refusal. If the round
   * for all ranges fails, as when one has just got a new term, it reads only the point's.
   */
  public void list(Point point, NameSpan span, Consumer<Message> reply) {
    if (leadership.at(point) == null) {
      reply.accept(registers.notLeader(Key.firstAt(point)));
      return;
    }
    List<LedRange> all = leadership.overlapping(Range.ALL);
    List<Peer> members = new ArrayList<>();
    all.forEach(led -> members.addAll(Group.without(led.group().members(), members)));
    rounds.askEach(
        new QuorumTracker<FromIndex>(
            members, answered -> all.stream().allMatch(led -> led.group().isQuorum(answered))),
        member -> request(all, member, span),
        tracker -> {
          if (tracker.isReached()) {
            merge(point, all, tracker, reply);
          } else {
            listAlone(point, span, reply);
          }
        });
  }

  private void listAlone(Point point, NameSpan span, Consumer<Message> reply) {
    LedRange led = leadership.at(point);
    if (led == null) {
      refuse(point, reply);
      return;
    }
    QuorumTracker<FromIndex> tracker = QuorumTracker.quorum(led.group());
    rounds.read(
        led,
        point,
        tracker,
        member -> request(List.of(led), member, span),
        QuorumTracker.ifReached(
            () -> merge(point, List.of(led), tracker, reply), () -> refuse(point, reply)));
  }

  private static SelectNames request(List<LedRange> ranges, Peer member, NameSpan span) {
    return new SelectNames(
        ranges.stream()
            .filter(led -> led.group().includes(member))
            .map(led -> new Run<>(led.range(), led.term()))
            .toList(),
        span);
  }

  private void merge(
      Point point, List<LedRange> read, QuorumTracker<FromIndex> tracker, Consumer<Message> reply) {
    if (!tracker.replies().stream().allMatch(Named.class::isInstance)) {
      reply.accept(Names.UNINDEXED);
      return;
    }
    Bytes through = null;
    NavigableMap<Bytes, NewestRecord> rows = new TreeMap<>();
    for (int i = 0; i < tracker.replies().size(); i++) {
      Named page = (Named) tracker.replies().get(i);
      through = NameSpan.earlier(through, page.through());
      for (KeyRecord record : page.records()) {
        rows.computeIfAbsent(record.key().name(), name -> new NewestRecord())
            .add(tracker.accepted().get(i), record, false);
      }
    }
    Bytes end = through;
    List<Range> ranges = read.stream().map(LedRange::range).toList();
    settle(
        read,
        (end == null ? rows : rows.headMap(end, true)).values(),
        live -> reply.accept(new Names(live, end, ranges)),
        () -> refuse(point, reply));
  }

  /** Settles the keys that have an intent, may have expired, or on which no quorum agrees. */
  private void settle(
      List<LedRange> read,
      Collection<NewestRecord> rows,
      Consumer<List<KeyRecord>> then,
      Runnable failed) {
    RangeMap<Group> groups = new RangeMap<>();
    read.forEach(led -> groups.put(led.range(), led.group()));
    NavigableMap<Bytes, KeyRecord> live = new TreeMap<>();
    Consumer<KeyRecord> keep =
        record -> {
          if (!record.isTombstone()) {
            live.put(record.key().name(), record.withoutBytes());
          }
        };
    List<Key> unsettled = new ArrayList<>();
    for (NewestRecord row : rows) {
      KeyRecord record = requireNonNull(row.record());
      Group group = groups.get(record.key().point());
      if (group != null
          && group.isQuorum(row.holders())
          && record.intent() == null
          && expiry.judge(record) == Verdict.AHEAD) {
        keep.accept(record);
      } else {
        unsettled.add(record.key());
      }
    }
    AllOf.Step<Key> settle =
        (key, settled, lost) -> {
          LedRange led = leadership.at(key.point());
          if (led == null) {
            lost.run();
          } else {
            registers.reading(led, keep).run(key, settled, lost);
          }
        };
    AllOf.run(unsettled, settle, () -> then.accept(List.copyOf(live.values())), failed);
  }

  private void refuse(Point point, Consumer<Message> reply) {
    LedRange led = leadership.at(point);
    reply.accept(
        led == null ? registers.notLeader(Key.firstAt(point)) : health.refusal(led.group()));
  }
}
