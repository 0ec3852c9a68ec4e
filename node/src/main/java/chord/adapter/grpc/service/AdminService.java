package chord.adapter.grpc.service;

import static java.util.Objects.requireNonNull;

import chord.adapter.access.GuardedNode;
import chord.adapter.grpc.codec.FailureCodec;
import chord.adapter.grpc.flow.Gateway;
import chord.core.id.Peer;
import chord.core.node.Recovery;
import chord.core.replication.StuckRange;
import chord.core.rpc.RingConfig;
import chord.core.shared.EditResult;
import chord.proto.Refusal;
import chord.proto.v1.AdminGrpc;
import chord.proto.v1.LeaveRequest;
import chord.proto.v1.LeaveResponse;
import chord.proto.v1.RangeTotal;
import chord.proto.v1.RecoverRequest;
import chord.proto.v1.RecoverResponse;
import chord.proto.v1.RecoveredRange;
import chord.proto.v1.SetReplicasRequest;
import chord.proto.v1.SetReplicasResponse;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The operator's calls: leave, recover, and changing the number of copies. */
public final class AdminService extends AdminGrpc.AdminImplBase {
  private static final Duration LEAVE_WAIT = Duration.ofMillis(500);
  private static final int MAX_NAMES = 1000;
  private static final int MAX_RANGES_LISTED = 1000;

  private final Gateway gateway;
  private final Runnable stop;

  private @Nullable Handover handover;

  /** Only one confirmed recovery runs at a time. */
  private boolean recovering;

  /** Runs {@code stop} once a caller has been told that the node has left. */
  public AdminService(Gateway gateway, Runnable stop) {
    this.gateway = gateway;
    this.stop = stop;
  }

  public void open(Handover started) {
    handover = started;
  }

  @Override
  public void leave(LeaveRequest request, StreamObserver<LeaveResponse> call) {
    gateway.enter(
        call,
        node -> {
          Handover leave = requireNonNull(handover);
          Duration wait = Collections.min(List.of(LEAVE_WAIT, Gateway.timeLeft()));
          leave.drive(wait, state -> answer(call, leave, state));
        });
  }

  @Override
  public void recover(RecoverRequest request, StreamObserver<RecoverResponse> call) {
    boolean valid = request.getLostCount() > 0 && request.getLostCount() <= MAX_NAMES;
    gateway.enter(
        call,
        valid ? Optional.empty() : Optional.of("name 1 to 1,000 lost nodes"),
        node -> recover(node, request, call));
  }

  @Override
  public void setReplicas(SetReplicasRequest request, StreamObserver<SetReplicasResponse> call) {
    int replicas = request.getReplicas();
    gateway.enter(
        call,
        Optional.of("replicas must be 1 to " + RingConfig.MAX_REPLICAS)
            .filter(rule -> replicas < 1 || replicas > RingConfig.MAX_REPLICAS),
        node ->
            node.asAdmin()
                .setReplicas(replicas, Gateway.timeLeft(), result -> answer(call, result)));
  }

  private static void answer(StreamObserver<SetReplicasResponse> call, EditResult result) {
    if (result instanceof EditResult.Refused refused) {
      Gateway.refuse(call, Status.UNAVAILABLE, refused.reason());
    } else if (result instanceof EditResult.Unknown unknown) {
      call.onError(Refusal.toError(FailureCodec.unknown(unknown.reason())));
    } else {
      boolean changed = result instanceof EditResult.Changed;
      Gateway.answer(call, SetReplicasResponse.newBuilder().setChanged(changed).build());
    }
  }

  private void answer(StreamObserver<LeaveResponse> call, Handover leave, Handover.State state) {
    if (state == Handover.State.STAYING) {
      Gateway.refuse(
          call,
          Status.FAILED_PRECONDITION,
          "this is the last live node of its ring, so no other can take its copies");
      return;
    }
    boolean done = state == Handover.State.RELEASED;
    Gateway.answer(
        call,
        LeaveResponse.newBuilder()
            .setRangesHeld(leave.rangesHeld())
            .setProgress(leave.progress())
            .setDone(done)
            .build());
    if (done) {
      stop.run();
    }
  }

  private void recover(
      GuardedNode node, RecoverRequest request, StreamObserver<RecoverResponse> call) {
    if (recovering) {
      Gateway.refuse(call, Status.UNAVAILABLE, "an earlier recovery is still running on this node");
      return;
    }
    boolean confirmed = request.getConfirmed();
    recovering = confirmed;
    node.asAdmin()
        .recover(
            request.getLostList(),
            confirmed,
            result -> {
              recovering &= !confirmed;
              answer(call, result, confirmed);
            });
  }

  private static void answer(
      StreamObserver<RecoverResponse> call, Recovery.Result result, boolean confirmed) {
    if (result instanceof Recovery.Done done) {
      Gateway.answer(call, response(done));
    } else if (result instanceof Recovery.Refused refused) {
      Gateway.refuse(call, Status.INVALID_ARGUMENT, refused.reason());
    } else if (result instanceof Recovery.Interrupted interrupted) {
      String reason = interrupted.reason();
      call.onError(
          Refusal.toError(
              confirmed
                  ? FailureCodec.unknown(reason)
                  : FailureCodec.refusal(Status.UNAVAILABLE, reason)));
    }
  }

  private static RecoverResponse response(Recovery.Done done) {
    RecoverResponse.Builder response = RecoverResponse.newBuilder();
    done.lost().forEach(peer -> response.addLost(RingService.name(peer)));
    done.setAside().forEach(peer -> response.addSetAside(peer.address()));
    for (StuckRange stuck : done.ranges()) {
      RangeTotal.Builder total =
          stuck.survivors().isEmpty()
              ? response.getWithoutSurvivorsBuilder()
              : response.getWithSurvivorsBuilder();
      double share = stuck.range().fraction();
      total.setRanges(total.getRanges() + 1).setShare(total.getShare() + share);
      if (response.getRangesCount() < MAX_RANGES_LISTED) {
        response.addRanges(
            RecoveredRange.newBuilder()
                .setFirst(stuck.range().first().toHex())
                .setLast(stuck.range().last().toHex())
                .addAllSurvivors(stuck.survivors().stream().map(Peer::address).toList()));
      }
    }
    return response.build();
  }
}
