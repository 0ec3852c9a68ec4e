package chord.adapter.peer;

import chord.proto.peer.v1.IdProto.Empty;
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

  static <A, B> List<B> each(List<A> items, Function<A, B> convert) {
    return items.stream().map(convert).toList();
  }
}
