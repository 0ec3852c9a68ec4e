package chord.adapter.dynamodb.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import chord.adapter.dynamodb.api.ApiException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.DateFormatter;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * A response that is ready to be sent.
 *
 * @param pieces the body, cut up so that a slow reader is seen to read; there is at least one
 */
record Answer(int status, String type, List<ByteBuf> pieces, long crc) {
  private static final int PIECE_BYTES = 64 << 10;
  private static final ObjectWriter JSON = new JsonMapper().writer();

  static Answer text(int status, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    CRC32 crc = new CRC32();
    crc.update(bytes);
    return new Answer(status, "text/plain", List.of(Unpooled.wrappedBuffer(bytes)), crc.getValue());
  }

  static Answer of(ApiException error, ByteBufAllocator memory) {
    return Objects.requireNonNull(json(error.status(), error.body(), memory, Long.MAX_VALUE));
  }

  /** Null as soon as it turns out to be longer than {@code mostBytes}. */
  static @Nullable Answer json(int status, JsonNode body, ByteBufAllocator memory, long mostBytes) {
    Pieces out = new Pieces(memory, mostBytes);
    boolean whole = false;
    try {
      JSON.writeValue(out, body);
      whole = true;
      return new Answer(status, RequestHead.CONTENT_TYPE, out.pieces, out.crc.getValue());
    } catch (IOException e) {
      if (out.size > mostBytes) {
        return null;
      }
      throw new UncheckedIOException(e);
    } finally {
      if (!whole) {
        out.pieces.forEach(ByteBuf::release);
      }
    }
  }

  int size() {
    int size = 0;
    for (ByteBuf piece : pieces) {
      size += piece.readableBytes();
    }
    return size;
  }

  /** SDKs correct their clocks by the date. */
  @SuppressWarnings("JavaUtilDate") // Netty's formatter takes nothing else.
  HttpResponse head(boolean keepAlive) {
    HttpResponse head =
        new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.valueOf(status));
    head.headers()
        .set(HttpHeaderNames.CONTENT_TYPE, type)
        .setInt(HttpHeaderNames.CONTENT_LENGTH, size())
        .set(HttpHeaderNames.CONNECTION, keepAlive ? "keep-alive" : "close")
        .set(HttpHeaderNames.DATE, DateFormatter.format(new Date()))
        .set("x-content-type-options", "nosniff")
        .set("x-amzn-RequestId", newRequestId())
        .set("x-amz-crc32", Long.toString(crc));
    return head;
  }

  private static String newRequestId() {
    byte[] id = new byte[26];
    ThreadLocalRandom.current().nextBytes(id);
    return HexFormat.of().withUpperCase().formatHex(id);
  }

  private static final class Pieces extends OutputStream {
    final List<ByteBuf> pieces = new ArrayList<>();
    final CRC32 crc = new CRC32();
    private final ByteBufAllocator memory;
    private final long mostBytes;
    int size;

    Pieces(ByteBufAllocator memory, long mostBytes) {
      this.memory = memory;
      this.mostBytes = mostBytes;
    }

    @Override
    public void write(int oneByte) throws IOException {
      write(new byte[] {(byte) oneByte}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      size += length;
      if (size > mostBytes) {
        throw new IOException("the answer is too long");
      }
      if (pieces.isEmpty() || pieces.get(pieces.size() - 1).writableBytes() < length) {
        pieces.add(memory.ioBuffer(Math.max(length, Math.min(PIECE_BYTES, size))));
      }
      pieces.get(pieces.size() - 1).writeBytes(bytes, offset, length);
      crc.update(bytes, offset, length);
    }
  }
}
