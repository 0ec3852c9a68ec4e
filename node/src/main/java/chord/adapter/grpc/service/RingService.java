package chord.adapter.grpc.service;

import chord.adapter.access.GuardedNode;
import chord.adapter.access.RingLayout;
import chord.adapter.grpc.codec.KeyCodec;
import chord.adapter.grpc.flow.Caller;
import chord.adapter.grpc.flow.Gateway;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.node.Health;
import chord.core.node.NodeMessage.Report;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.NodeStatus;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.VirtualNode;
import chord.proto.Limits;
import chord.proto.v1.DescribeRequest;
import chord.proto.v1.DescribeResponse;
import chord.proto.v1.Finger;
import chord.proto.v1.IdentifyRequest;
import chord.proto.v1.IdentifyResponse;
import chord.proto.v1.LookupMode;
import chord.proto.v1.LookupRequest;
import chord.proto.v1.LookupResponse;
import chord.proto.v1.Member;
import chord.proto.v1.Neighbor;
import chord.proto.v1.NodeName;
import chord.proto.v1.PositionStatus;
import chord.proto.v1.RingGrpc;
import chord.proto.v1.StatusRequest;
import chord.proto.v1.StatusResponse;
import chord.proto.v1.Tolerance;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.List;

/** Shows how the ring is laid out. */
public final class RingService extends RingGrpc.RingImplBase {
  private final Gateway gateway;

  public RingService(Gateway gateway) {
    this.gateway = gateway;
  }

  @Override
  public void lookup(LookupRequest request, StreamObserver<LookupResponse> call) {
    gateway.enter(
        call,
        Limits.checkKey(request.getKey()).or(() -> Gateway.checkKnown(request.getMode(), "mode")),
        node -> lookup(node, request, call));
  }

  @Override
  public void identify(IdentifyRequest request, StreamObserver<IdentifyResponse> call) {
    gateway.enter(call, node -> Gateway.answer(call, identity(node.ring())));
  }

  @Override
  public void status(StatusRequest request, StreamObserver<StatusResponse> call) {
    gateway.enter(call, node -> Gateway.answer(call, status(node.ring())));
  }

  @Override
  public void describe(DescribeRequest request, StreamObserver<DescribeResponse> call) {
    gateway.enter(
        call, node -> node.ring().survey(health -> Gateway.answer(call, description(health))));
  }

  private static void lookup(
      GuardedNode node, LookupRequest request, StreamObserver<LookupResponse> call) {
    Key key = KeyCodec.key(request.getKey());
    boolean iterative = request.getMode() == LookupMode.LOOKUP_MODE_ITERATIVE;
    Caller<LookupResponse> caller = Caller.of(call);
    Duration timeout = caller.timeLeft();
    long began = System.nanoTime();
    node.ring()
        .lookup(
            key.point(),
            iterative ? LookupResult.Mode.ITERATIVE : LookupResult.Mode.RECURSIVE,
            lookup -> {
              Duration left = timeout.minusNanos(System.nanoTime() - began);
              if (lookup instanceof LookupResult.Found found && !left.isNegative()) {
                Gateway.execute(
                    node,
                    new Command.FindCopies(key),
                    left,
                    caller,
                    CommandOutcome.Copies.class,
                    copies -> route(key, found, copies.members()));
              } else {
                Gateway.refuse(call, Status.UNAVAILABLE, "no route to the key's owner was found");
              }
            });
  }

  private static LookupResponse route(Key key, LookupResult.Found found, List<Peer> copies) {
    return LookupResponse.newBuilder()
        .setPoint(key.point().toHex())
        .setOwner(found.owner().position().peer().address())
        .setHops(found.hops())
        .addAllPath(found.path().stream().map(hop -> hop.peer().address()).toList())
        .addAllReplicas(copies.stream().map(Peer::address).toList())
        .build();
  }

  private static IdentifyResponse identity(RingLayout node) {
    return IdentifyResponse.newBuilder()
        .setRingId(node.ringConfig().ring().toString())
        .setAlone(node.knowsOneMember())
        .build();
  }

  private static StatusResponse status(RingLayout node) {
    Report report = node.report();
    return StatusResponse.newBuilder()
        .setId(report.peer().id().toString())
        .setAddress(report.peer().address())
        .setZone(report.peer().zone())
        .setMachine(report.peer().machine())
        .setRingId(node.ringConfig().ring().toString())
        .setReplicas(node.replicas())
        .setLeaving(report.status() == NodeStatus.LEAVING)
        .addAllPositions(report.vnodes().stream().map(RingService::position).toList())
        .setRangesLed(report.led().size())
        .setRangesHeld(report.held().size())
        .setUsers(node.userCount())
        .build();
  }

  private static PositionStatus position(VirtualNode vnode) {
    PositionStatus.Builder status =
        PositionStatus.newBuilder()
            .setIndex(vnode.position().index())
            .setPoint(vnode.position().point().toHex())
            .setPredecessor(neighbor(vnode.predecessor()))
            .addAllSuccessors(vnode.successors().stream().map(RingService::neighbor).toList());
    for (int slot = 0; slot < Point.BITS; slot++) {
      if (slot == 0 || !vnode.finger(slot).equals(vnode.finger(slot - 1))) {
        status.addFingers(
            Finger.newBuilder().setFirstSlot(slot).setTarget(neighbor(vnode.finger(slot))));
      }
    }
    return status.build();
  }

  private static Neighbor neighbor(Position position) {
    return Neighbor.newBuilder()
        .setPoint(position.point().toHex())
        .setAddress(position.peer().address())
        .build();
  }

  private static DescribeResponse description(Health health) {
    return DescribeResponse.newBuilder()
        .setHealthy(health.isHealthy())
        .setReplicas(health.replicas())
        .setRangesToResize(health.rangesToResize())
        .setMoveProgress(health.moveProgress())
        .addAllNodes(health.members().stream().map(RingService::member).toList())
        .addAllProblems(health.problems())
        .addAllWarnings(health.warnings())
        .addAllSilent(health.silent().stream().map(RingService::name).toList())
        .setAvailable(health.service() == Health.Service.AVAILABLE)
        .setMajorityLost(health.service() == Health.Service.MAJORITY_LOST)
        .setCanLose(tolerance(health))
        .build();
  }

  private static Tolerance tolerance(Health health) {
    var canLose = health.tolerance();
    return Tolerance.newBuilder()
        .setAnyZone(canLose.zone())
        .setAnyMachine(canLose.machine())
        .setAnyNode(canLose.node())
        .setSummary(canLose.summary())
        .build();
  }

  private static Member member(Health.Member member) {
    return Member.newBuilder()
        .setId(member.peer().id().toString())
        .setAddress(member.peer().address())
        .setZone(member.peer().zone())
        .setMachine(member.peer().machine())
        .setPositions(member.positions())
        .setShare(member.share())
        .setKeys(member.report().load().keys())
        .setBytes(member.report().load().bytes())
        .setHints(member.report().load().hints())
        .setHintBytes(member.report().load().hintBytes())
        .setJoining(member.status() == NodeStatus.JOINING)
        .setLeaving(member.status() == NodeStatus.LEAVING)
        .build();
  }

  static NodeName name(Peer peer) {
    return NodeName.newBuilder()
        .setId(peer.id().toString())
        .setAddress(peer.address())
        .setZone(peer.zone())
        .setMachine(peer.machine())
        .build();
  }
}
