package chord.adapter.memcached;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import chord.core.id.Bytes;
import io.grpc.netty.shaded.io.netty.buffer.ByteBuf;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Cuts one client's bytes into requests, wherever the network has cut them. */
final class RequestReader {
  static final int MAX_LINE_BYTES = 8 << 10;
  static final int MAX_RETRIEVAL_BYTES = 4 << 20;

  private static final byte BINARY_MAGIC = (byte) 0x80;
  private static final Pattern RETRIEVAL = Pattern.compile(" {0,100}g[ea]ts? ");

  private final Function<String, Line> parser;
  private final Budget.Account account;

  private @Nullable StringBuilder partial;

  /** What the last line still needs, or still has to give. */
  private @Nullable Line line;

  private byte @Nullable [] block;

  /** How much of a block, and of the line end after it, has come. */
  private int received;

  private boolean wellEnded;

  /** What a long line or a block has taken from the account. */
  private long held;

  /**
   * How many of the next bytes may be the data of a garbled command. Like memcached, we answer the
   * lines in there with ERROR. Unlike it, we do so even if they read as commands.
   */
  private long suspect;

  RequestReader(Function<String, Line> parser, Budget.Account account) {
    this.parser = parser;
    this.account = account;
  }

  /**
   * Null if it needs more bytes or, if it has left some unread, more room.
   *
   * @param oldest whether the connection has nothing else under way
   */
  @Nullable Request next(ByteBuf in, boolean oldest) {
    if (line == null) {
      line = readLine(in);
    }
    return line == null ? null : readOn(line, in, oldest);
  }

  /** The room that the last request has taken, if it has data. */
  long paid() {
    return block == null ? 0 : held;
  }

  /** The last request has been taken on, and with it what it {@link #paid}. */
  void passOn(Request request) {
    held -= paid();
    if (!request.continues()) {
      reset();
    }
  }

  /** Whether it holds a request that has partly arrived. */
  boolean isMidway() {
    return partial != null || (block != null && received < withLineEnd(block.length));
  }

  void reset() {
    account.add(-held);
    held = 0;
    partial = null;
    line = null;
    block = null;
    received = 0;
  }

  private @Nullable Request readOn(Line current, ByteBuf in, boolean oldest) {
    if (current instanceof Line.Many many) {
      return many.requests().get();
    } else if (current instanceof Line.Upload upload) {
      return receive(upload, in, oldest);
    } else if (current instanceof Line.Skip skip) {
      int bytes = Math.min(in.readableBytes(), withLineEnd(skip.length()) - received);
      in.skipBytes(bytes);
      received += bytes;
      return received == withLineEnd(skip.length()) ? skip.request() : null;
    } else if (current instanceof Line.Garbled garbled) {
      suspect = withLineEnd(garbled.length());
      return new Request.Say(garbled.reply());
    }
    return ((Line.Whole) current).request();
  }

  private @Nullable Line readLine(ByteBuf in) {
    if (!in.isReadable()) {
      return null;
    } else if (partial == null && suspect == 0 && in.getByte(in.readerIndex()) == BINARY_MAGIC) {
      return hangUp(Reply.clientError("the binary protocol is not served; use the text protocol"));
    }
    int before = in.bytesBefore((byte) '\n');
    String text =
        in.readCharSequence(before < 0 ? in.readableBytes() : before, ISO_8859_1).toString();
    if (before < 0 || partial != null || text.length() > MAX_LINE_BYTES) {
      partial = partial == null ? new StringBuilder(text) : partial.append(text);
      Reply refusal = checkLength(partial);
      if (refusal != null || before < 0) {
        return refusal == null ? null : hangUp(refusal);
      }
      text = partial.toString();
      partial = null;
    }
    in.skipBytes(1);
    suspect -= text.length() + 1;
    if (suspect >= 0) {
      return Line.saying(Reply.ERROR);
    }
    suspect = 0;
    return parser.apply(text.endsWith("\r") ? text.substring(0, text.length() - 1) : text);
  }

  /** Waiting for room here could be forever, since each long line holds some as it grows. */
  private @Nullable Reply checkLength(StringBuilder text) {
    if (text.length() <= MAX_LINE_BYTES) {
      return null;
    } else if (text.length() > MAX_RETRIEVAL_BYTES || !RETRIEVAL.matcher(text).lookingAt()) {
      return Reply.clientError("line too long");
    } else if (!account.takeForLine(text.length() - held)) {
      return Reply.serverError("out of memory reading request");
    }
    held = text.length();
    return null;
  }

  private @Nullable Request receive(Line.Upload upload, ByteBuf in, boolean oldest) {
    int length = upload.length();
    if (block == null) {
      // All at once: uploads that each held some room and waited for more could wait forever.
      long charge = (long) length + Pipeline.LEAST_CHARGE;
      if (!in.isReadable() || !account.take(charge, oldest)) {
        return null;
      }
      held = charge;
      block = new byte[length];
      wellEnded = true;
    }
    if (received < length) {
      int bytes = Math.min(in.readableBytes(), length - received);
      in.readBytes(block, received, bytes);
      received += bytes;
    }
    while (in.isReadable() && received < withLineEnd(length)) {
      wellEnded &= in.readByte() == Reply.CRLF.charAt(received++ - length);
    }
    if (received < withLineEnd(length)) {
      return null;
    }
    return wellEnded
        ? upload.request().apply(Bytes.wrap(block))
        : new Request.Say(upload.ifMisshapen());
  }

  private static int withLineEnd(int length) {
    return length + Reply.CRLF.length();
  }

  private static Line hangUp(Reply reply) {
    return new Line.Whole(new Request.Quit(reply));
  }
}
