package chord.core.table.leader;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.port.Scheduler;
import chord.core.replication.CommandOutcome.Listing;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReadBudget;
import chord.core.replication.Span;
import chord.core.replication.leader.LeaderApi;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Runs a cleaner's steps one at a time, giving way to clients and backing off after a failure. It
 * also holds what the cleaner has yet to look at: the spans of keys in the present scan, which it
 * lists a page a step, and the ranges that are due for the next scan. What this node no longer
 * leads is left to its next leader, whose takeover starts a scan.
 */
final class BackgroundScan {
  /** One way to read a page. */
  private interface Lister {
    void list(Span span, Consumer<Listing> then, Runnable failed);
  }

  private final Scheduler scheduler;
  private final Settings settings;
  private final LeaderApi leaderApi;
  private final Runnable step;
  private final Deque<Span> spans = new ArrayDeque<>();
  private final RangeMap<Boolean> due = new RangeMap<>();
  private Consumer<Runnable> pace = Runnable::run;
  private boolean awake;
  private boolean failed;
  private int failures;

  /** Each run of the step must lead to {@link #endStep}, {@link #failStep} or {@link #sleep}. */
  BackgroundScan(Scheduler scheduler, Settings settings, LeaderApi leaderApi, Runnable step) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.leaderApi = leaderApi;
    this.step = step;
  }

  void wake() {
    if (!awake) {
      awake = true;
      scheduler.after(settings.probeTimeout(), this::beginStep);
    }
  }

  void sleep() {
    awake = false;
  }

  void markDue(Range range) {
    due.put(range, true);
    wake();
  }

  boolean hasDue() {
    return due.size() > 0;
  }

  List<Range> takeDue() {
    List<Range> taken = due.runs().stream().map(RangeMap.Run::range).toList();
    due.remove(Range.ALL);
    return taken;
  }

  void add(Range range, int space) {
    Span span = Pacing.page(settings, Key.firstAt(range.first()), space, Bytes.EMPTY);
    spans.add(span.upTo(range.last()));
  }

  boolean isEmpty() {
    return spans.isEmpty();
  }

  /** Hands over the next page's keys, or else ends the step. A page that fails is tried last. */
  void nextPage(Consumer<List<Key>> then) {
    next(
        leaderApi::listKeys, records -> then.accept(records.stream().map(KeyRecord::key).toList()));
  }

  /** The same for the live records that a quorum has, with their values. */
  void nextRecords(Consumer<List<KeyRecord>> then) {
    next(this::listRecords, then);
  }

  private void listRecords(Span span, Consumer<Listing> then, Runnable failed) {
    leaderApi.list(
        span,
        ReadBudget.NO_LIMIT,
        answer -> {
          if (answer instanceof Listing listing) {
            then.accept(listing);
          } else {
            failed.run();
          }
        });
  }

  private void next(Lister lister, Consumer<List<KeyRecord>> then) {
    Span rest = spans.remove();
    Range led = leaderApi.firstLed(rest.range());
    if (led == null) {
      endStep();
      return;
    }
    Span span = led.contains(rest.low().point()) ? rest : rest.from(Key.firstAt(led.first()));
    lister.list(
        span,
        listing -> {
          if (listing.next() != null) {
            spans.addFirst(span.from(listing.next()));
          }
          then.accept(listing.records());
        },
        () -> {
          spans.addLast(span);
          failStep();
        });
  }

  /** Does the work for each key, and then ends the step. */
  void forEach(List<Key> keys, BiConsumer<Key, Runnable> work) {
    Pacing.each(settings, keys, work, this::endStep);
  }

  /** Part of the running step has failed, so the next will wait. */
  void noteFailure() {
    failed = true;
  }

  void failStep() {
    noteFailure();
    endStep();
  }

  void endStep() {
    failures = failed ? failures + 1 : 0;
    if (failed) {
      scheduler.after(Pacing.backoff(settings, failures), this::beginStep);
    } else {
      pace.accept(this::beginStep);
    }
  }

  private void beginStep() {
    pace = leaderApi.pace();
    failed = false;
    step.run();
  }
}
