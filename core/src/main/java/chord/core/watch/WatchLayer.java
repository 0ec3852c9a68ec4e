package chord.core.watch;

import chord.core.Settings;
import chord.core.clock.RingClock;
import chord.core.port.Scheduler;
import chord.core.replication.leader.LeaderApi;
import chord.core.ring.Locator;
import chord.core.rpc.Rpc;
import chord.core.table.coordinator.TableLayer;
import org.jspecify.annotations.Nullable;

/** One node's part in watches: it keeps its clients' watches, and feeds other nodes as a leader. */
public final class WatchLayer {
  private final Watches watches;
  private final Publisher publisher;

  public WatchLayer(
      Rpc rpc,
      Scheduler scheduler,
      Settings settings,
      Locator locator,
      RingClock clock,
      LeaderApi leaderApi,
      TableLayer tables) {
    this.watches = new Watches(rpc, scheduler, settings, locator, tables.definitions());
    Topics topics = new Topics(scheduler, settings, clock, leaderApi, tables.leader());
    TopicReads reads = new TopicReads(settings, leaderApi, tables.leader(), topics);
    this.publisher = new Publisher(rpc, scheduler, settings, topics, reads);
  }

  /**
   * Starts a watch, which tells nothing inline.
   *
   * @param whyClosed why the node takes no requests, if so. The watch then only ends
   */
  public Watch start(WatchTarget target, Watcher watcher, @Nullable String whyClosed) {
    return watches.start(target, watcher, whyClosed);
  }

  public WatchLoad load() {
    return watches.load(publisher);
  }
}
