package chord.adapter.peer;

import static chord.adapter.peer.Codecs.require;

import chord.adapter.wire.WaryParser;
import chord.core.port.Envelope;
import chord.proto.peer.v1.TransportProto;
import chord.proto.peer.v1.TransportProto.Frame;
import com.google.protobuf.ByteString;
import io.grpc.protobuf.ProtoUtils;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns the frames of one stream back into envelopes. It holds at most one unfinished envelope. */
final class EnvelopeReader {
  /**
   * Room for the acceptor states of some 30,000 ranges, which make the largest message by this
   * measure.
   */
  static final int MAX_FIELDS = 1_000_000;

  private static final WaryParser<TransportProto.Envelope> ENVELOPES =
      new WaryParser<>(
          ProtoUtils.marshaller(TransportProto.Envelope.getDefaultInstance()), MAX_FIELDS);

  private @Nullable Sender sender;
  private ByteString chunks = ByteString.EMPTY;

  /**
   * The envelopes that end in this frame.
   *
   * @throws IllegalArgumentException if it is malformed, after which the reader is of no more use
   */
  List<Envelope> read(@Nullable Frame frame) {
    if (frame == null) {
      throw new IllegalArgumentException("the bytes do not make a frame");
    }
    if (frame.hasSender()) {
      sender = EnvelopeCodec.sender(frame.getSender());
    }
    if (sender == null) {
      throw new IllegalArgumentException("the first frame names no sender");
    }
    List<Envelope> envelopes = new ArrayList<>(frame.getEnvelopesCount());
    for (TransportProto.Envelope envelope : frame.getEnvelopesList()) {
      envelopes.add(EnvelopeCodec.decode(sender, envelope));
    }
    require(
        frame.getChunk().size() <= EnvelopeCodec.MAX_BYTES - chunks.size(),
        "an envelope is too large");
    chunks = chunks.concat(frame.getChunk());
    if (frame.getIsLastChunk()) {
      envelopes.add(EnvelopeCodec.decode(sender, parse(chunks)));
      chunks = ByteString.EMPTY;
    }
    return envelopes;
  }

  private static TransportProto.Envelope parse(ByteString bytes) {
    TransportProto.Envelope envelope = ENVELOPES.parse(bytes.toByteArray());
    if (envelope == null) {
      throw new IllegalArgumentException("the chunks do not make an envelope");
    }
    return envelope;
  }
}
