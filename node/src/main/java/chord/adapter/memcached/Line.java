package chord.adapter.memcached;

import chord.core.id.Bytes;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What a command line, or a binary frame up to its value, turns out to be, which says how to read
 * on.
 */
sealed interface Line {
  /** A request by itself. */
  record Whole(Request request) implements Line {}

  /** A block of data follows, then {@code end}, and they complete the request. */
  record Upload(int length, String end, Function<Bytes, Request> request, Reply ifMisshapen)
      implements Line {
    int size() {
      return length + end.length();
    }
  }

  /** A block of data and a line end follow, and are not wanted. */
  record Skip(int length, Request request) implements Line {
    int size() {
      return length + Reply.CRLF.length();
    }
  }

  /** A storage command too malformed to trust. A block of this length may follow. */
  record Garbled(int length, Reply reply) implements Line {}

  /** Requests for many keys, made one at a time. The last is the one that does not continue. */
  record Many(Supplier<Request> requests) implements Line {}

  /** Takes the word that should be the length for that, if it is one. */
  static Line garbled(String length, Reply reply) {
    try {
      return new Garbled(Words.length(length), reply);
    } catch (BadLine noLength) {
      return saying(reply);
    }
  }

  /** For a block that nothing follows. An empty one has no bytes to wait for. */
  static Line bareUpload(int length, Function<Bytes, Request> request) {
    return length == 0
        ? new Whole(request.apply(Bytes.EMPTY))
        : new Upload(length, "", request, Reply.NONE);
  }

  static Line hangingUp(Reply reply) {
    return new Whole(new Request.Quit(reply));
  }

  static Line saying(Reply reply) {
    return new Whole(new Request.Say(reply));
  }
}
