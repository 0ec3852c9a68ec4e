package chord.core.watch;

import chord.core.Settings;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.watch.WatchMessage.NoFeed;
import chord.core.watch.WatchMessage.Update;
import chord.core.watch.WatchMessage.Updates;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A leader's end of one node's feed: the updates that wait for a poll, or the poll for them. */
final class OutgoingFeed {
  /** What an update counts in a message, beyond any records. */
  private static final int OVERHEAD = 128;

  private static final int LONGEST_WAIT_MILLIS = 60_000;

  /** {@code charged} is what it holds of the room that all feeds share. */
  private record Waiting(Update update, long weight, long charged) {}

  private final Scheduler scheduler;
  private final Settings settings;
  private final Room shared;
  private final long id;
  private final Runnable onAbandoned;
  private final Map<Long, Subscriber> subscribers = new LinkedHashMap<>();
  private final Queue<Waiting> waiting = new ArrayDeque<>();
  private long bytes;
  private @Nullable Consumer<Message> poll;

  /** The heartbeat while a poll waits, and otherwise the end of a feed that nobody polls. */
  private Scheduler.Timer timer;

  private boolean closed;

  OutgoingFeed(Scheduler scheduler, Settings settings, Room shared, long id, Runnable onAbandoned) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.shared = shared;
    this.id = id;
    this.onAbandoned = onAbandoned;
    this.timer = scheduler.after(settings.roundTimeout(), onAbandoned);
  }

  long id() {
    return id;
  }

  /** By their numbers. */
  Map<Long, Subscriber> subscribers() {
    return subscribers;
  }

  /** Queues an update with records of this weight, if there is room or no other records wait. */
  boolean offer(Update update, long weight) {
    long limit = settings.byteLimit() / 4;
    boolean fits = !closed && bytes + weight <= limit && shared.take(weight);
    if (fits || bytes == 0) {
      add(new Waiting(update, weight, fits ? weight : 0));
      return true;
    }
    return false;
  }

  /** Queues an update without records. There is at most one for each order that was sent. */
  void add(Update update) {
    add(new Waiting(update, 0, 0));
  }

  void onPoll(int waitMillis, Consumer<Message> reply) {
    poll = reply;
    if (waiting.isEmpty()) {
      timer.cancel();
      Duration wait = Duration.ofMillis(Math.max(0, Math.min(waitMillis, LONGEST_WAIT_MILLIS)));
      timer = scheduler.after(wait, this::answer);
    } else {
      answer();
    }
  }

  /** Drops what waits, and returns the subscribers that are left. */
  List<Subscriber> close() {
    closed = true;
    timer.cancel();
    waiting.forEach(each -> shared.giveBack(each.charged()));
    waiting.clear();
    if (poll != null) {
      poll.accept(new NoFeed());
      poll = null;
    }
    return List.copyOf(subscribers.values());
  }

  /** Those of one turn of the loop leave together. */
  private void add(Waiting update) {
    if (closed) {
      return;
    }
    if (waiting.isEmpty() && poll != null) {
      scheduler.execute(this::answer);
    }
    waiting.add(update);
    bytes += update.weight();
  }

  private void answer() {
    Consumer<Message> reply = poll;
    if (reply == null) {
      return;
    }
    List<Update> batch = new ArrayList<>();
    for (long size = 0; size < settings.pageBytes() && !waiting.isEmpty(); ) {
      Waiting next = waiting.remove();
      batch.add(next.update());
      size += OVERHEAD + next.weight();
      bytes -= next.weight();
      shared.giveBack(next.charged());
    }
    poll = null;
    timer.cancel();
    timer = scheduler.after(settings.roundTimeout(), onAbandoned);
    reply.accept(new Updates(batch));
  }
}
