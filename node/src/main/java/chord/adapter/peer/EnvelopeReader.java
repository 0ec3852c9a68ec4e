package chord.adapter.peer;

import static chord.adapter.peer.Codecs.require;
import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;
import static java.util.Objects.requireNonNullElse;

import chord.adapter.wire.WaryParser;
import chord.core.port.Envelope;
import chord.proto.peer.v1.TransportProto;
import chord.proto.peer.v1.TransportProto.Frame;
import com.google.protobuf.ByteString;
import io.grpc.protobuf.ProtoUtils;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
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

  private static final byte[] NOTHING = {};

  private @Nullable Sender sender;

  /** The unfinished envelope, if there is one. */
  private byte[] chunks = NOTHING;

  private int chunkBytes;

  /** The last one's array. While large values keep coming, it spares allocating one for each. */
  private WeakReference<byte[]> spare = new WeakReference<>(null);

  /**
   * The envelopes that end in this frame. They share no bytes with it.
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
    if (!frame.getChunk().isEmpty()) {
      append(frame.getChunk());
    }
    if (frame.getIsLastChunk()) {
      envelopes.add(EnvelopeCodec.decode(sender, takeEnvelope()));
    }
    return envelopes;
  }

  private void append(ByteString chunk) {
    require(chunk.size() <= EnvelopeCodec.MAX_BYTES - chunkBytes, "an envelope is too large");
    if (chunkBytes == 0) {
      chunks = requireNonNullElse(spare.get(), NOTHING);
    }
    int needed = chunkBytes + chunk.size();
    if (needed > chunks.length) {
      chunks = Arrays.copyOf(chunks, Math.min(EnvelopeCodec.MAX_BYTES, needed + needed / 2));
    }
    chunk.copyTo(chunks, chunkBytes);
    chunkBytes = needed;
  }

  /** It shares the array, and so is good only until the next chunk. */
  private TransportProto.Envelope takeEnvelope() {
    TransportProto.Envelope envelope = ENVELOPES.parse(unsafeWrap(chunks, 0, chunkBytes));
    if (envelope == null) {
      throw new IllegalArgumentException("the chunks do not make an envelope");
    }
    spare = new WeakReference<>(chunks);
    chunks = NOTHING;
    chunkBytes = 0;
    return envelope;
  }
}
