package chord.adapter.access;

import chord.core.id.Bytes;
import chord.core.id.Range;
import chord.core.node.Node;
import chord.core.port.Scheduler;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.Names;
import chord.core.replication.KeyRecord;
import chord.core.replication.NameSpan;
import chord.core.user.Rights;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lists one page of keys by name for a user with limited rights. It lists each readable prefix in
 * turn, so others' keys cost it nothing, and it ends only at a name that the user may read.
 */
final class ReadableNames {
  private final Node node;
  private final Scheduler scheduler;
  private final Rights rights;
  private final NameSpan span;
  private final long deadline;
  private final Consumer<CommandOutcome> done;
  private final Deque<Bytes> prefixes;

  ReadableNames(
      Node node,
      Scheduler scheduler,
      Rights rights,
      NameSpan span,
      Duration timeout,
      Consumer<CommandOutcome> done) {
    this.node = node;
    this.scheduler = scheduler;
    this.rights = rights;
    this.span = span;
    this.deadline = scheduler.nanoTime() + timeout.toNanos();
    this.done = done;
    this.prefixes = new ArrayDeque<>(rights.readableWithin(span.prefix()));
    prefixes.removeIf(
        prefix -> prefix.compareTo(span.after()) < 0 && !span.after().startsWith(prefix));
  }

  void start() {
    if (prefixes.isEmpty()) {
      scheduler.execute(() -> end(List.of(), null));
    } else {
      read(span.after());
    }
  }

  private void read(Bytes after) {
    // Among keys that are filtered, a small limit would take many rounds.
    Bytes prefix = prefixes.getFirst();
    int limit = rights.mayReadAll(prefix) ? span.limit() : NameSpan.MOST_KEYS;
    node.list(
        new NameSpan(prefix, after, null, limit),
        Duration.ofNanos(Math.max(0, deadline - scheduler.nanoTime())),
        outcome -> {
          if (outcome instanceof Names page) {
            onPage(page, after);
          } else {
            done.accept(outcome);
          }
        });
  }

  private void onPage(Names page, Bytes after) {
    List<KeyRecord> readable =
        page.records().stream()
            .filter(record -> rights.mayRead(record.key().name()))
            .limit(span.limit())
            .toList();
    Bytes through = page.through();
    if (through == null) {
      prefixes.removeFirst();
    }
    if (prefixes.isEmpty() && readable.size() < span.limit()) {
      end(readable, null);
    } else if (!readable.isEmpty()) {
      end(readable, readable.get(readable.size() - 1).key().name());
    } else if (through != null && rights.mayRead(through)) {
      end(readable, through);
    } else {
      read(through == null ? after : through);
    }
  }

  private void end(List<KeyRecord> records, @Nullable Bytes through) {
    done.accept(new Names(records, through, List.of(Range.ALL)));
  }
}
