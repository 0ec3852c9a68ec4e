package chord.sim.replay;

import chord.core.id.Point;
import chord.core.port.Envelope;
import chord.core.ring.state.LookupPhase;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.RingMessage.Route;
import chord.sim.cluster.Machine;
import chord.sim.replay.Recording.Hop;
import chord.sim.replay.Recording.Lookup;
import chord.sim.scenario.Scenario;
import chord.sim.world.Network;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Follows the scenario's lookups by their messages. A viewer can watch only one at a time, so of
 * those that begin in one window of time, it keeps the one with the most messages.
 */
final class LookupLog implements Network.Observer {
  private static final long SHORTEST_WINDOW_MILLIS = 3_000;
  private static final int MOST_WINDOWS = 30;

  private record Sent(long time, String from, String to, LookupPhase phase) {}

  /** A lookup under way. A message that is sent again is still one hop. */
  private record Trail(long start, String origin, Map<Call, Sent> sent, Set<Call> arrived) {}

  private final Roster roster;
  private final LongSupplier clock;
  private final long window;
  private final Map<Point, Trail> trails = new LinkedHashMap<>();
  private final Map<Call, Trail> unanswered = new HashMap<>();
  private final Map<Long, Lookup> longestByWindow = new TreeMap<>();

  LookupLog(Scenario scenario, Roster roster, LongSupplier clock) {
    this.roster = roster;
    this.clock = clock;
    this.window = Math.max(SHORTEST_WINDOW_MILLIS, scenario.duration().toMillis() / MOST_WINDOWS);
  }

  /** Returns who is to hear of the lookup's end. */
  Consumer<LookupResult> follow(Machine origin, Point target) {
    long now = clock.getAsLong();
    // One that takes longer than a window would hide the next, and may never end at all.
    trails.entrySet().stream()
        .takeWhile(entry -> entry.getValue().start() < now - window)
        .map(Map.Entry::getKey)
        .toList()
        .forEach(this::drop);
    Trail trail = new Trail(now, origin.address(), new LinkedHashMap<>(), new HashSet<>());
    trails.put(target, trail);
    return result -> {
      drop(target);
      if (clock.getAsLong() - now <= window) {
        describe(trail, target, result).ifPresent(this::keepIfLongest);
      }
    };
  }

  @Override
  public void onSend(String from, String to, Envelope envelope) {
    if (envelope.message() instanceof Route route) {
      Trail trail = trails.get(route.step().target());
      if (trail != null) {
        Call call = Call.of(from, to, envelope);
        trail.sent().putIfAbsent(call, new Sent(clock.getAsLong(), from, to, route.step().phase()));
        unanswered.put(call, trail);
      }
    } else if (envelope.isReply()) {
      Call call = Call.of(from, to, envelope);
      Trail trail = unanswered.remove(call);
      if (trail != null) {
        trail.arrived().add(call);
      }
    }
  }

  /** Those that were kept and had ended by then, in order, and without overlap. */
  List<Lookup> upTo(long end) {
    List<Lookup> lookups = new ArrayList<>();
    long free = 0;
    for (Lookup lookup : longestByWindow.values()) {
      if (lookup.start() >= free && lookup.end() <= end) {
        lookups.add(lookup);
        free = lookup.end() + 1;
      }
    }
    return lookups;
  }

  private void drop(Point target) {
    Trail trail = trails.remove(target);
    if (trail != null) {
      trail.sent().keySet().forEach(unanswered::remove);
    }
  }

  private void keepIfLongest(Lookup lookup) {
    longestByWindow.merge(
        lookup.start() / window,
        lookup,
        (kept, next) -> next.hops().size() > kept.hops().size() ? next : kept);
  }

  /** Empty if it met a node so new that no look has seen it. */
  private Optional<Lookup> describe(Trail trail, Point target, LookupResult result) {
    LookupPhase firstPhase = trail.sent().isEmpty() ? LookupPhase.OWNER : LookupPhase.OPEN;
    Integer origin = roster.positionFor(trail.origin(), target, firstPhase).orElse(null);
    if (origin == null) {
      return Optional.empty();
    }
    Map<String, Integer> reached = new HashMap<>();
    List<Hop> hops = new ArrayList<>();
    for (Map.Entry<Call, Sent> entry : trail.sent().entrySet()) {
      Sent sent = entry.getValue();
      Integer to = roster.positionFor(sent.to(), target, sent.phase()).orElse(null);
      if (to == null) {
        return Optional.empty();
      }
      int from = reached.getOrDefault(sent.from(), origin);
      hops.add(new Hop(sent.time(), from, to, trail.arrived().contains(entry.getKey())));
      reached.put(sent.to(), to);
    }
    Integer owner =
        result instanceof LookupResult.Found found
            ? roster.position(found.owner().position())
            : null;
    return Optional.of(
        new Lookup(trail.start(), clock.getAsLong(), target.fraction(), origin, hops, owner));
  }
}
