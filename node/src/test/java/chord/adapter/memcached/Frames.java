package chord.adapter.memcached;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** A client's side of the binary protocol. Bytes are held as ISO 8859-1 strings. */
final class Frames {
  static final int GET = 0x00;
  static final int SET = 0x01;
  static final int ADD = 0x02;
  static final int DELETE = 0x04;
  static final int INCREMENT = 0x05;
  static final int FLUSH = 0x08;
  static final int GETQ = 0x09;
  static final int NOOP = 0x0a;
  static final int VERSION = 0x0b;
  static final int APPEND = 0x0e;
  static final int STAT = 0x10;
  static final int SETQ = 0x11;
  static final int DELETEQ = 0x14;
  static final int INCREMENTQ = 0x15;
  static final int TOUCH = 0x1c;
  static final int SASL_LIST = 0x20;
  static final int SASL_AUTH = 0x21;

  record Response(
      int opcode, int status, int opaque, long token, String extras, String key, String value) {
    /** Without what differs between servers: the token, and the spaces that pad a number. */
    Response comparable() {
      String text = extras.isEmpty() ? value : value.replace(" ", "");
      return new Response(opcode, status, opaque, token == 0 ? 0 : 1, extras, key, text);
    }
  }

  private Frames() {}

  static String header(int opcode, int extras, int key, long body, long token) {
    return text(
        ByteBuffer.allocate(24)
            .put((byte) 0x80)
            .put((byte) opcode)
            .putShort((short) key)
            .putInt(extras << 24)
            .putInt((int) body)
            .putInt(~(int) body) // The opaque, which may be anything.
            .putLong(token));
  }

  static String frame(int opcode, String extras, String key, String value, long token) {
    String body = extras + key + value;
    return header(opcode, extras.length(), key.length(), body.length(), token) + body;
  }

  static String bare(int opcode) {
    return keyed(opcode, "");
  }

  static String keyed(int opcode, String key) {
    return frame(opcode, "", key, "", 0);
  }

  static String store(int opcode, String key, String value) {
    return frame(opcode, ints(0, 0), key, value, 0);
  }

  /** Extras. A number of 64 bits is two of these. */
  static String ints(int... numbers) {
    ByteBuffer bytes = ByteBuffer.allocate(numbers.length * Integer.BYTES);
    bytes.asIntBuffer().put(numbers);
    return text(bytes);
  }

  /**
   * Requests on a few keys. Only "n" is counted, and it is never appended to or empty: memcached
   * pads a number that shrinks, and refuses to count an empty value before it checks the token.
   */
  static String random(Random random, int count) {
    return Stream.generate(() -> random(random)).limit(count).collect(joining());
  }

  private static String random(Random random) {
    String textKey = pick(random, "a", "with space\r\n\u00ff");
    String key = pick(random, "n", textKey, textKey);
    String value =
        key.equals("n")
            ? pick(random, "7", "100", "1x")
            : pick(random, "", "text\r\n\u0080", "y".repeat(1000));
    int exptime = pick(random, 0, 0, 1000, 2_592_001, Integer.MIN_VALUE, -1);
    long token = pick(random, 0L, 0L, 0L, Long.MAX_VALUE);
    return switch (random.nextInt(12)) {
      case 0, 1, 2 ->
          frame(
              pick(random, SET, SETQ, ADD, 0x12, 0x03, 0x13),
              ints(random.nextInt(), exptime),
              key,
              value,
              token);
      case 3 -> frame(pick(random, APPEND, 0x19, 0x0f, 0x1a), "", textKey, "x", token);
      case 4, 5, 6 -> keyed(pick(random, GET, GETQ, 0x0c, 0x0d), key);
      case 7 -> frame(pick(random, TOUCH, 0x1d, 0x1e, 0x23, 0x24), ints(exptime), key, "", 0);
      case 8 -> frame(pick(random, DELETE, DELETEQ), "", key, "", token);
      case 9, 10 ->
          frame(
              pick(random, INCREMENT, INCREMENTQ, 0x06, 0x16),
              ints(pick(random, 0, -1), 95, 0, 9, exptime),
              "n",
              "",
              token);
      default ->
          pick(
              random,
              bare(FLUSH),
              frame(0x18, ints(0), "", "", 0),
              keyed(STAT, "bogus"),
              keyed(STAT, "reset"),
              bare(SASL_LIST),
              frame(SASL_AUTH, "", "PLAIN", "\0user\0word", 0),
              bare(0x7f));
    };
  }

  static List<Response> responses(String received) {
    ByteArrayInputStream in = new ByteArrayInputStream(received.getBytes(ISO_8859_1));
    List<Response> responses = new ArrayList<>();
    try {
      while (in.available() > 0) {
        responses.add(read(in));
      }
    } catch (IOException e) {
      throw new AssertionError("a malformed response after " + responses, e);
    }
    return responses;
  }

  static Response read(InputStream stream) throws IOException {
    DataInputStream in = new DataInputStream(stream);
    if (in.readUnsignedByte() != 0x81) {
      throw new IOException("not a response");
    }
    int opcode = in.readUnsignedByte();
    int key = in.readUnsignedShort();
    int extras = in.readUnsignedShort() >> 8;
    int status = in.readUnsignedShort();
    byte[] bytes = new byte[in.readInt()];
    int opaque = in.readInt();
    long token = in.readLong();
    in.readFully(bytes);
    String body = new String(bytes, ISO_8859_1);
    return new Response(
        opcode,
        status,
        opaque,
        token,
        body.substring(0, extras),
        body.substring(extras, extras + key),
        body.substring(extras + key));
  }

  @SafeVarargs
  private static <T> T pick(Random random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static String text(ByteBuffer bytes) {
    return ISO_8859_1.decode(bytes.rewind()).toString();
  }
}
