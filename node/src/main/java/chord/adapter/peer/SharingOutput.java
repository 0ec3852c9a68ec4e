package chord.adapter.peer;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.MessageLite;
import com.google.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.io.OutputStream;

/** Serializes a message without copying its large fields. */
final class SharingOutput extends OutputStream {
  /** A larger piece cannot lie in the encoder's buffer. It is a field's, and so never changes. */
  private static final int BUFFER_BYTES = 4 << 10;

  private ByteString written = ByteString.EMPTY;

  private SharingOutput() {}

  static ByteString serialize(MessageLite message) {
    SharingOutput output = new SharingOutput();
    CodedOutputStream encoder = CodedOutputStream.newInstance(output, BUFFER_BYTES);
    try {
      message.writeTo(encoder);
      encoder.flush();
    } catch (IOException e) {
      throw new AssertionError("it does no I/O", e);
    }
    return output.written;
  }

  @Override
  public void write(int oneByte) {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int from, int length) {
    written =
        written.concat(
            length > BUFFER_BYTES
                ? UnsafeByteOperations.unsafeWrap(bytes, from, length)
                : ByteString.copyFrom(bytes, from, length));
  }
}
