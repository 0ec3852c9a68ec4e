package chord.core.watch;

import chord.core.replication.KeyRecord;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Another node's subscription, as its leader keeps it. */
final class Subscriber {
  /** What it takes on the heap, with its place in {@link Topics}, beyond its topic. */
  private static final int OVERHEAD = 512;

  final OutgoingFeed feed;
  final long number;
  final Topic topic;

  /** Its reads that are under way, which must hear of each change that may overtake them. */
  final Set<Consumer<KeyRecord>> reads = new LinkedHashSet<>(0);

  Subscriber(OutgoingFeed feed, long number, Topic topic) {
    this.feed = feed;
    this.number = number;
    this.topic = topic;
  }

  int weight() {
    return OVERHEAD + topic.weight();
  }

  boolean isLive() {
    return equals(feed.subscribers().get(number));
  }
}
