package chord.adapter.peer;

import chord.adapter.wire.WaryParser;
import chord.proto.peer.v1.TransportProto.Frame;
import com.google.protobuf.UnsafeByteOperations;
import io.grpc.KnownLength;
import io.grpc.MethodDescriptor.Marshaller;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Parses the frames of all of a node's inbound streams in one buffer, so that a value is not copied
 * for the frame's sake. A frame shares that buffer, and so is good only until the next is parsed.
 * Belongs to the loop.
 */
final class FrameParser implements Marshaller<Frame> {
  private final WaryParser<Frame> parser;

  /** Room for a full frame, its sender and its tags. */
  private final byte[] buffer = new byte[Outbox.FRAME_BYTES + (4 << 10)];

  FrameParser(Marshaller<Frame> generated) {
    this.parser = new WaryParser<>(generated, EnvelopeReader.MAX_FIELDS);
  }

  @Override
  public InputStream stream(Frame frame) {
    return parser.stream(frame);
  }

  /** Null if it is malformed. */
  @Override
  public @Nullable Frame parse(InputStream stream) {
    try {
      if (!(stream instanceof KnownLength) || stream.available() > buffer.length) {
        return parser.parse(stream);
      }
      int length = stream.readNBytes(buffer, 0, stream.available());
      return parser.parse(UnsafeByteOperations.unsafeWrap(buffer, 0, length));
    } catch (IOException malformed) {
      return null;
    }
  }
}
