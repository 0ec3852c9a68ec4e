package chord.adapter.peer;

import chord.proto.peer.v1.IdProto.Empty;
import com.google.protobuf.ByteString;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** What all the codecs share. */
final class Codecs {
  static final Empty EMPTY = Empty.getDefaultInstance();

  private Codecs() {}

  static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  /** Protobuf shows a kind from a newer version as none at all. */
  static IllegalArgumentException unknownKind(String of) {
    return new IllegalArgumentException("unknown kind of " + of);
  }

  /** Has {@code read} take all of the bytes. */
  static <T> T unpack(ByteString packed, Function<ByteBuffer, T> read) {
    ByteBuffer in = packed.asReadOnlyByteBuffer();
    try {
      T value = read.apply(in);
      require(!in.hasRemaining(), "a field has bytes left over");
      return value;
    } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("a field is cut short", e);
    }
  }

  static <A, B> List<B> each(List<? extends A> items, Function<A, B> convert) {
    List<B> converted = new ArrayList<>(items.size());
    for (A item : items) {
      converted.add(convert.apply(item));
    }
    return Collections.unmodifiableList(converted);
  }
}
