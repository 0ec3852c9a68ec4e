package chord.core.watch;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.port.Scheduler;
import chord.core.ring.Locator;
import chord.core.rpc.Rpc;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A node's subscriptions, one for each topic that its clients watch, and their feeds. */
final class Subscriptions {
  private final Rpc rpc;
  private final Scheduler scheduler;
  private final Settings settings;
  private final Locator locator;
  private final Window window;
  private final Map<Topic, Subscription> byTopic = new HashMap<>();
  private final Map<NodeId, Feed> feeds = new HashMap<>();
  private long lastFeed;

  Subscriptions(Rpc rpc, Scheduler scheduler, Settings settings, Locator locator, Window window) {
    this.rpc = rpc;
    this.scheduler = scheduler;
    this.settings = settings;
    this.locator = locator;
    this.window = window;
    // Feed numbers grow across restarts, so no late call is taken for one of a later process.
    this.lastFeed = rpc.self().firstSerialNumber();
  }

  Subscription of(Topic topic) {
    return byTopic.computeIfAbsent(topic, same -> new Subscription(topic, this, window));
  }

  void forget(Topic topic) {
    byTopic.remove(topic);
  }

  /** Hands over the point's probable leader. */
  void locate(Point point, Consumer<Optional<Peer>> done) {
    locator.locate(point, found -> done.accept(found.map(owner -> owner.position().peer())));
  }

  void evict(Point point) {
    locator.evict(point);
  }

  /** The feed from a leader; null if that is silent. */
  @Nullable Feed feedFrom(Peer leader) {
    if (rpc.failureDetector().isSilent(leader) || rpc.recoveries().isBanned(leader)) {
      rpc.ping(leader);
      return null;
    }
    return feeds.computeIfAbsent(
        leader.id(),
        id -> new Feed(rpc, scheduler, settings, leader, ++lastFeed, () -> feeds.remove(id)));
  }
}
