package chord.core.watch;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.rpc.DispatchTable;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage.Ack;
import chord.core.watch.WatchMessage.NoFeed;
import chord.core.watch.WatchMessage.Order;
import chord.core.watch.WatchMessage.Orders;
import chord.core.watch.WatchMessage.Poll;
import chord.core.watch.WatchMessage.Read;
import chord.core.watch.WatchMessage.Subscribe;
import chord.core.watch.WatchMessage.Unsubscribe;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Answers the calls of the nodes that this leader feeds. */
final class Publisher {
  private static final DispatchTable<Publisher> HANDLERS =
      DispatchTable.<Publisher>of(WatchMessage.class)
          .answer(Orders.class, Publisher::onOrders)
          .on(Poll.class, Publisher::onPoll)
          .build();

  private final Scheduler scheduler;
  private final Settings settings;
  private final Topics topics;
  private final TopicReads reads;
  private final Room backlog;
  private final Map<NodeId, OutgoingFeed> feeds = new HashMap<>();

  Publisher(Rpc rpc, Scheduler scheduler, Settings settings, Topics topics, TopicReads reads) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.topics = topics;
    this.reads = reads;
    this.backlog = new Room(settings);
    rpc.serve(HANDLERS, this);
  }

  int subscriptions() {
    return topics.subscriptions();
  }

  long bytes() {
    return topics.bytes() + backlog.used();
  }

  private Message onOrders(Peer from, Orders orders) {
    if (orders.first()) {
      close(from.id());
      feeds.put(
          from.id(),
          new OutgoingFeed(scheduler, settings, backlog, orders.feed(), () -> close(from.id())));
    }
    OutgoingFeed feed = feeds.get(from.id());
    if (feed == null || feed.id() != orders.feed()) {
      return new NoFeed();
    }
    orders.orders().forEach(order -> carryOut(feed, order));
    return new Ack();
  }

  private void onPoll(Peer from, Poll poll, Consumer<Message> reply) {
    OutgoingFeed feed = feeds.get(from.id());
    if (feed == null || feed.id() != poll.feed()) {
      reply.accept(new NoFeed());
    } else {
      feed.onPoll(poll.waitMillis(), reply);
    }
  }

  private void carryOut(OutgoingFeed feed, Order order) {
    if (order instanceof Subscribe subscribe) {
      topics.subscribe(feed, subscribe.subscription(), subscribe.topic());
    } else if (order instanceof Unsubscribe unsubscribe) {
      Subscriber subscriber = feed.subscribers().get(unsubscribe.subscription());
      if (subscriber != null) {
        topics.remove(subscriber);
      }
    } else {
      reads.start(feed, (Read) order);
    }
  }

  private void close(NodeId node) {
    OutgoingFeed feed = feeds.remove(node);
    if (feed != null) {
      feed.close().forEach(topics::remove);
    }
  }
}
