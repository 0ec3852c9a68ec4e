package chord.core.table.leader;

import chord.core.Settings;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.Span;
import chord.core.replication.leader.LeaderApi;
import chord.core.replication.leader.LeaderApi.RangeReservation;
import chord.core.rpc.AllOf;
import chord.core.table.format.Keyspace;
import chord.core.table.format.TableKeys;
import chord.core.table.leader.TableCommandOutcome.Progress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Applies a schema change to one led range, or to as much of it as time allows. The leader has read
 * the changed definition by then, and every later leader reads that or a newer one.
 *
 * <p>To close a keyspace, it only confirms that it still leads. For any other change, it installs a
 * new term on every member. No write made under an older definition can land after that, so listing
 * every member finds all the records that there will ever be.
 */
final class SchemaChangeStep {
  /** What a schema change does to the records that are listed. */
  interface Work {
    void page(RangeReservation reservation, List<Key> keys, Runnable then, Runnable failed);

    /** The reply once all is done before this key. */
    default Progress progress(@Nullable Key next) {
      return new Progress(next, 0, 0);
    }
  }

  private static final CommandOutcome NOT_NOW =
      new CommandOutcome.Unavailable(
          "the range is being moved, or one of its copies does not answer");

  private final Scheduler scheduler;
  private final Settings settings;
  private final LeaderApi leaderApi;
  private final Consumer<Message> reply;
  private final long began;

  /** The keyspaces that have more to list, by the key that each goes on from. */
  private final NavigableMap<Key, List<Keyspace>> unlisted = new TreeMap<>();

  /** The reply as of the last page that was finished. */
  private CommandOutcome result = NOT_NOW;

  SchemaChangeStep(
      Scheduler scheduler, Settings settings, LeaderApi leaderApi, Consumer<Message> reply) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.leaderApi = leaderApi;
    this.reply = reply;
    this.began = scheduler.nanoTime();
  }

  void confirm(Key from) {
    leaderApi.confirm(from.point(), this::onConfirmed, () -> reply.accept(NOT_NOW));
  }

  /** Does the work on the records of these keyspaces. */
  void visit(Key from, List<Keyspace> keyspaces, Work work) {
    unlisted.put(from, keyspaces);
    leaderApi.reserve(
        from.point(), reservation -> page(reservation, work), () -> reply.accept(NOT_NOW));
  }

  private void onConfirmed(Range led) {
    Point last = led.last();
    reply.accept(new Progress(last.equals(Point.MAX) ? null : Key.firstAt(last.next()), 0, 0));
  }

  /** Lists the keyspaces that are furthest behind, which share the size of one page. */
  private void page(RangeReservation reservation, Work work) {
    Map.Entry<Key, List<Keyspace>> behind = Objects.requireNonNull(unlisted.pollFirstEntry());
    int shares = behind.getValue().size();
    Consumer<Runnable> pace = leaderApi.pace();
    List<Key> keys = new ArrayList<>();
    AllOf.Step<Keyspace> list =
        (keyspace, listed, failed) ->
            reservation.listKeys(
                span(keyspace, behind.getKey(), shares),
                listing -> {
                  listing.records().forEach(record -> keys.add(record.key()));
                  if (listing.next() != null) {
                    unlisted.computeIfAbsent(listing.next(), at -> new ArrayList<>()).add(keyspace);
                  }
                  listed.run();
                },
                failed);
    Runnable failed = () -> end(reservation);
    Runnable then = () -> afterPage(reservation, work, pace);
    AllOf.run(
        behind.getValue(),
        list,
        () -> {
          if (keys.isEmpty()) {
            then.run();
          } else {
            work.page(reservation, keys, then, failed);
          }
        },
        failed);
  }

  private Span span(Keyspace keyspace, Key from, int shares) {
    Span page =
        Pacing.page(settings, from, TableKeys.space(keyspace), TableKeys.prefix(keyspace.id()));
    return page.withSize(Math.max(1, page.records() / shares), page.bytes() / shares);
  }

  private void afterPage(RangeReservation reservation, Work work, Consumer<Runnable> pace) {
    Key next = unlisted.isEmpty() ? null : unlisted.firstKey();
    result = work.progress(next);
    boolean late = scheduler.nanoTime() - began >= settings.probeTimeout().toNanos() / 2;
    if (next != null && reservation.range().contains(next.point()) && !late) {
      pace.accept(() -> page(reservation, work));
    } else {
      end(reservation);
    }
  }

  private void end(RangeReservation reservation) {
    reservation.end();
    reply.accept(result);
  }
}
