package chord.core.watch;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.rpc.Rpc;
import chord.core.watch.WatchMessage.Changed;
import chord.core.watch.WatchMessage.Dropped;
import chord.core.watch.WatchMessage.Lost;
import chord.core.watch.WatchMessage.Order;
import chord.core.watch.WatchMessage.Orders;
import chord.core.watch.WatchMessage.Poll;
import chord.core.watch.WatchMessage.Read;
import chord.core.watch.WatchMessage.ReadResult;
import chord.core.watch.WatchMessage.Subscribe;
import chord.core.watch.WatchMessage.Unread;
import chord.core.watch.WatchMessage.Unsubscribe;
import chord.core.watch.WatchMessage.Update;
import chord.core.watch.WatchMessage.Updates;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * This node's end of its feed from one leader. It sends orders a batch at a time, and always has a
 * poll waiting there. So a change needs one message, and an idle feed costs the same however many
 * subscriptions it carries.
 */
final class Feed {
  private final Rpc rpc;
  private final Scheduler scheduler;
  private final Settings settings;
  private final Peer leader;
  private final long id;
  private final Runnable onEnd;
  private final Map<Long, Subscription> subscriptions = new LinkedHashMap<>();
  private final Map<Long, Consumer<ReadResult>> reads = new LinkedHashMap<>();

  /** By the number of their subscription or read. */
  private final Map<Long, Order> unsent = new LinkedHashMap<>();

  private long lastNumber;
  private boolean opened;
  private boolean sending;
  private boolean ended;

  Feed(Rpc rpc, Scheduler scheduler, Settings settings, Peer leader, long id, Runnable onEnd) {
    this.rpc = rpc;
    this.scheduler = scheduler;
    this.settings = settings;
    this.leader = leader;
    this.id = id;
    this.onEnd = onEnd;
  }

  /** Returns the subscription's number. */
  long subscribe(Subscription subscription, Topic topic) {
    subscriptions.put(++lastNumber, subscription);
    order(lastNumber, new Subscribe(lastNumber, topic));
    return lastNumber;
  }

  /** One that was never sent is only forgotten, so watches that come and go queue nothing. */
  void unsubscribe(long number) {
    subscriptions.remove(number);
    if (unsent.remove(number) == null) {
      order(number, new Unsubscribe(number));
    }
  }

  void read(long subscription, Key from, int limit, Consumer<ReadResult> done) {
    reads.put(++lastNumber, done);
    order(lastNumber, new Read(subscription, lastNumber, from, limit));
  }

  private void order(long number, Order order) {
    unsent.put(number, order);
    if (!sending) {
      sending = true;
      scheduler.execute(this::send);
    }
  }

  private void send() {
    sending = !ended && (!opened || !unsent.isEmpty());
    if (!sending) {
      return;
    }
    List<Order> batch = new ArrayList<>();
    var queue = unsent.values().iterator();
    while (queue.hasNext() && batch.size() < settings.batchLimit()) {
      batch.add(queue.next());
      queue.remove();
    }
    Orders orders = new Orders(id, !opened, batch);
    rpc.call(leader, orders, settings.roundTimeout(), ack -> onSent(), this::onFailure);
  }

  private void onSent() {
    if (!opened) {
      opened = true;
      poll();
    }
    send();
  }

  private void poll() {
    Poll poll = new Poll(id, (int) Math.max(1, settings.probeTimeout().toMillis()));
    rpc.call(leader, poll, settings.roundTimeout(), this::onUpdates, this::onFailure);
  }

  private void onUpdates(Updates news) {
    if (ended) {
      return;
    }
    news.updates().forEach(this::apply);
    if (subscriptions.isEmpty() && reads.isEmpty() && !sending) {
      end();
    } else {
      poll();
    }
  }

  private void apply(Update update) {
    if (update instanceof Changed changed) {
      onChanged(changed.subscription(), changed.record());
    } else if (update instanceof ReadResult result) {
      Consumer<ReadResult> done = reads.remove(result.read());
      if (done != null) {
        done.accept(result);
      }
    } else if (update instanceof Lost lost) {
      Subscription subscription = subscriptions.remove(lost.subscription());
      if (subscription != null) {
        subscription.onLost(lost.leader(), lost.reason());
      }
    } else {
      Subscription subscription = subscriptions.get(((Dropped) update).subscription());
      if (subscription != null) {
        subscription.onDropped();
      }
    }
  }

  private void onChanged(long number, KeyRecord record) {
    Subscription subscription = subscriptions.get(number);
    if (subscription != null) {
      subscription.onChanged(record);
    }
  }

  private void onFailure(Message failure) {
    if (ended) {
      return;
    }
    end();
    String reason = "the key's leader, " + leader + ", did not answer";
    List.copyOf(subscriptions.values()).forEach(each -> each.onLost(null, reason));
    reads.forEach((number, done) -> done.accept(new Unread(number, reason)));
  }

  private void end() {
    ended = true;
    onEnd.run();
  }
}
