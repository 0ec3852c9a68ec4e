package chord.adapter.peer;

import static chord.adapter.peer.Codecs.unknownKind;

import chord.core.ap.HintMessage;
import chord.core.clock.ClockMessage;
import chord.core.id.Mark;
import chord.core.id.NodeId;
import chord.core.node.NodeMessage;
import chord.core.port.Envelope;
import chord.core.port.Message;
import chord.core.replication.CommandOutcome;
import chord.core.replication.OwnerMessage;
import chord.core.replication.OwnerMessage.Forward;
import chord.core.replication.ReplicaMessage;
import chord.core.replication.ReplicaMessage.Confirm;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.ring.state.RingMessage;
import chord.core.rollback.RollbackMessage;
import chord.core.rpc.RpcMessage;
import chord.core.rpc.RpcMessage.Ack;
import chord.core.shared.SharedMessage;
import chord.core.watch.WatchMessage;
import chord.proto.peer.v1.ClockProto;
import chord.proto.peer.v1.NodeProto;
import chord.proto.peer.v1.OwnerProto;
import chord.proto.peer.v1.RingProto;
import chord.proto.peer.v1.RollbackProto;
import chord.proto.peer.v1.RpcProto;
import chord.proto.peer.v1.SharedProto;
import chord.proto.peer.v1.TransportProto;
import chord.proto.peer.v1.WatchProto;

/** Encodes and decodes an envelope, and hands its message to the codec or mapper of its family. */
final class EnvelopeCodec {
  /** The largest envelope. A page that ends in the largest value fits several times over. */
  static final int MAX_BYTES = 32 << 20;

  private static final FieldMapper<RpcMessage, RpcProto.RpcMessage> RPC_MESSAGES =
      new FieldMapper<>(RpcMessage.class, RpcProto.RpcMessage.getDefaultInstance(), Ack.class);
  private static final FieldMapper<OwnerMessage, OwnerProto.OwnerMessage> OWNER_MESSAGES =
      new FieldMapper<>(
          OwnerMessage.class, OwnerProto.OwnerMessage.getDefaultInstance(), Forward.class);
  private static final FieldMapper<RingMessage, RingProto.RingMessage> RING_MESSAGES =
      new FieldMapper<>(RingMessage.class, RingProto.RingMessage.getDefaultInstance());
  private static final FieldMapper<NodeMessage, NodeProto.NodeMessage> NODE_MESSAGES =
      new FieldMapper<>(NodeMessage.class, NodeProto.NodeMessage.getDefaultInstance());
  private static final FieldMapper<ClockMessage, ClockProto.ClockMessage> CLOCK_MESSAGES =
      new FieldMapper<>(ClockMessage.class, ClockProto.ClockMessage.getDefaultInstance());
  private static final FieldMapper<RollbackMessage, RollbackProto.RollbackMessage>
      ROLLBACK_MESSAGES =
          new FieldMapper<>(
              RollbackMessage.class, RollbackProto.RollbackMessage.getDefaultInstance());

  private static final FieldMapper<WatchMessage, WatchProto.WatchMessage> WATCH_MESSAGES =
      new FieldMapper<>(WatchMessage.class, WatchProto.WatchMessage.getDefaultInstance());

  private static final FieldMapper<SharedMessage, SharedProto.SharedMessage> SHARED_MESSAGES =
      new FieldMapper<>(SharedMessage.class, SharedProto.SharedMessage.getDefaultInstance());

  private EnvelopeCodec() {}

  static TransportProto.Sender encode(Sender sender) {
    var out =
        TransportProto.Sender.newBuilder()
            .setPeer(IdCodec.encode(sender.peer()))
            .setToken(sender.token());
    if (sender.ring() != null) {
      out.setRing(IdCodec.encode(sender.ring()));
    }
    return out.build();
  }

  static TransportProto.Envelope encode(Envelope envelope) {
    var out =
        TransportProto.Envelope.newBuilder()
            .setCall(envelope.call())
            .setCommits(envelope.mark().commits())
            .setRecoveries(envelope.recoveries())
            .setIsReply(envelope.isReply());
    if (envelope.to() != null) {
      out.setTo(envelope.to().bits());
    }
    Message message = envelope.message();
    if (message instanceof Write m) {
      out.setWrite(PackedCodec.encode(m));
    } else if (message instanceof Ack) {
      out.setAck(true);
    } else if (message instanceof Confirm m) {
      out.setConfirm(PackedCodec.encode(m));
    } else if (message instanceof Forward m) {
      out.setForward(CommandCodec.encode(m.command()).setLimit(m.limit()).build());
    } else if (message instanceof ReplicaMessage m) {
      out.setReplica(ReplicaCodec.encode(m));
    } else if (message instanceof RpcMessage m) {
      out.setRpc(RPC_MESSAGES.encode(m));
    } else if (message instanceof OwnerMessage m) {
      out.setOwner(OWNER_MESSAGES.encode(m));
    } else if (message instanceof CommandOutcome m) {
      out.setOutcome(OutcomeCodec.encode(m));
    } else if (message instanceof HintMessage m) {
      out.setHint(HintCodec.encode(m));
    } else if (message instanceof WatchMessage m) {
      out.setWatch(WATCH_MESSAGES.encode(m));
    } else if (message instanceof RingMessage m) {
      out.setRing(RING_MESSAGES.encode(m));
    } else if (message instanceof NodeMessage m) {
      out.setNode(NODE_MESSAGES.encode(m));
    } else if (message instanceof ClockMessage m) {
      out.setClock(CLOCK_MESSAGES.encode(m));
    } else if (message instanceof SharedMessage m) {
      out.setShared(SHARED_MESSAGES.encode(m));
    } else if (message instanceof RollbackMessage m) {
      out.setRollback(ROLLBACK_MESSAGES.encode(m));
    } else {
      throw unknownKind("message: " + message.getClass());
    }
    return out.build();
  }

  static Sender sender(TransportProto.Sender in) {
    return new Sender(
        in.hasRing() ? IdCodec.ring(in.getRing()) : null,
        IdCodec.peer(in.getPeer()),
        in.getToken());
  }

  static Envelope decode(Sender sender, TransportProto.Envelope in) {
    Message message =
        switch (in.getFamilyCase()) {
          case WRITE -> PackedCodec.decodeWrite(in.getWrite());
          case ACK -> new Ack();
          case CONFIRM -> PackedCodec.decodeConfirm(in.getConfirm());
          case FORWARD ->
              new Forward(
                  CommandCodec.decode(in.getForward()),
                  ReplicaCodec.byteCount(in.getForward().getLimit()));
          case REPLICA -> ReplicaCodec.decode(in.getReplica());
          case RPC -> RPC_MESSAGES.decode(in.getRpc());
          case OWNER -> OWNER_MESSAGES.decode(in.getOwner());
          case OUTCOME -> OutcomeCodec.decode(in.getOutcome());
          case RING -> RING_MESSAGES.decode(in.getRing());
          case NODE -> NODE_MESSAGES.decode(in.getNode());
          case ROLLBACK -> ROLLBACK_MESSAGES.decode(in.getRollback());
          case CLOCK -> CLOCK_MESSAGES.decode(in.getClock());
          case WATCH -> WATCH_MESSAGES.decode(in.getWatch());
          case SHARED -> SHARED_MESSAGES.decode(in.getShared());
          case HINT -> HintCodec.decode(in.getHint());
          case FAMILY_NOT_SET -> throw unknownKind("message");
        };
    NodeId to = in.hasTo() ? new NodeId(in.getTo()) : null;
    Mark mark = new Mark(sender.token(), in.getCommits());
    return new Envelope(
        sender.ring(),
        sender.peer(),
        mark,
        in.getRecoveries(),
        to,
        in.getCall(),
        in.getIsReply(),
        message);
  }
}
