package chord.adapter.metrics;

import chord.core.node.Load;
import chord.core.node.Vitals;
import chord.core.replication.leader.Leader.Led;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/**
 * The meters that are read off one {@link Vitals}, so that a scrape shows a single instant. With
 * none, a gauge is NaN and a counter stands still. Belongs to the thread that scrapes.
 */
final class NodeMeters {
  private final MeterRegistry registry;
  private Optional<Vitals> vitals = Optional.empty();
  private Load lastLoad = new Load(0, 0, 0, 0, 0, 0, 0, false);
  private boolean ready;

  NodeMeters(MeterRegistry registry) {
    this.registry = registry;
    Gauge.builder("ready", () -> ready ? 1 : 0)
        .description("Whether /readyz answers 200")
        .register(registry);
    gauge("store.full", "Whether the store refuses new values", v -> v.storeFull() ? 1 : 0);
    gauge(
        "ring.share",
        "Share of all points that the node owns",
        v -> v.report().tables().stream().mapToDouble(table -> table.arc().share()).sum());
    gauge("arcs.unled", "Arcs that the node owns but does not wholly lead", Vitals::unledArcs);
    gauge("ranges.led", "Ranges that the node leads", v -> v.report().led().size());
    gauge("ranges.held", "Ranges that the node has a copy of", v -> v.report().held().size());
    gauge(
        "ranges.short.of.copies",
        "Led ranges with fewer than R copies on nodes that answer",
        Vitals::shortOfCopies);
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
    queue("requests", Load::requests);
    queue("leading", Load::leading);
    queue("storing", Load::storing);
    queue("calls", Load::calls);
    counter("commands.led", "Commands sent to the node as their leader", Load::commandsLed);
    counter("cache.hits", "Requests whose owner was in the location cache", Load::cacheHits);
    counter("cache.misses", "Requests whose owner had to be looked up", Load::cacheMisses);
  }

  void update(Optional<Vitals> latest, boolean isReady) {
    vitals = latest;
    ready = isReady;
    latest.ifPresent(present -> lastLoad = present.report().load());
  }

  private void queue(String name, ToDoubleFunction<Load> depth) {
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

  private void counter(String name, String help, ToDoubleFunction<Load> value) {
    FunctionCounter.builder(name, this, meters -> value.applyAsDouble(meters.lastLoad))
        .description(help)
        .register(registry);
  }
}
