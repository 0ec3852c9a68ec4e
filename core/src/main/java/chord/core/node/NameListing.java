package chord.core.node;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.port.Scheduler;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.Names;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.NameSpan;
import chord.core.replication.Recipient;
import java.time.Duration;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers one page of keys in the order of their names. Keys lie where their hashes are, so every
 * leader has some of the page.
 *
 * <p>A <em>lap</em> asks the leader of the first point that no answer has covered, until the ring
 * is covered. The page then ends where the shortest answer does, and each leader is asked for no
 * more than that. So the page lacks no key up to its end, and the memory is that of two pages.
 */
final class NameListing {
  private final Coordinator coordinator;
  private final Scheduler scheduler;
  private final Settings settings;
  private final NameSpan span;
  private final Duration timeout;
  private final long began;
  private final Consumer<CommandOutcome> done;
  private final NavigableMap<Bytes, KeyRecord> found = new TreeMap<>();
  private final RangeMap<Boolean> uncovered = new RangeMap<>();
  private @Nullable Bytes through;
  private Bytes lapAfter = Bytes.EMPTY;
  private int lapLimit;
  private boolean full;

  NameListing(
      Coordinator coordinator,
      Scheduler scheduler,
      Settings settings,
      NameSpan span,
      Duration timeout,
      Consumer<CommandOutcome> done) {
    this.coordinator = coordinator;
    this.scheduler = scheduler;
    this.settings = settings;
    this.span = span;
    this.timeout = timeout;
    this.began = scheduler.nanoTime();
    this.done = done;
  }

  void start() {
    startLap(span.after());
  }

  private void startLap(Bytes after) {
    lapAfter = after;
    lapLimit = span.limit() - found.size();
    through = span.through();
    uncovered.put(Range.ALL, true);
    ask();
  }

  private void ask() {
    Key first = Key.firstAt(requireNonNull(uncovered.firstWithin(Range.ALL)).first());
    NameSpan rest = new NameSpan(span.prefix(), lapAfter, through, lapLimit);
    coordinator.send(new Command.ListNames(first, rest), timeLeft(), Recipient.ANY, this::onAnswer);
  }

  private void onAnswer(CommandOutcome outcome) {
    Duration pause = settings.probeTimeout().dividedBy(4);
    if (outcome instanceof Names names) {
      add(names);
      goOn();
    } else if (outcome.equals(Names.UNINDEXED) && timeLeft().compareTo(pause.multipliedBy(2)) > 0) {
      scheduler.after(pause, this::ask);
    } else {
      done.accept(outcome);
    }
  }

  private void add(Names names) {
    names.ranges().forEach(uncovered::remove);
    names.records().forEach(record -> found.put(record.key().name(), record));
    through = NameSpan.earlier(through, names.through());
    cut();
    int keys = 0;
    long weight = 0;
    full = false;
    for (KeyRecord record : found.values()) {
      weight += record.weight();
      full = ++keys >= span.limit() || weight >= NameSpan.MOST_BYTES;
      if (full) {
        through = keys < found.size() ? record.key().name() : through;
        break;
      }
    }
    cut();
  }

  private void cut() {
    if (through != null) {
      found.tailMap(through, false).clear();
    }
  }

  /** A short page gets another lap, unless tombstones have already taken much of the time. */
  private void goOn() {
    if (uncovered.size() > 0) {
      ask();
    } else if (through == null
        || through.equals(span.through())
        || full
        || scheduler.nanoTime() - began > timeout.toNanos() / 4) {
      done.accept(new Names(List.copyOf(found.values()), through, List.of(Range.ALL)));
    } else {
      startLap(through);
    }
  }

  private Duration timeLeft() {
    return Duration.ofNanos(Math.max(0, timeout.toNanos() - (scheduler.nanoTime() - began)));
  }
}
