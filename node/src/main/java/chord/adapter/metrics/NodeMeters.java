package chord.adapter.metrics;

import chord.core.node.NodeLoad;
import chord.core.node.Vitals;
import chord.core.placement.Tolerance;
import chord.core.replication.leader.Leader.Led;
import chord.core.watch.WatchLoad;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/**
 * The meters that are read off one {@link Vitals}, so that a scrape shows a single instant. With
 * none, a gauge is NaN and a counter stands still. Belongs to the thread that scrapes.
 */
final class NodeMeters {
  private final MeterRegistry registry;
  private Optional<Vitals> vitals = Optional.empty();
  private NodeLoad lastLoad = new NodeLoad(0, 0, 0, 0, 0, 0, 0, false, 0, 0, 0, 0);
  private WatchLoad lastWatches = WatchLoad.NONE;
  private boolean ready;

  NodeMeters(MeterRegistry registry) {
    this.registry = registry;
    Gauge.builder("ready", () -> ready ? 1 : 0)
        .description("Whether /readyz answers 200")
        .register(registry);
    gauge("store.full", "Whether the store refuses new values", v -> v.storeFull() ? 1 : 0);
    gauge(
        "store.indexing",
        "Whether the store of an earlier version is still being indexed",
        v -> v.indexing() ? 1 : 0);
    gauge(
        "ring.share",
        "Share of all points that the node owns",
        v -> v.report().vnodes().stream().mapToDouble(vnode -> vnode.arc().share()).sum());
    gauge("arcs.unled", "Arcs that the node owns but does not wholly lead", Vitals::unledArcs);
    gauge("replicas", "Copies that each key should have", Vitals::replicas);
    gauge("ranges.led", "Ranges that the node leads", v -> v.report().led().size());
    gauge("ranges.held", "Ranges that the node has a copy of", v -> v.report().held().size());
    gauge(
        "ranges.short.of.copies",
        "Led ranges with fewer than R copies on nodes that answer",
        Vitals::shortOfCopies);
    atRisk("zone", Tolerance::zone);
    atRisk("machine", Tolerance::machine);
    atRisk("node", Tolerance::node);
    gauge(
        "ranges.lagging",
        "Led ranges with a copy that may lack records",
        v -> v.report().led().stream().filter(Led::lagging).count());
    gauge(
        "ranges.moving",
        "Led ranges in the middle of a move",
        v -> v.report().led().stream().filter(led -> led.group().isJoint()).count());
    gauge(
        "clock.offset.seconds",
        "How far the node's clock is ahead of the ring's",
        Vitals::clockOffset);
    queue("requests", NodeLoad::requests);
    queue("leading", NodeLoad::leading);
    queue("storing", NodeLoad::storing);
    queue("calls", NodeLoad::calls);
    counter("commands.led", "Commands sent to the node as their leader", NodeLoad::commandsLed);
    counter("cache.hits", "Requests whose owner was in the location cache", NodeLoad::cacheHits);
    counter("cache.misses", "Requests whose owner had to be looked up", NodeLoad::cacheMisses);
    gauge(
        "hints",
        "Always-writable keys with writes that the node holds for their leaders",
        v -> v.report().load().hints());
    gauge("hint.bytes", "Bytes of those hints", v -> v.report().load().hintBytes());
    gauge("users", "Users of the ring, as far as the node knows", Vitals::users);
    gauge("watches", "Watches that clients have open on the node", v -> v.watches().watches());
    gauge(
        "watch.subscriptions",
        "Subscriptions that the node serves as a leader",
        v -> v.watches().subscriptions());
    gauge("watch.bytes", "Memory charged to watches and subscriptions", v -> v.watches().bytes());
    watchCounter("watch.changes", "Values and deletes given to watches", WatchLoad::changes);
    watchCounter(
        "watch.reads", "Reads that watches made to start or to catch up", WatchLoad::reads);
  }

  void update(Optional<Vitals> latest, boolean isReady) {
    vitals = latest;
    ready = isReady;
    latest.ifPresent(present -> lastLoad = present.report().load());
    latest.ifPresent(present -> lastWatches = present.watches());
  }

  private void atRisk(String failure, Predicate<Tolerance> survives) {
    gauge(
        "ranges.at.risk",
        "Led ranges that one such failure could leave without a majority",
        v -> v.tolerances().stream().filter(survives.negate()).count(),
        "failure",
        failure);
  }

  private void queue(String name, ToDoubleFunction<NodeLoad> depth) {
    gauge(
        "queue.depth",
        "Work that has been let in and is not done",
        v -> depth.applyAsDouble(v.report().load()),
        "queue",
        name);
  }

  private void gauge(String name, String help, ToDoubleFunction<Vitals> value, String... tags) {
    Gauge.builder(name, () -> vitals.map(value::applyAsDouble).orElse(Double.NaN))
        .description(help)
        .tags(tags)
        .register(registry);
  }

  private void watchCounter(String name, String help, ToDoubleFunction<WatchLoad> value) {
    FunctionCounter.builder(name, this, meters -> value.applyAsDouble(meters.lastWatches))
        .description(help)
        .register(registry);
  }

  private void counter(String name, String help, ToDoubleFunction<NodeLoad> value) {
    FunctionCounter.builder(name, this, meters -> value.applyAsDouble(meters.lastLoad))
        .description(help)
        .register(registry);
  }
}
