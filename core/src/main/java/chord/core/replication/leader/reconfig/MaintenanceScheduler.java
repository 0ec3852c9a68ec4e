package chord.core.replication.leader.reconfig;

import static java.util.stream.Collectors.toSet;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.port.Ports;
import chord.core.port.Scheduler;
import chord.core.replication.Group;
import chord.core.replication.leader.quorum.Leadership;
import chord.core.replication.leader.quorum.LedRange;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Runs this node's moves and repairs: a few at once, moves first, one at a time for any point. A
 * layer can reserve a range, so that none runs there meanwhile.
 *
 * <p>Moving a large store takes long. So one repair, and one handover for each member that has left
 * the ring, may run beyond the limit. Otherwise nothing would expire meanwhile, and a leaving node
 * would see no progress and give up.
 */
public final class MaintenanceScheduler {
  /** A move or a repair of one led range. */
  public interface Task {
    /** Whether it is needed, and could succeed now. */
    boolean isDue();

    void start(Runnable succeeded, Runnable failed);
  }

  /** What a task is for. */
  private sealed interface Purpose {}

  private enum Routine implements Purpose {
    MOVE,
    REPAIR
  }

  /** A move out of a group of which these members have left the ring. */
  private record Handover(Set<NodeId> gone) implements Purpose {}

  /** Moves and repairs back off and queue apart, so that a failing move holds up no repair. */
  private record Lane(Backoff backoff, Map<Range, Purpose> waiting) {}

  private record Reservation(Point point, BiConsumer<LedRange, Runnable> work, Runnable refuse) {}

  /** The order of moves. A range is copied page by page, so a wide one must not start last. */
  public static final Comparator<Range> WIDEST_FIRST =
      Comparator.comparingDouble(Range::fraction)
          .reversed()
          .thenComparing(Range::first)
          .thenComparing(Range::last);

  private final Scheduler scheduler;
  private final Settings settings;
  private final Leadership leadership;
  private final TaskLimit limit;
  private final BiFunction<LedRange, List<Peer>, Move> newMove;
  private final Function<LedRange, AntiEntropy> newRepair;
  private final Consumer<Range> replan;
  private final Lane moves;
  private final Lane repairs;
  private final Map<Range, Purpose> running = new HashMap<>();
  private final List<Range> reserved = new ArrayList<>();
  private final List<Reservation> waitingToReserve = new ArrayList<>();

  public MaintenanceScheduler(
      Ports ports,
      Settings settings,
      Leadership leadership,
      TaskLimit limit,
      BiFunction<LedRange, List<Peer>, Move> newMove,
      Function<LedRange, AntiEntropy> newRepair,
      Consumer<Range> replan) {
    this.scheduler = ports.scheduler();
    this.settings = settings;
    this.leadership = leadership;
    this.limit = limit;
    this.newMove = newMove;
    this.newRepair = newRepair;
    this.replan = replan;
    this.moves = new Lane(new Backoff(ports, settings, replan), new TreeMap<>(WIDEST_FIRST));
    this.repairs = new Lane(new Backoff(ports, settings, replan), new LinkedHashMap<>());
  }

  public boolean isBusyWith(Range range) {
    return overlapsAny(range, running.keySet()) || overlapsAny(range, reserved);
  }

  /**
   * Moves the range's copies towards the wanted members, if that is possible.
   *
   * @param neighbours the nodes that the ring has from the range on
   */
  public void move(LedRange led, List<Peer> wanted, List<Peer> neighbours) {
    Set<NodeId> gone =
        Group.without(led.group().old(), neighbours).stream().map(Peer::id).collect(toSet());
    Purpose purpose = gone.isEmpty() ? Routine.MOVE : new Handover(gone);
    offer(newMove.apply(led, wanted), led.range(), moves, purpose);
  }

  /** Repairs the range, if it needs that. */
  public void repair(LedRange led) {
    offer(newRepair.apply(led), led.range(), repairs, Routine.REPAIR);
  }

  /**
   * Hands the work the led range around the point, and the way to release it. It comes next after a
   * task that is running there, and is refused if that lasts longer than a probe timeout.
   */
  public void reserve(Point point, BiConsumer<LedRange, Runnable> work, Runnable refuse) {
    Reservation reservation = new Reservation(point, work, refuse);
    if (!decide(reservation)) {
      waitingToReserve.add(reservation);
      scheduler.after(
          settings.probeTimeout(),
          () -> {
            if (waitingToReserve.remove(reservation)) {
              refuse.run();
            }
          });
    }
  }

  /** Has the first waiting range that may start planned again. */
  public void wakeNext() {
    for (Lane lane : List.of(moves, repairs)) {
      for (Map.Entry<Range, Purpose> waiting : lane.waiting().entrySet()) {
        Range range = waiting.getKey();
        if (mayStart(range, waiting.getValue())) {
          lane.waiting().remove(range);
          replan.accept(range);
          return;
        }
      }
    }
    if (running.isEmpty()) {
      limit.reset();
    }
  }

  /** Forgets the range's past failures. */
  public void reset(Range range) {
    moves.backoff().reset(range);
    repairs.backoff().reset(range);
  }

  private boolean mayStart(Range range, Purpose purpose) {
    Set<Range> movesAhead = purpose == Routine.REPAIR ? moves.waiting().keySet() : Set.of();
    if (purpose == Routine.MOVE || running.containsValue(purpose)) {
      return running.size() < limit.get() && movesAhead.isEmpty();
    }
    // A range's own move still comes first, since it may stand in for the repair.
    return running.size() < limit.most() && !overlapsAny(range, movesAhead);
  }

  private static boolean overlapsAny(Range range, Collection<Range> others) {
    return others.stream().anyMatch(range::overlaps);
  }

  private void offer(Task task, Range range, Lane lane, Purpose purpose) {
    if (isBusyWith(range) || lane.backoff().isWaiting(range) || !task.isDue()) {
      return;
    }
    if (mayStart(range, purpose)) {
      lane.waiting().remove(range);
      running.put(range, purpose);
      long began = scheduler.nanoTime();
      task.start(
          () -> {
            limit.noteSuccess(scheduler.nanoTime() - began);
            end(range, lane.backoff()::reset);
          },
          () -> {
            limit.noteFailure();
            end(range, lane.backoff()::fail);
          });
    } else {
      lane.waiting().put(range, purpose);
    }
  }

  private void end(Range range, Consumer<Range> updateBackoff) {
    running.remove(range);
    updateBackoff.accept(range);
    decideReservations();
    replan.accept(range);
  }

  /** Grants or refuses the reservation. Returns false if it must wait instead. */
  private boolean decide(Reservation reservation) {
    LedRange led = leadership.at(reservation.point());
    if (led == null) {
      reservation.refuse().run();
    } else if (isBusyWith(led.range())) {
      return false;
    } else {
      reserved.add(led.range());
      reservation.work().accept(led, () -> release(led.range()));
    }
    return true;
  }

  private void release(Range range) {
    reserved.remove(range);
    replan.accept(range);
    // Behind the plan, so that moves and repairs alternate with reservations.
    scheduler.execute(this::decideReservations);
  }

  private void decideReservations() {
    for (Reservation reservation : List.copyOf(waitingToReserve)) {
      if (decide(reservation)) {
        waitingToReserve.remove(reservation);
      }
    }
  }
}
