package chord.core.node;

import static java.util.Objects.requireNonNull;

import chord.core.ap.ApLayer;
import chord.core.clock.RingClock;
import chord.core.id.Peer;
import chord.core.id.RangeMap.Run;
import chord.core.node.NodeMessage.Report;
import chord.core.placement.Tolerance;
import chord.core.port.Ports;
import chord.core.replication.Allowance;
import chord.core.replication.Group;
import chord.core.replication.NodeStatus;
import chord.core.replication.leader.Leader;
import chord.core.replication.replica.AcceptorStates;
import chord.core.replication.replica.Replica;
import chord.core.ring.Locator;
import chord.core.ring.Ring;
import chord.core.rpc.Rpc;
import chord.core.user.UserDirectory;
import chord.core.watch.WatchLayer;
import java.util.ArrayList;
import java.util.List;

/** Reads the state of a node's parts, for surveys, health checks and metrics. */
final class NodeReports {
  private final Rpc rpc;
  private final Ports ports;
  private final Ring ring;
  private final Locator locator;
  private final RingClock clock;
  private final AcceptorStates acceptorStates;
  private final SetAsideStores setAside;
  private final Replica replica;
  private final Leader leader;
  private final Allowance admission;
  private final WatchLayer watches;
  private final ApLayer ap;
  private final UserDirectory users;

  NodeReports(
      Rpc rpc,
      Ports ports,
      Ring ring,
      Locator locator,
      RingClock clock,
      AcceptorStates acceptorStates,
      SetAsideStores setAside,
      Replica replica,
      Leader leader,
      Allowance admission,
      WatchLayer watches,
      ApLayer ap,
      UserDirectory users) {
    this.rpc = rpc;
    this.ports = ports;
    this.ring = ring;
    this.locator = locator;
    this.clock = clock;
    this.acceptorStates = acceptorStates;
    this.setAside = setAside;
    this.replica = replica;
    this.leader = leader;
    this.admission = admission;
    this.watches = watches;
    this.ap = ap;
    this.users = users;
  }

  Report report(NodeStatus status) {
    List<Run<Group>> held =
        acceptorStates.heldBy(rpc.self()).stream()
            .map(run -> new Run<>(run.range(), requireNonNull(run.value().group())))
            .toList();
    List<String> warnings = new ArrayList<>(rpc.foreigners());
    clock.warning().ifPresent(warnings::add);
    if (setAside.areKept()) {
      warnings.add(
          "it keeps a store from before a recovery in set-aside/; delete that once no key is missing");
    }
    if (ports.store().isFull()) {
      warnings.add("its store is full, so its ranges take no new values");
    }
    return new Report(
        rpc.self(),
        status,
        ring.vnodes(),
        ring.attached(),
        leader.led(),
        held,
        warnings,
        rpc.replicas().get(),
        handoverProgress(),
        load());
  }

  Vitals vitals(NodeStatus status) {
    List<Leader.Led> led = leader.led();
    long shortOfCopies =
        led.stream().filter(range -> liveCopies(range.group()) < rpc.replicas().get()).count();
    return new Vitals(
        report(status),
        rpc.whyRetired(),
        ports.store().isFull(),
        (int) shortOfCopies,
        led.stream()
            .map(range -> Tolerance.of(answering(range.group()), range.group()::isQuorum))
            .toList(),
        clock.errorSeconds(),
        watches.load(),
        users.current().size(),
        rpc.replicas().get(),
        replica.isIndexing());
  }

  private List<Peer> answering(Group group) {
    return group.members().stream()
        .filter(member -> !rpc.failureDetector().isSilent(member))
        .map(rpc.addressBook()::freshest)
        .toList();
  }

  private long liveCopies(Group group) {
    return group.old().stream().filter(member -> !rpc.failureDetector().isSilent(member)).count();
  }

  private NodeLoad load() {
    return new NodeLoad(
        admission.requests(),
        leader.commandsInFlight(),
        replica.requestsInFlight(),
        rpc.openCalls(),
        leader.commandsAdmitted(),
        locator.hits(),
        locator.misses(),
        ports.store().isStalled(),
        replica.counter().keys(),
        replica.counter().bytes(),
        ap.hints(),
        ap.hintBytes());
  }

  long handoverProgress() {
    return replica.moveSteps() + ap.hintsHandedOff();
  }
}
