package chord.adapter.memcached;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import chord.core.id.Bytes;
import chord.core.id.Peer;
import chord.core.replication.Outcome;
import io.grpc.netty.shaded.io.netty.buffer.ByteBuf;

/**
 * What is sent for one request: text or a frame's head, then the bytes of a value, then text. Any
 * may be empty.
 */
record Reply(String head, Bytes block, String tail) {
  static final String CRLF = "\r\n";
  static final Reply NONE = new Reply("", Bytes.EMPTY, "");
  static final Reply OK = line("OK");
  static final Reply END = line("END");
  static final Reply ERROR = line("ERROR");
  static final Reply BAD_CHUNK = clientError("bad data chunk");
  static final Reply TOO_LARGE = serverError("object too large for cache");
  static final Reply NOT_A_NUMBER = clientError("cannot increment or decrement non-numeric value");

  private static final String SERVER_ERROR = "SERVER_ERROR ";
  private static final int MAX_REASON_CHARS = 400;

  static Reply line(String text) {
    return new Reply(text + CRLF, Bytes.EMPTY, "");
  }

  static Reply value(String line, Bytes block) {
    return new Reply(line + CRLF, block, CRLF);
  }

  static Reply clientError(String reason) {
    return line("CLIENT_ERROR " + reason);
  }

  static Reply serverError(String reason) {
    return line(SERVER_ERROR + brief(reason));
  }

  /** A reason may quote other nodes, and must stay one line whatever they say. */
  static String brief(String reason) {
    return reason
        .substring(0, Math.min(reason.length(), MAX_REASON_CHARS))
        .replaceAll("[^ -~]", "?");
  }

  /** For an outcome that does not answer its command. */
  static Reply failure(Outcome outcome) {
    return serverError(reasonOf(outcome));
  }

  /** Its first words tell whether anything may have been written. */
  static String reasonOf(Outcome failure) {
    if (failure instanceof Outcome.Unavailable unavailable) {
      return "unavailable: " + unavailable.reason();
    } else if (failure instanceof Outcome.Overloaded) {
      return "unavailable: too many requests are waiting";
    } else if (failure instanceof Outcome.Full full) {
      return "out of memory storing object: the store is full on "
          + full.nodes().stream().map(Peer::address).collect(joining(", "));
    }
    return "outcome unknown: "
        + (failure instanceof Outcome.Unknown unknown ? unknown.reason() : "a strange answer");
  }

  Reply followedBy(Reply line) {
    return new Reply(head, block, tail + line.head);
  }

  /** Nothing at all, if the client asked for no reply. */
  Reply unless(boolean quiet) {
    return quiet ? NONE : this;
  }

  boolean isServerError() {
    return head.startsWith(SERVER_ERROR);
  }

  int size() {
    return head.length() + block.size() + tail.length();
  }

  void writeTo(ByteBuf out) {
    out.writeCharSequence(head, ISO_8859_1);
    out.writeBytes(block.unwrap());
    out.writeCharSequence(tail, ISO_8859_1);
  }
}
