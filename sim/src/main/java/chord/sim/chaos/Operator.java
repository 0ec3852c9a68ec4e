package chord.sim.chaos;

import chord.core.id.Peer;
import chord.core.node.Health;
import chord.core.node.Node;
import chord.core.node.Recovery;
import chord.sim.cluster.Cluster;
import chord.sim.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@code recover} as a person would: names the nodes that are gone, and repeats it until done.
 */
final class Operator {
  private final Plan plan;
  private final Cluster cluster;
  private final World world;
  private final Losses losses;
  private final Recorder recorder;
  private final Trace trace;
  private final Set<Peer> departed = new LinkedHashSet<>();

  Operator(Plan plan, Cluster cluster, Losses losses, Recorder recorder, Trace trace) {
    this.plan = plan;
    this.cluster = cluster;
    this.world = cluster.world();
    this.losses = losses;
    this.recorder = recorder;
    this.trace = trace;
  }

  /** Returns what went wrong, if anything. */
  List<String> recover(Duration patience) {
    long deadline = world.nanoTime() + patience.toNanos();
    Recovery.Result result = null;
    while (!(result instanceof Recovery.Done) && world.nanoTime() < deadline) {
      world.runFor(plan.beats(10));
      if (isRingWhole()) {
        // Only where no majority survives may writes be lost, whatever the recovery does or says.
        losses.doomed().forEach(recorder::startOver);
        result = attempt(patience);
        if (result instanceof Recovery.Interrupted interrupted) {
          interrupted.silent().stream().filter(this::isGoneForGood).forEach(departed::add);
        }
        trace.add("chaos", "recover:", String.valueOf(result));
      }
    }
    return result instanceof Recovery.Done ? List.of() : List.of("cannot recover: " + result);
  }

  /**
   * Every remaining node must be up, and in one ring with the others, as {@code chord ring} shows.
   */
  private boolean isRingWhole() {
    if (cluster.serving().isEmpty()
        || cluster.machines().stream().anyMatch(m -> m.node() == null)) {
      return false;
    }
    Health seen = call((node, done) -> node.survey(done), plan.beats(20));
    return seen != null
        && cluster.serving().stream()
            .allMatch(
                m -> seen.members().stream().anyMatch(member -> member.peer().id().equals(m.id())));
  }

  private boolean isGoneForGood(Peer peer) {
    return cluster.machines().stream().noneMatch(machine -> peer.id().equals(machine.id()));
  }

  private Recovery.@Nullable Result attempt(Duration patience) {
    Stream<Peer> lost =
        cluster.machines().stream()
            .flatMap(machine -> machine.pledges().stream())
            .map(run -> run.value().group())
            .filter(Objects::nonNull)
            .flatMap(group -> group.members().stream())
            .filter(losses::isGone);
    List<String> names =
        Stream.concat(lost, departed.stream())
            .map(peer -> peer.id().toString())
            .distinct()
            .toList();
    return call((node, done) -> node.recover(names, true, done), patience);
  }

  private <T> @Nullable T call(BiConsumer<Node, Consumer<T>> request, Duration patience) {
    List<T> answer = new ArrayList<>();
    cluster.serving().stream()
        .limit(1)
        .forEach(machine -> machine.call(node -> request.accept(node, answer::add)));
    return world.runUntil(() -> !answer.isEmpty(), patience) ? answer.get(0) : null;
  }
}
