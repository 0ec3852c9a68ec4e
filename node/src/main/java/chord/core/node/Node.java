package chord.core.node;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.RangeMap.Run;
import chord.core.node.NodeMessage.Inspect;
import chord.core.node.NodeMessage.Report;
import chord.core.port.Event;
import chord.core.port.Ports;
import chord.core.replication.Allowance;
import chord.core.replication.Command;
import chord.core.replication.Group;
import chord.core.replication.Outcome;
import chord.core.replication.Standing;
import chord.core.replication.leader.Leader;
import chord.core.replication.replica.Pledges;
import chord.core.replication.replica.Replica;
import chord.core.replication.replica.Reports;
import chord.core.ring.Acquaintances;
import chord.core.ring.Locator;
import chord.core.ring.Lookup;
import chord.core.ring.Ring;
import chord.core.rpc.Charter;
import chord.core.rpc.Rpc;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * A running node. Call it only on its loop; every callback runs there too, once, and never inline.
 */
public final class Node {
  static final String STOPPING = "the node is stopping";

  private final Rpc rpc;
  private final Ports ports;
  private final Settings settings;
  private final Pledges pledges;
  private final Ring ring;
  private final Locator locator;
  private final Replica replica;
  private final Leader leader;
  private final Allowance allowance;
  private Standing standing = Standing.JOINING;
  private boolean stopping;

  Node(Rpc rpc, Ports ports, Settings settings, Acquaintances acquaintances, Pledges pledges) {
    this.rpc = rpc;
    this.ports = ports;
    this.settings = settings;
    this.pledges = pledges;
    this.ring = new Ring(rpc, ports, settings, acquaintances);
    this.locator = new Locator(ring, rpc.contacts(), ports.scheduler(), settings);
    this.replica = new Replica(rpc, ports.store(), settings, pledges, () -> standing);
    this.leader = new Leader(rpc, ports, settings, ring, pledges);
    this.allowance = new Allowance(settings.requestLimit(), settings.byteLimit());
    ring.addListener(new Reports(rpc, ports.scheduler(), settings, locator, pledges)::hurry);
    rpc.serve(Inspect.class, (from, inspect, reply) -> reply.accept(report()));
  }

  void join(boolean newcomer, Runnable done) {
    ring.join(
        newcomer,
        () -> {
          standing = Standing.ACTIVE;
          ports.events().report(Event.JOINED, rpc.charter());
          done.run();
        });
  }

  public Peer self() {
    return rpc.self();
  }

  public Charter charter() {
    return rpc.charter();
  }

  /** Carries out a command, wherever its key lives. Commands in flight together have no order. */
  public void execute(Command command, Duration timeout, Consumer<Outcome> done) {
    int weight = command.weight();
    if (stopping || !allowance.take(weight)) {
      Outcome refusal = stopping ? new Outcome.Unavailable(STOPPING) : new Outcome.Overloaded();
      ports.scheduler().execute(() -> done.accept(refusal));
      return;
    }
    Consumer<Outcome> end =
        outcome -> {
          allowance.giveBack(weight);
          done.accept(outcome);
        };
    new Request(rpc, ports.scheduler(), settings, locator, command, timeout, () -> stopping, end)
        .attempt();
  }

  /** Finds a point's owner without the location cache. */
  public void lookup(Point point, Lookup.Mode mode, Consumer<Lookup> done) {
    ring.lookup(point, mode, done);
  }

  /** This node's own state. */
  public Report report() {
    List<Run<Group>> held =
        pledges.heldBy(self()).stream()
            .map(run -> new Run<>(run.range(), requireNonNull(run.value().group())))
            .toList();
    return new Report(self(), standing, ring.tables(), leader.led(), held, rpc.foreigners());
  }

  /** Asks every node of the ring for its state. */
  public void survey(Consumer<Health> done) {
    new Survey(rpc, settings, done).start();
  }

  /**
   * Hands this node's copies over, serving all the while. Tells {@code done} true once it holds
   * nothing and may {@link #stop}. If no other node is left, it stays on the ring and tells false.
   */
  public void leave(Consumer<Boolean> done) {
    if (standing != Standing.ACTIVE) {
      throw new IllegalStateException("cannot leave while " + standing);
    }
    standing = Standing.LEAVING;
    Consumer<Boolean> end =
        released -> {
          if (!released && !stopping) {
            standing = Standing.ACTIVE;
            ring.resume();
          }
          done.accept(released);
        };
    new Departure(rpc, ports.scheduler(), settings, ring, pledges, end).poll();
  }

  /** A number that grows for as long as a leave makes progress. */
  public long handoverProgress() {
    return replica.moveSteps();
  }

  /**
   * Yields leadership, finishes the commands in hand, and tells its peers to send no more. After
   * {@code done}, which comes within a few probe timeouts, the process can end and fail no request.
   */
  public void stop(Runnable done) {
    stopping = true;
    if (standing != Standing.LEAVING) {
      standing = Standing.STOPPING;
    }
    ring.withdraw();
    int polls = (int) settings.roundTimeout().dividedBy(settings.moment());
    whenIdle(polls, () -> rpc.close(() -> ports.scheduler().after(linger(), done)));
  }

  /** Long enough to answer what peers had sent just before they heard of the stop. */
  private Duration linger() {
    return settings.probeTimeout().dividedBy(5);
  }

  private void whenIdle(int polls, Runnable then) {
    if (polls == 0 || allowance.requests() + leader.commandsInFlight() == 0) {
      then.run();
    } else {
      ports.scheduler().after(settings.moment(), () -> whenIdle(polls - 1, then));
    }
  }
}
