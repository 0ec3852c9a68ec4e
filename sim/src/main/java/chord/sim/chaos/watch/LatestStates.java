package chord.sim.chaos.watch;

import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Stamp;
import chord.core.table.ItemCondition;
import chord.core.table.ItemKey;
import chord.core.table.SortRange;
import chord.core.table.TableOutcome;
import chord.core.table.TableRequest;
import chord.core.watch.WatchTarget;
import chord.sim.chaos.fault.Plan;
import chord.sim.chaos.workload.RequestSender;
import chord.sim.cluster.Cluster;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Compares what a watch has shown with strong reads. Every table's sort key is named "s". */
final class LatestStates {
  private static final int READ_BEATS = 100;

  private final Plan plan;
  private final Cluster cluster;
  private final RequestSender sender;

  LatestStates(Plan plan, Cluster cluster) {
    this.plan = plan;
    this.cluster = cluster;
    this.sender = new RequestSender(plan, cluster);
  }

  /** How the follower differs from its target; null if it does not, or if that has no table. */
  @Nullable String lagOf(Follower follower) {
    Object outcome = read(follower.target);
    Map<Optional<ItemKey>, Stamp> found = new HashMap<>();
    if (outcome instanceof CommandOutcome.Found value) {
      found.put(Optional.empty(), value.version());
    } else if (outcome instanceof TableOutcome.Page page) {
      ItemKey watched = ((WatchTarget.OfItems) follower.target).key();
      for (TableOutcome.Found item : page.items()) {
        ItemKey key = new ItemKey(watched.partition(), item.item().get("s"));
        if (watched.sort() == null || watched.equals(key)) {
          found.put(Optional.of(key), item.version());
        }
      }
    } else if (outcome instanceof TableOutcome.Refused) {
      return follower.state().isPresent()
          ? follower + " goes on, but a read gives " + outcome
          : null;
    } else if (!(outcome instanceof CommandOutcome.NotFound)) {
      return follower + " cannot be compared with a read: " + outcome;
    }
    return follower.state().equals(Optional.of(found))
        ? null
        : "%s has not reached the latest: it has %s, and a read finds %s"
            .formatted(follower, follower.state().map(Object::toString).orElse("no state"), found);
  }

  private Object read(WatchTarget target) {
    if (target instanceof WatchTarget.OfKey plain) {
      return this.<CommandOutcome>await(done -> sender.send(new Command.Get(plain.key()), done));
    }
    WatchTarget.OfItems items = (WatchTarget.OfItems) target;
    return this.<TableOutcome>await(
        done ->
            sender.readAll(
                cursor ->
                    new TableRequest.Query(
                        items.table(),
                        null,
                        items.key().partition(),
                        SortRange.ALL,
                        false,
                        ItemCondition.ALWAYS,
                        0,
                        cursor),
                done));
  }

  private <T> Object await(Consumer<Consumer<T>> request) {
    return cluster
        .world()
        .await(request, plan.beats(READ_BEATS))
        .map(Object.class::cast)
        .orElse("no answer");
  }
}
