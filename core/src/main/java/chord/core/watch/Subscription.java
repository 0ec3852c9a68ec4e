package chord.core.watch;

import static java.util.Objects.requireNonNull;

import chord.core.id.Bytes;
import chord.core.id.Peer;
import chord.core.replication.KeyRecord;
import chord.core.watch.WatchMessage.Page;
import chord.core.watch.WatchMessage.ReadResult;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps one topic subscribed at its leader, whoever that is, for all of a node's watches of it. */
final class Subscription {
  private final Topic topic;
  private final Subscriptions all;
  private final Window window;
  private final Set<Watch> watches = new LinkedHashSet<>(2);
  private Window.@Nullable Turn search;
  private @Nullable Feed feed;
  private long number;
  private int failures;
  private boolean redirected;

  Subscription(Topic topic, Subscriptions all, Window window) {
    this.topic = topic;
    this.all = all;
    this.window = window;
  }

  void add(Watch watch) {
    watches.add(watch);
    if (feed != null) {
      watch.resume();
    } else if (search == null) {
      findLeader();
    }
  }

  void remove(Watch watch) {
    if (!watches.remove(watch) || !watches.isEmpty()) {
      return;
    }
    all.forget(topic);
    if (feed != null) {
      feed.unsubscribe(number);
      feed = null;
    } else if (search != null) {
      search.cancel();
    }
  }

  /** Whether it has been sent to a leader, and is not known to have ended there. */
  boolean isAttached() {
    return feed != null;
  }

  /** Reads from a sort key on. It must be attached. */
  void read(Bytes from, int limit, Consumer<ReadResult> done) {
    Consumer<ReadResult> noted =
        result -> {
          failures = result instanceof Page ? 0 : failures;
          done.accept(result);
        };
    requireNonNull(feed).read(number, topic.key().withSortKey(from), limit, noted);
  }

  void onChanged(KeyRecord record) {
    List.copyOf(watches).forEach(watch -> watch.onChanged(record));
  }

  void onDropped() {
    List.copyOf(watches).forEach(Watch::onDropped);
  }

  void onLost(@Nullable Peer leader, String reason) {
    feed = null;
    all.evict(topic.key().point());
    List.copyOf(watches).forEach(watch -> watch.onLost(reason));
    if (watches.isEmpty()) {
      return;
    }
    redirected = leader != null && !redirected;
    if (leader != null && redirected) {
      attach(leader);
    } else {
      failures++;
      findLeader();
    }
  }

  private void findLeader() {
    search =
        window.add(
            failures,
            0,
            done ->
                all.locate(
                    topic.key().point(),
                    found -> {
                      done.run();
                      found.ifPresentOrElse(
                          this::attach, () -> onLost(null, "no leader was found for the key"));
                    }));
  }

  private void attach(Peer leader) {
    if (watches.isEmpty()) {
      return;
    }
    feed = all.feedFrom(leader);
    if (feed == null) {
      onLost(null, "the key's leader, " + leader + ", does not answer");
    } else {
      number = feed.subscribe(this, topic);
      watches.forEach(Watch::resume);
    }
  }
}
