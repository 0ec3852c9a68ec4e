package chord.adapter.wire;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import com.google.protobuf.WireFormat;
import io.grpc.KnownLength;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.MethodDescriptor.PrototypeMarshaller;
import io.grpc.StatusRuntimeException;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A marshaller that gives null for a malformed message, where gRPC's would log a stack trace.
 *
 * <p>A limit on bytes does not bound the heap: an empty submessage is two bytes on the wire and
 * some fifty once parsed. So a message with too many fields is malformed too, as is one that nests
 * deeper than protobuf would parse.
 */
public final class WaryParser<T> implements Marshaller<T> {
  private static final int LEAST_FIELD_BYTES = 2;

  /** Protobuf's own recursion limit. */
  private static final int MAX_DEPTH = 100;

  private final PrototypeMarshaller<T> plain;
  private final Message prototype;
  private final int maxFields;

  /** Wraps the marshaller of a generated protobuf method. */
  public WaryParser(Marshaller<T> generated, int maxFields) {
    this.plain = (PrototypeMarshaller<T>) generated;
    this.prototype = (Message) Objects.requireNonNull(plain.getMessagePrototype());
    this.maxFields = maxFields;
  }

  @Override
  public InputStream stream(T message) {
    return plain.stream(message);
  }

  @Override
  public @Nullable T parse(InputStream stream) {
    try {
      // Only a stream that gRPC has not had to decompress knows its length.
      if (!(stream instanceof KnownLength)) {
        return parse(unsafeWrap(stream.readAllBytes()));
      } else if (stream.available() <= LEAST_FIELD_BYTES * maxFields) {
        return plain.parse(stream);
      }
      byte[] bytes = new byte[stream.available()];
      new DataInputStream(stream).readFully(bytes);
      return parse(unsafeWrap(bytes));
    } catch (IOException | StatusRuntimeException malformed) {
      return null;
    }
  }

  /** The message, or null if it is malformed. It shares the bytes. */
  public @Nullable T parse(ByteString bytes) {
    CodedInputStream sharing = bytes.newCodedInput();
    sharing.enableAliasing(true);
    try {
      boolean fits =
          bytes.size() <= LEAST_FIELD_BYTES * maxFields
              || fieldsLeft(bytes.newCodedInput(), prototype.getDescriptorForType(), maxFields, 0)
                  >= 0;
      return fits
          ? plain.getMessageClass().cast(prototype.getParserForType().parseFrom(sharing))
          : null;
    } catch (IOException malformed) {
      return null;
    }
  }

  /** Walks a message without building it. Negative as soon as it has too many fields or levels. */
  private static int fieldsLeft(CodedInputStream in, Descriptor type, int allowed, int depth)
      throws IOException {
    if (depth > MAX_DEPTH) {
      return -1;
    }
    int left = allowed;
    for (int tag = in.readTag(); tag != 0 && --left >= 0; tag = in.readTag()) {
      FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
      int wireType = WireFormat.getTagWireType(tag);
      if (wireType == WireFormat.WIRETYPE_START_GROUP
          || wireType == WireFormat.WIRETYPE_END_GROUP) {
        return -1; // Proto3 has no groups, and one could hide any number of fields.
      } else if (wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED
          && field != null
          && field.getType() == FieldDescriptor.Type.MESSAGE) {
        int outer = in.pushLimit(in.readRawVarint32());
        left = fieldsLeft(in, field.getMessageType(), left, depth + 1);
        if (left < 0) {
          return left;
        }
        in.popLimit(outer);
      } else {
        in.skipField(tag);
      }
    }
    return left;
  }
}
