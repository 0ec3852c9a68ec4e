package chord.core.watch;

import static java.util.Objects.requireNonNull;

import chord.core.id.Bytes;
import chord.core.replication.KeyRecord;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.eval.Refusals;
import chord.core.table.format.Collation;
import chord.core.table.format.MalformedRecordException;
import chord.core.watch.WatchMessage.Oversized;
import chord.core.watch.WatchMessage.Page;
import chord.core.watch.WatchMessage.ReadResult;
import chord.core.watch.WatchMessage.Unread;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One client's watch. It reads its topic in a <em>pass</em>, page by page, and passes on the
 * changes of the keys that a page has covered. It queues nothing: a change that the watcher has no
 * room for is left to another pass, as is all that a lost subscription may have missed.
 */
public final class Watch {
  /** What a watch takes on the heap, with its subscription and its place in a stream. */
  private static final int OVERHEAD = 1024;

  private enum State {
    STARTING,
    CURRENT,
    OUT_OF_TOUCH,
    ENDED
  }

  private final Watches all;
  private final Watcher watcher;
  private final Runnable onEnd;
  private State state = State.STARTING;
  private @Nullable Subscription subscription;
  private @Nullable Topic topic;
  private @Nullable View view;
  private long tableId;
  private long charged;

  /**
   * Pages of the present subscription have covered the sort keys below this. A change of any other
   * could be older than what the watcher has seen elsewhere.
   */
  private Bytes covered = Bytes.EMPTY;

  /** Where the pass goes on; null between passes. */
  private @Nullable Bytes cursor = Bytes.EMPTY;

  /** Where the next pass must start. The present one ends first, so that no key starves. */
  private @Nullable Bytes missed;

  private Window.@Nullable Turn turn;
  private long turns;
  private int failures;
  private int readLimit;
  private int roomWanted;

  Watch(Watches all, Watcher watcher, int readLimit, Runnable onEnd) {
    this.all = all;
    this.watcher = watcher;
    this.readLimit = readLimit;
    this.onEnd = onEnd;
  }

  /** Tells its table from any other that has had the name. 0 for a plain key. */
  public long tableId() {
    return tableId;
  }

  /** Ends it with no further notice. */
  public void cancel() {
    if (state != State.ENDED) {
      state = State.ENDED;
      stopReading();
      if (subscription != null) {
        subscription.remove(this);
      }
      all.room().giveBack(charged);
      view = null;
      onEnd.run();
    }
  }

  /** Goes on with any pass that is due, if the watcher has room. Never tells anything inline. */
  public void resume() {
    if (cursor == null) {
      cursor = missed;
      missed = null;
    }
    if (cursor != null && turn == null && canRead()) {
      long mine = ++turns;
      turn = all.window().add(failures, readLimit, done -> read(mine, done));
    }
  }

  boolean hasEnded() {
    return state == State.ENDED;
  }

  /** Charges it for itself. False if the node has no room, which has ended it. */
  boolean admit() {
    return charge(OVERHEAD);
  }

  /** Has work that comes before {@link #follow} cancelled if the watch ends first. */
  void await(Window.Turn work) {
    turn = work;
    if (state == State.ENDED) {
      stopReading();
    }
  }

  void follow(Topic followed, View empty, long table) {
    turn = null;
    topic = followed;
    view = empty;
    tableId = table;
    if (charge(2L * followed.weight() + empty.bytes())) {
      subscription = all.subscriptions().of(followed);
      subscription.add(this);
    }
  }

  void onChanged(KeyRecord record) {
    Bytes sort = record.key().sortKey();
    if (view != null && sort.compareTo(covered) < 0 && view.isNews(record) && !offer(record)) {
      missed = missed == null ? sort : Collections.min(List.of(missed, sort));
      resume();
    }
  }

  void onLost(String reason) {
    stopReading();
    covered = Bytes.EMPTY;
    cursor = Bytes.EMPTY;
    missed = null;
    failures = 0;
    onObstacle(reason);
  }

  void onDropped() {
    end(dropped(requireNonNull(topic).table()));
  }

  static Refused dropped(String table) {
    return new Refused(Reason.UNKNOWN_TABLE, "table " + Refusals.quote(table) + " was dropped");
  }

  void onObstacle(String reason) {
    if (state == State.STARTING || state == State.CURRENT) {
      state = State.OUT_OF_TOUCH;
      watcher.tell(new Notice.OutOfTouch(reason));
    }
  }

  void end(TableOutcome why) {
    if (state != State.ENDED) {
      cancel();
      watcher.tell(new Notice.Ended(why));
    }
  }

  private boolean canRead() {
    return state != State.ENDED
        && subscription != null
        && subscription.isAttached()
        && watcher.hasRoom(roomWanted);
  }

  /** The result of a read that is under way will be ignored. */
  private void stopReading() {
    if (turn != null) {
      turn.cancel();
      turn = null;
    }
    turns++;
  }

  private void read(long mine, Runnable done) {
    if (!canRead()) {
      turn = null;
      done.run();
      return;
    }
    all.countRead();
    requireNonNull(subscription)
        .read(
            requireNonNull(cursor),
            readLimit,
            result -> {
              done.run();
              if (mine == turns) {
                turn = null;
                onRead(result);
                resume();
              }
            });
  }

  private void onRead(ReadResult result) {
    if (result instanceof Page page) {
      failures = 0;
      onPage(page);
    } else if (result instanceof Oversized oversized) {
      // With some to spare, since the next page or value will be of about this size.
      readLimit = Math.max(readLimit, oversized.bytes() + oversized.bytes() / 8);
    } else {
      failures++;
      onObstacle(((Unread) result).reason());
    }
  }

  private void onPage(Page page) {
    Bytes next = page.next() == null ? null : page.next().sortKey();
    Bytes end = next == null ? Collation.END : next;
    covered = Collections.max(List.of(covered, end));
    for (KeyRecord news :
        requireNonNull(view).difference(requireNonNull(cursor), end, page.records())) {
      if (!offer(news)) {
        cursor = news.key().sortKey();
        return;
      }
    }
    cursor = next;
    roomWanted = 0;
    if (next == null && (state == State.STARTING || state == State.OUT_OF_TOUCH)) {
      state = State.CURRENT;
      watcher.tell(new Notice.Current());
    }
  }

  /** Tells the news, unless the watcher has no room or the watch has ended. */
  private boolean offer(KeyRecord news) {
    View known = view;
    if (known == null || !watcher.hasRoom(news.weight())) {
      roomWanted = news.weight();
      return false;
    }
    long before = known.bytes();
    Notice notice;
    try {
      notice = known.apply(news);
    } catch (MalformedRecordException malformed) {
      end(new TableOutcome.Unavailable(String.valueOf(malformed.getMessage())));
      return false;
    }
    if (known.bytes() > all.room().limit() / 2) {
      String fault = "the partition is too large to watch: this node can follow about ";
      end(new Refused(Reason.TOO_LARGE, fault + known.size() + " of its items; query it instead"));
    } else if (charge(known.bytes() - before)) {
      all.countChange();
      watcher.tell(notice);
    }
    return state != State.ENDED;
  }

  private boolean charge(long more) {
    boolean fits = all.room().take(more);
    if (fits) {
      charged += more;
    } else {
      end(new TableOutcome.Overloaded());
    }
    return fits;
  }
}
