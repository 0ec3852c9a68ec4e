package chord.core.replication.leader.reconfig;

import static chord.core.replication.leader.quorum.QuorumTracker.ifReached;

import chord.core.Settings;
import chord.core.clock.RingClock.Verdict;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.Digest;
import chord.core.replication.ReplicaMessage.Digested;
import chord.core.replication.Span;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.replication.leader.quorum.QuorumTracker;
import chord.core.replication.leader.quorum.RepairBacklog;
import chord.core.replication.leader.quorum.RepairBacklog.Need;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.replication.leader.register.Expiry;
import chord.core.replication.leader.register.QuorumPage;
import chord.core.replication.leader.register.Registers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One pass over the parts of a led range that the {@link RepairBacklog} has marked. It compares the
 * members' digests page by page, copies the pages on which they differ, and purges the tombstones
 * and expired records that it meets. While a member is silent no tombstone can be purged, but
 * expired values are still replaced by tombstones, which frees their room. It also finds what
 * transactions have left unfinished. Where only deadlines or deletes call for a pass, a {@link
 * DuePass} does the work instead, and no page is compared.
 *
 * <p>A pass covers only so many pages, and the marks remember the rest. So a failure costs little,
 * and a move never waits long behind it.
 */
public final class AntiEntropy implements MaintenanceScheduler.Task {
  private static final int PAGES = 32;

  /**
   * A digest costs little beside its round. So while the members agree, each page has twice the
   * records of the last, up to this many times the usual number.
   */
  private static final int WIDEST = 8;

  private final Rounds rounds;
  private final Registers registers;
  private final RangeCopy copy;
  private final Purge purge;
  private final RepairBacklog backlog;
  private final MemberHealth health;
  private final Expiry expiry;
  private final Events events;
  private final Settings settings;
  private final List<Peer> members;
  private final boolean complete;
  private final List<Key> garbage = new ArrayList<>();
  private final List<Range> covered = new ArrayList<>();
  private List<Need> needs;
  private LedRange led;
  private Runnable succeeded = () -> {};
  private Runnable failed = () -> {};
  private long pass;
  private int pages;
  private int width = 1;

  public AntiEntropy(
      LedRange led,
      Rounds rounds,
      Registers registers,
      RangeCopy copy,
      Purge purge,
      RepairBacklog backlog,
      MemberHealth health,
      Expiry expiry,
      Events events,
      Settings settings) {
    this.led = led;
    this.rounds = rounds;
    this.registers = registers;
    this.copy = copy;
    this.purge = purge;
    this.backlog = backlog;
    this.health = health;
    this.expiry = expiry;
    this.events = events;
    this.settings = settings;
    this.members = health.answering(led.group().members());
    this.complete = members.size() == led.group().members().size();
    this.needs = complete ? List.of(Need.values()) : List.of(Need.LAG, Need.EXPIRY);
  }

  /**
   * A member that has only just gone silent is worth waiting for: one pass then does for all. But a
   * long repair delay must not hold up expiry.
   */
  @Override
  public boolean isDue() {
    Group group = led.group();
    Duration wait = Collections.min(List.of(settings.repairAfter(), settings.purgeAfter()));
    return backlog.first(needs, led.range()) != null
        && !group.isJoint()
        && group.isQuorum(members)
        && group.members().stream()
            .allMatch(m -> m.isAmong(members) || health.hasBeenSilentFor(m, wait));
  }

  /** Installs a new term first, so that no write that was given up can land behind the pass. */
  @Override
  public void start(Runnable succeeded, Runnable failed) {
    this.succeeded = succeeded;
    this.failed = failed;
    pass = backlog.beginPass();
    rounds.renewTerm(led, members, underNewTerm(this::collectWhatIsDue), failed);
  }

  private void collectWhatIsDue() {
    Key first = Key.firstAt(led.range().first());
    List<Need> due = complete ? List.of(Need.EXPIRY, Need.PURGE) : List.of(Need.EXPIRY);
    List<Need> others = needs.stream().filter(need -> !due.contains(need)).toList();
    if (backlog.first(due, led.range()) == null) {
      needs = others;
      goOnFrom(first);
      return;
    }
    BiConsumer<LedRange, DuePass.Result> then =
        (renewed, result) -> {
          led = renewed;
          if (result == DuePass.Result.DONE) {
            backlog.clear(due, led.range(), pass);
          }
          if (!complete) {
            // A read that finds a value expired leaves a tombstone too.
            backlog.note(Need.PURGE, led.range(), led.range());
          }
          needs = result == DuePass.Result.UNINDEXED ? needs : others;
          goOnFrom(first);
        };
    new DuePass(led, members, rounds, registers, purge, backlog, expiry).start(then, failed);
  }

  private Consumer<LedRange> underNewTerm(Runnable then) {
    return renewed -> {
      led = renewed;
      then.run();
    };
  }

  private void goOnFrom(Key from) {
    Range marked = backlog.first(needs, new Range(from.point(), led.range().last()));
    boolean pageOfGarbage = garbage.size() >= settings.pageRecords();
    if (marked == null || ((pages >= PAGES || pageOfGarbage) && !covered.isEmpty())) {
      collectGarbage(this::end);
    } else if (pageOfGarbage) {
      // One point can hold any number of keys, and a mark cannot remember a part of a point.
      collectGarbage(() -> goOnFrom(from));
    } else {
      pages++;
      Key start = marked.first().equals(from.point()) ? from : Key.firstAt(marked.first());
      compare(Span.restOf(marked, start, settings));
    }
  }

  private void compare(Span span) {
    Consumer<Runnable> pace = registers.throttle().page();
    Consumer<@Nullable Key> goOn = next -> pace.accept(() -> afterPage(span, next));
    QuorumTracker<Digested> tracker = QuorumTracker.all(members);
    Runnable onDigests =
        () -> {
          if (tracker.replies().stream().distinct().count() == 1) {
            width = Math.min(WIDEST, 2 * width);
            onAgreed(tracker.replies().get(0), goOn);
          } else {
            width = 1;
            copy.page(led, members, span, page -> onCopied(page, goOn), failed);
          }
        };
    Digest digest = new Digest(led.term(), span.withSize(width * span.records(), span.bytes()));
    rounds.read(led, span.low().point(), tracker, peer -> digest, ifReached(onDigests, failed));
  }

  /** Every transaction with a token leaves a decision, so those take a shorter way out. */
  private void onAgreed(Digested page, Consumer<@Nullable Key> goOn) {
    List<KeyRecord> expiredDecisions = new ArrayList<>();
    for (KeyRecord record : page.upkeep()) {
      if (complete && Purge.isExpiredDecision(record, expiry)) {
        expiredDecisions.add(record);
      } else {
        inspect(record);
      }
    }
    purge.removeExpiredDecisions(led, expiredDecisions, () -> goOn.accept(page.next()), failed);
  }

  private void onCopied(QuorumPage page, Consumer<@Nullable Key> goOn) {
    page.unsettled(holders -> Group.areAllAmong(members, holders))
        .forEach(key -> events.report(Event.REPAIR, key.point()));
    page.records().forEach(this::inspect);
    goOn.accept(page.next());
  }

  /**
   * An unfinished record is settled along with the garbage, which makes it known. What the page
   * says of it was read without the key's lock, and may be out of date.
   */
  private void inspect(KeyRecord record) {
    registers.intents().noteDecision(record);
    if (record.isUnfinished()) {
      garbage.add(record.key());
    } else if (!record.isTombstone() && expiry.judge(record) != Verdict.PASSED) {
      backlog.noteExpiring(led.range(), record);
    } else if (complete || !record.isTombstone()) {
      garbage.add(record.key());
    }
  }

  private void afterPage(Span span, @Nullable Key next) {
    Point first = span.low().point();
    if (next == null) {
      covered.add(span.range());
    } else if (!next.point().equals(first)) {
      covered.add(new Range(first, next.point().previous()));
    }
    if (next == null && span.range().last().equals(led.range().last())) {
      collectGarbage(this::end);
    } else {
      goOnFrom(next != null ? next : Key.firstAt(span.range().last().next()));
    }
  }

  private void collectGarbage(Runnable then) {
    List<Key> keys = List.copyOf(garbage);
    garbage.clear();
    purge.collect(led, keys, members, underNewTerm(then), failed);
  }

  private void end() {
    for (Range range : covered) {
      backlog.clear(needs, range, pass);
      registers.intents().onSearched(range, led.wonBallot());
      if (!complete) {
        backlog.note(Need.ABSENCE, range, led.range());
      }
    }
    succeeded.run();
  }
}
