package chord.adapter.peer;

import chord.core.port.Envelope;
import chord.proto.peer.v1.IdProto.Empty;
import chord.proto.peer.v1.TransportProto.Frame;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of one peer's stream. The core deals with each frame before the loop reads on,
 * so a busy node slows its senders down rather than buffer for them.
 */
final class InboundStream extends ServerCall.Listener<Frame> {
  /** Asking gRPC for frames costs as much for many as for one. */
  private static final int FRAMES_PER_REQUEST = 1024;

  private final ServerCall<Frame, Empty> call;
  private final Consumer<List<Envelope>> deliver;
  private final Consumer<String> complain;
  private final Consumer<InboundStream> onEnd;
  private final EnvelopeReader reader = new EnvelopeReader();
  private int requested;
  private boolean ended;

  InboundStream(
      ServerCall<Frame, Empty> call,
      Consumer<List<Envelope>> deliver,
      Consumer<String> complain,
      Consumer<InboundStream> onEnd) {
    this.complain = complain;
    this.call = call;
    this.deliver = deliver;
    this.onEnd = onEnd;
  }

  /** Tells the sender this node's version, and reads the stream if the sender's is the same. */
  void open(Metadata headers) {
    call.sendHeaders(PeerProtocol.headers());
    PeerProtocol.check(headers)
        .ifPresentOrElse(mismatch -> refuse(mismatch, mismatch.status()), this::requestFrames);
  }

  private void refuse(Exception reason, Status status) {
    complain.accept(
        call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR) + ": " + reason.getMessage());
    close(status);
  }

  void close(Status status) {
    if (!ended) {
      end();
      call.close(status, new Metadata());
    }
  }

  @Override
  public void onMessage(@Nullable Frame frame) {
    if (ended) {
      return;
    }
    List<Envelope> envelopes;
    try {
      envelopes = reader.read(frame);
    } catch (IllegalArgumentException malformed) {
      refuse(malformed, Status.INVALID_ARGUMENT.withDescription(malformed.getMessage()));
      return;
    }
    deliver.accept(envelopes);
    if (--requested == 0) {
      requestFrames();
    }
  }

  private void requestFrames() {
    requested = FRAMES_PER_REQUEST;
    call.request(requested);
  }

  @Override
  public void onHalfClose() {
    close(Status.OK);
  }

  @Override
  public void onCancel() {
    end();
  }

  private void end() {
    ended = true;
    onEnd.accept(this);
  }
}
