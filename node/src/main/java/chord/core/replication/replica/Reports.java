package chord.core.replication.replica;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.id.Position;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.port.Scheduler;
import chord.core.replication.OwnerMessage.Holding;
import chord.core.replication.Pledge;
import chord.core.ring.Locator;
import chord.core.ring.Timetable;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Now and then tells the owners of this replica's ranges what it holds. That is how an owner finds
 * a group that none of its neighbours has heard of, and how a replica gets a release that it
 * missed.
 */
public final class Reports {
  private static final int RUNS_PER_MESSAGE = 256;

  private final Rpc rpc;
  private final Locator locator;
  private final Pledges pledges;
  private final Timetable timetable;
  private final Deque<Run<Pledge>> unaddressed = new ArrayDeque<>();
  private final Map<Peer, List<Run<Pledge>>> byOwner = new LinkedHashMap<>();
  private boolean reporting;

  public Reports(
      Rpc rpc, Scheduler scheduler, Settings settings, Locator locator, Pledges pledges) {
    this.rpc = rpc;
    this.locator = locator;
    this.pledges = pledges;
    this.timetable =
        new Timetable(
            scheduler, 1, settings.probeTimeout(), settings.reportEvery(), due -> start());
  }

  /** Owners may have changed. */
  public void hurry() {
    timetable.hurry(0);
  }

  private void start() {
    if (!reporting) {
      reporting = true;
      unaddressed.addAll(pledges.heldBy(rpc.self()));
      addressNext();
    }
  }

  private void addressNext() {
    Run<Pledge> run = unaddressed.poll();
    if (run == null) {
      byOwner.forEach(this::send);
      byOwner.clear();
      reporting = false;
      return;
    }
    locator.locate(
        run.range().first(),
        owner -> {
          if (owner != null) {
            address(run, owner.position());
          }
          addressNext();
        });
  }

  private void address(Run<Pledge> run, Position owner) {
    Range range = run.range();
    if (range.contains(owner.point()) && !range.last().equals(owner.point())) {
      unaddressed.push(new Run<>(new Range(owner.point().next(), range.last()), run.value()));
      range = new Range(range.first(), owner.point());
    }
    List<Run<Pledge>> runs = byOwner.computeIfAbsent(owner.peer(), peer -> new ArrayList<>());
    runs.add(new Run<>(range, run.value()));
    if (runs.size() == RUNS_PER_MESSAGE) {
      send(owner.peer(), runs);
      byOwner.remove(owner.peer());
    }
  }

  private void send(Peer owner, List<Run<Pledge>> runs) {
    rpc.call(
        owner,
        new Holding(List.copyOf(runs)),
        reply -> {
          if (!(reply instanceof RpcMessage.Ack)) {
            runs.forEach(run -> locator.evict(run.range().first()));
            hurry();
          }
        });
  }
}
