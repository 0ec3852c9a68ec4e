package chord.core.replication.leader;

import chord.core.Settings;
import chord.core.clock.RingClock;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.port.Events;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.port.Scheduler;
import chord.core.replication.AcceptorState;
import chord.core.replication.Allowance;
import chord.core.replication.Command;
import chord.core.replication.Command.FindCopies;
import chord.core.replication.Command.Get;
import chord.core.replication.Command.GetEventual;
import chord.core.replication.Command.ListFrom;
import chord.core.replication.Command.ListSpan;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Group;
import chord.core.replication.Invariants;
import chord.core.replication.Key;
import chord.core.replication.OwnerMessage;
import chord.core.replication.OwnerMessage.AskGroups;
import chord.core.replication.OwnerMessage.Forward;
import chord.core.replication.OwnerMessage.Groups;
import chord.core.replication.OwnerMessage.Holding;
import chord.core.replication.OwnerMessage.NoRoom;
import chord.core.replication.OwnerMessage.NotLeader;
import chord.core.replication.OwnerMessage.Yield;
import chord.core.replication.ReadBudget;
import chord.core.replication.Span;
import chord.core.replication.StuckRange;
import chord.core.replication.leader.quorum.KnownGroups;
import chord.core.replication.leader.quorum.Leadership;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.replication.leader.quorum.RangeLock;
import chord.core.replication.leader.quorum.RepairBacklog;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.replication.leader.reconfig.AntiEntropy;
import chord.core.replication.leader.reconfig.Arrivals;
import chord.core.replication.leader.reconfig.CopyPace;
import chord.core.replication.leader.reconfig.MaintenanceScheduler;
import chord.core.replication.leader.reconfig.Move;
import chord.core.replication.leader.reconfig.Purge;
import chord.core.replication.leader.reconfig.RangeCopy;
import chord.core.replication.leader.reconfig.RangeRecovery;
import chord.core.replication.leader.reconfig.SetAsideCopy;
import chord.core.replication.leader.reconfig.Takeover;
import chord.core.replication.leader.reconfig.TakeoverScheduler;
import chord.core.replication.leader.reconfig.TaskLimit;
import chord.core.replication.leader.register.EventualRead;
import chord.core.replication.leader.register.Expiry;
import chord.core.replication.leader.register.NameRead;
import chord.core.replication.leader.register.PageRead;
import chord.core.replication.leader.register.Registers;
import chord.core.replication.leader.register.TombstoneWalks;
import chord.core.replication.replica.AcceptorStates;
import chord.core.replication.replica.Replica;
import chord.core.ring.Ring;
import chord.core.rpc.DispatchTable;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage.Ack;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The proposer's side of a node. It builds the parts, and answers clients' commands and the
 * messages of replicas and of other leaders.
 */
public final class Leader {
  /**
   * A range that this node leads, as it is reported to operators.
   *
   * @param lagging whether some member may lack some of its records
   */
  public record Led(Range range, Group group, boolean lagging) {}

  private static final DispatchTable<Leader> HANDLERS =
      DispatchTable.<Leader>of(OwnerMessage.class)
          .on(Forward.class, Leader::onForward)
          .answer(Yield.class, Leader::onYield)
          .answer(Holding.class, Leader::onHolding)
          .answer(AskGroups.class, (leader, from, ask) -> new Groups(leader.groups(ask.range())))
          .onOneWay(NoRoom.class, (leader, from, full) -> leader.health.noteFull(from, true))
          .build();

  private final Settings settings;
  private final Ring ring;
  private final AcceptorStates ownAcceptorStates;
  private final Allowance admission;
  private final MemberHealth health;
  private final Leadership leadership;
  private final KnownGroups knownGroups;
  private final RepairBacklog backlog;
  private final RangeLock rangeLock;
  private final Rounds rounds;
  private final Registers registers;
  private final EventualRead eventual;
  private final NameRead names;
  private final RangeRecovery recovery;
  private final Reconciler reconciler;
  private final LeaderApi api;

  public Leader(
      Rpc rpc,
      Ports ports,
      Settings settings,
      Ring ring,
      Replica ownReplica,
      AcceptorStates ownAcceptorStates,
      RingClock clock) {
    this.settings = settings;
    this.ring = ring;
    this.ownAcceptorStates = ownAcceptorStates;
    Scheduler scheduler = ports.scheduler();
    Events events = ports.events();
    admission = new Allowance(settings);

    health = new MemberHealth(rpc, clock);
    leadership = new Leadership(this::replan);
    knownGroups = new KnownGroups(rpc.recoveries(), this::onNewMembers);
    backlog = new RepairBacklog(scheduler, clock, settings, this::replan);
    rangeLock = new RangeLock(scheduler);
    rounds = new Rounds(rpc, ports, settings, leadership, rangeLock, knownGroups, backlog);

    TakeoverScheduler takeovers =
        new TakeoverScheduler(
            rpc,
            ports,
            settings,
            knownGroups,
            health,
            start -> newTakeover(start, ports),
            this::owns,
            this::replan);

    Expiry expiry = new Expiry(clock);
    ReadBudget valueBudget = new ReadBudget(scheduler, settings);
    ReadBudget pageBudget = new ReadBudget(scheduler, settings);
    registers =
        new Registers(
            ports,
            settings,
            leadership,
            rangeLock,
            health,
            expiry,
            rounds,
            ownReplica,
            backlog,
            valueBudget,
            takeovers::notLeader);
    eventual = new EventualRead(rounds, health, expiry, settings, valueBudget, pageBudget);
    PageRead pages = new PageRead(rounds, registers, health, expiry, settings, pageBudget);
    TombstoneWalks.start(ports, settings, leadership, registers, pages);

    names = new NameRead(rounds, registers, leadership, health, expiry);
    Arrivals arrivals = new Arrivals(scheduler, settings, () -> replan(Range.ALL));
    CopyPace pace = new CopyPace(scheduler, settings, registers.throttle(), arrivals);
    RangeCopy copy =
        new RangeCopy(
            rounds, pages, registers, leadership, health, backlog, pace, scheduler, settings);
    Purge purge = new Purge(rounds, registers, backlog, events);
    BiFunction<LedRange, List<Peer>, Move> newMove =
        (led, to) -> new Move(led, to, rpc, rounds, copy, health, events, settings);
    Function<LedRange, AntiEntropy> newRepair =
        led ->
            new AntiEntropy(
                led, rounds, registers, copy, purge, backlog, health, expiry, events, settings);
    MaintenanceScheduler maintenance =
        new MaintenanceScheduler(
            ports,
            settings,
            leadership,
            new TaskLimit(settings, registers.throttle(), arrivals),
            newMove,
            newRepair,
            this::replan);
    recovery = new RangeRecovery(rounds, knownGroups, ports, settings);

    reconciler =
        new Reconciler(
            ring,
            ownAcceptorStates,
            rpc,
            scheduler,
            settings,
            leadership,
            knownGroups,
            backlog,
            health,
            takeovers,
            maintenance,
            arrivals);
    api =
        new LeaderApi(
            rpc.recoveries(),
            leadership,
            health,
            rounds,
            registers,
            pages,
            purge,
            expiry,
            takeovers,
            maintenance);
    rpc.serve(HANDLERS, this);
  }

  private Takeover newTakeover(Run<Group> start, Ports ports) {
    return new Takeover(
        start,
        rounds,
        rangeLock,
        leadership,
        knownGroups,
        backlog,
        registers.intents(),
        health,
        ports,
        settings);
  }

  public LeaderApi leaderApi() {
    return api;
  }

  public List<Led> led() {
    return leadership.overlapping(Range.ALL).stream()
        .map(led -> new Led(led.range(), led.group(), backlog.isLagging(led.range())))
        .toList();
  }

  /**
   * Gives each of these stuck ranges to its surviving members. Every remaining node must have
   * stored the floor for them.
   *
   * @param acceptorStates those of all remaining nodes
   * @param heir the node on which a range with no survivor starts again
   */
  public void rescue(
      List<Run<AcceptorState>> acceptorStates,
      List<StuckRange> ranges,
      Peer heir,
      List<SetAsideCopy> setAside,
      Runnable then,
      Runnable failed) {
    knownGroups.learn(acceptorStates);
    recovery.run(ranges.iterator(), api.rescueFloor(), heir, setAside, then, failed);
  }

  /** Whether it has a steady load from clients. */
  public boolean isBusy() {
    return registers.throttle().isBusy();
  }

  /** How many commands have been admitted and not yet answered. */
  public int commandsInFlight() {
    return admission.requests();
  }

  /** How many commands have been admitted since the node started. */
  public long commandsAdmitted() {
    return admission.admitted();
  }

  private void onForward(Peer from, Forward forward, Consumer<Message> reply) {
    api.noteCommand(forward.command());
    if (forward.command() instanceof Command.LayerCommand command) {
      api.handle(command, forward.limit(), reply);
      return;
    }
    int weight = forward.command().weight(settings.smallRead());
    Consumer<Message> admitted = admission.admit(weight, reply);
    if (admitted == null) {
      reply.accept(new CommandOutcome.Overloaded());
    } else {
      execute(forward.command(), forward.limit(), admitted);
    }
  }

  private void execute(Command command, int limit, Consumer<Message> reply) {
    api.noteRequest();
    if (command instanceof Get) {
      registers.get(command.key(), limit, reply);
      return;
    }
    if (command.isWrite()) {
      registers.submit(command, limit, api.watched(command.key(), reply));
      return;
    }
    Point point = command.key().point();
    List<Run<Group>> known = ring.vnodeOwning(point) == null ? List.of() : groups(Range.of(point));
    if (command instanceof ListFrom list) {
      int records = settings.pageRecords();
      Span span = Span.onwards(list.key(), Key.PLAIN, list.prefix(), records, settings.pageBytes());
      api.list(span, limit, reply);
    } else if (command instanceof Command.ListNames list) {
      names.list(point, list.span(), reply);
    } else if (command instanceof ListSpan list && !list.eventual()) {
      api.list(list.span(), limit, reply);
    } else if (known.isEmpty()) {
      reply.accept(api.notLeader(point));
    } else if (command instanceof ListSpan list) {
      eventual.list(known.get(0).value(), list.span(), limit, reply);
    } else if (command instanceof GetEventual) {
      eventual.get(known.get(0).value(), command.key(), limit, reply);
    } else {
      Invariants.check(command instanceof FindCopies, "every command has a handler");
      reply.accept(new CommandOutcome.Copies(health.freshest(known.get(0).value().members())));
    }
  }

  private List<Run<Group>> groups(Range range) {
    knownGroups.learn(ownAcceptorStates.around(range));
    return knownGroups.within(range);
  }

  /** Only reports: the reconciler resigns by itself from a range that this node no longer owns. */
  private Message onYield(Peer from, Yield request) {
    Range range = request.range();
    return ackIf(leadership.overlapping(range).isEmpty() && rangeLock.isIdle(range));
  }

  /** Releases a replica that still holds a range whose group it has left. */
  private Message onHolding(Peer replica, Holding holding) {
    List<Run<AcceptorState>> held = holding.acceptorStates();
    rounds.learn(held);
    Set<LedRange> overdue = new LinkedHashSet<>();
    held.forEach(run -> overdue.addAll(leadership.overlapping(run.range())));
    overdue.removeIf(led -> led.group().includes(replica));
    overdue.forEach(led -> rounds.release(led, replica));
    return ackIf(held.stream().allMatch(run -> owns(run.range())));
  }

  private static Message ackIf(boolean agreed) {
    return agreed ? new Ack() : new NotLeader(null, List.of());
  }

  // The reconciler is built from the parts, so they reach it through these.

  private void replan(Range range) {
    reconciler.replan(range);
  }

  private void onNewMembers(Range range) {
    reconciler.onNewMembers(range);
  }

  private boolean owns(Range range) {
    return reconciler.ownsAll(range);
  }
}
