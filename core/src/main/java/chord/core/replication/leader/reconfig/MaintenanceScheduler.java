package chord.core.replication.leader.reconfig;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.port.Ports;
import chord.core.port.Scheduler;
import chord.core.replication.leader.quorum.Leadership;
import chord.core.replication.leader.quorum.LedRange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Runs this node's moves and repairs: a few at once, moves first, one at a time for any point. A
 * layer can reserve a range, so that none runs there meanwhile.
 */
public final class MaintenanceScheduler {
  /** A move or a repair of one led range. */
  public interface Task {
    /** Whether it is needed, and could succeed now. */
    boolean isDue();

    void start(Runnable succeeded, Runnable failed);
  }

  /** Moves and repairs back off and queue apart, so that a failing move holds up no repair. */
  private record Lane(Backoff backoff, Set<Range> waiting) {}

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
  private final List<Range> running = new ArrayList<>();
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
    this.moves = new Lane(new Backoff(ports, settings, replan), new TreeSet<>(WIDEST_FIRST));
    this.repairs = new Lane(new Backoff(ports, settings, replan), new LinkedHashSet<>());
  }

  public boolean isBusyWith(Range range) {
    return running.stream().anyMatch(range::overlaps);
  }

  /** Moves the range's copies towards the wanted members, if that is possible. */
  public void move(LedRange led, List<Peer> wanted) {
    offer(newMove.apply(led, wanted), led.range(), moves, hasRoom(moves));
  }

  /** Repairs the range, if it needs that. */
  public void repair(LedRange led) {
    offer(
        newRepair.apply(led), led.range(), repairs, hasRoom(repairs) && moves.waiting().isEmpty());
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

  /** If there is room, has the first of the waiting ranges planned again. */
  public void wakeNext() {
    Lane lane = moves.waiting().isEmpty() ? repairs : moves;
    Iterator<Range> waiting = lane.waiting().iterator();
    if (hasRoom(lane) && waiting.hasNext()) {
      replan.accept(waiting.next());
      waiting.remove();
    } else if (running.isEmpty()) {
      limit.reset();
    }
  }

  /** Forgets the range's past failures. */
  public void reset(Range range) {
    moves.backoff().reset(range);
    repairs.backoff().reset(range);
  }

  /** Expiry is part of a repair, so those are never all held back. */
  private boolean hasRoom(Lane lane) {
    return running.size() < limit.get() || (running.isEmpty() && lane.equals(repairs));
  }

  private void offer(Task task, Range range, Lane lane, boolean mayStart) {
    if (isBusyWith(range) || lane.backoff().isWaiting(range) || !task.isDue()) {
      return;
    }
    if (mayStart) {
      lane.waiting().remove(range);
      running.add(range);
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
      lane.waiting().add(range);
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
      running.add(led.range());
      reservation.work().accept(led, () -> release(led.range()));
    }
    return true;
  }

  private void release(Range reserved) {
    running.remove(reserved);
    replan.accept(reserved);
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
