package chord.core.flush;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Condition;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Span;
import chord.core.replication.Value;
import chord.core.rpc.AllOf;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One pass round the ring that deletes memcached items, a page at a time. The replicas find them by
 * an index, so other keys cost nothing. Each delete has a condition, since its key may have been
 * written again since it was listed.
 */
public final class FlushPass {
  private static final long NO_DEADLINE = Long.MAX_VALUE;
  private static final Condition IS_ITEM = new Condition.IfOrigin(Value.MEMCACHED);

  private final BiConsumer<Command, Consumer<CommandOutcome>> ring;
  private final Settings settings;
  private final long deadline;

  /** Where the page in hand starts. All before it has been flushed. */
  private Key reached = Key.firstAt(Point.ZERO);

  private @Nullable CommandOutcome failure;

  /** Spares whatever is written from the deadline on, which must have passed. */
  FlushPass(BiConsumer<Command, Consumer<CommandOutcome>> ring, Settings settings, long deadline) {
    this.settings = settings;
    this.ring = ring;
    this.deadline = deadline;
  }

  /**
   * Spares a key that another protocol takes over meanwhile, but not one that a memcached client
   * appends to.
   */
  public static FlushPass ofAll(BiConsumer<Command, Consumer<CommandOutcome>> ring) {
    return new FlushPass(ring, Settings.builder().build(), NO_DEADLINE);
  }

  long deadline() {
    return deadline;
  }

  /** After a failure it may be run again, and goes on from the same page. */
  public void run(Consumer<FlushResult> done) {
    ring.accept(
        new Command.ListSpan(
            Span.onwards(
                reached,
                Span.MEMCACHED_ITEMS,
                Bytes.EMPTY,
                settings.pageRecords(),
                settings.pageBytes()),
            false),
        outcome -> {
          if (outcome instanceof CommandOutcome.Listing page) {
            List<KeyRecord> due = page.records().stream().filter(this::isDue).toList();
            Runnable failed = () -> done.accept(new FlushResult.Failed(requireNonNull(failure)));
            AllOf.run(due, this::delete, () -> goOn(page.next(), done), failed);
          } else {
            done.accept(new FlushResult.Failed(outcome));
          }
        });
  }

  private boolean isDue(KeyRecord record) {
    return IS_ITEM.holdsFor(record) && (deadline == NO_DEADLINE || record.writtenAt() < deadline);
  }

  private void delete(KeyRecord record, Runnable ended, Runnable failed) {
    Condition stillDue =
        deadline == NO_DEADLINE ? IS_ITEM : new Condition.IfVersion(record.version());
    ring.accept(
        new Command.Update(record.key(), null, stillDue),
        outcome -> {
          if (outcome instanceof CommandOutcome.Written
              || outcome instanceof CommandOutcome.Mismatch) {
            ended.run();
          } else {
            failure = outcome;
            failed.run();
          }
        });
  }

  private void goOn(@Nullable Key next, Consumer<FlushResult> done) {
    if (next == null) {
      done.accept(new FlushResult.Done());
    } else {
      reached = next;
      run(done);
    }
  }
}
