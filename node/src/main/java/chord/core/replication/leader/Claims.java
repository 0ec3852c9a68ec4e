package chord.core.replication.leader;

import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.id.RangeMap.Run;
import chord.core.replication.Group;
import chord.core.replication.OwnerMessage.AskGroups;
import chord.core.replication.OwnerMessage.Bounce;
import chord.core.replication.OwnerMessage.Groups;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Runs this node's takeovers, one at a time for any point, and remembers what stopped them. */
final class Claims {
  private static final Bounce NO_REASON = new Bounce(null, List.of());

  private final Context context;
  private final Predicate<Range> owned;
  private final Consumer<Range> replan;
  private final Backoff backoff;
  private final RangeMap<Boolean> running = new RangeMap<>();
  private final RangeMap<Bounce> obstacles = new RangeMap<>();

  Claims(Context context, Predicate<Range> owned, Consumer<Range> replan) {
    this.owned = owned;
    this.context = context;
    this.replan = replan;
    this.backoff = new Backoff(context.ports(), context.settings(), replan);
  }

  /** Sets about leading the range, each part from the newest group heard of for it. */
  void claim(Range range, List<Peer> neighbours) {
    for (Range idle : running.gaps(range)) {
      for (Run<Group> start : context.hearsay().byMembers(idle)) {
        if (!backoff.isResting(start.range())) {
          running.put(start.range(), true);
          new Takeover(
                  context, start, owned, obstacle -> onEnd(start.range(), obstacle, neighbours))
              .start();
        }
      }
      // Only the founder ever makes a group up. A leader that knows of none asks, and waits.
      for (Range unknown : context.hearsay().gaps(idle)) {
        if (!backoff.isResting(unknown)) {
          askAround(unknown, neighbours);
          backoff.fail(unknown);
        }
      }
    }
  }

  boolean isClaiming(Range range) {
    return !running.overlapping(range).isEmpty();
  }

  /** Why the point is not led from here, as far as is known. */
  Bounce obstacle(Point point) {
    return Objects.requireNonNullElse(obstacles.get(point), NO_REASON);
  }

  /** The members for want of which some range cannot be taken over. */
  List<Peer> missing() {
    return obstacles.runs().stream().flatMap(run -> run.value().missing().stream()).toList();
  }

  void onBack(Peer peer) {
    obstacles.runs().stream()
        .filter(run -> peer.isAmong(run.value().missing()))
        .forEach(
            run -> {
              backoff.pardon(run.range());
              obstacles.remove(run.range());
            });
  }

  /** The range has another group or another owner, so its past failures say nothing. */
  void reset(Range range) {
    backoff.reset(range);
    obstacles.remove(range);
  }

  private void onEnd(Range range, @Nullable Bounce obstacle, List<Peer> neighbours) {
    running.remove(range);
    if (obstacle == null || !owned.test(range)) {
      reset(range);
    } else {
      obstacles.put(range, obstacle);
      backoff.fail(range);
      if (obstacle.leader() == null) {
        // The group may be so old that its members have all gone.
        askAround(range, neighbours);
      }
    }
    replan.accept(range);
  }

  private void askAround(Range range, List<Peer> neighbours) {
    for (Peer neighbour : neighbours) {
      context
          .rpc()
          .call(
              neighbour,
              new AskGroups(range),
              reply -> {
                if (reply instanceof Groups known) {
                  known.groups().stream()
                      .filter(run -> !context.isBarredFromQuorum(run.value()))
                      .forEach(run -> context.hearsay().learn(run.range(), run.value()));
                }
              });
    }
  }
}
