package chord.adapter.dynamodb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import chord.proto.HostPort;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One connection to a DynamoDB port, on which a test decides every byte. */
public final class HttpTalk implements AutoCloseable {
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
          .build();

  /** One response. */
  public record Reply(int status, Map<String, String> headers, String body) {
    public JsonNode ok() {
      assertThat(status).as(body).isEqualTo(200);
      return json(body);
    }

    /** The status, the error's name and its message. */
    public String error() {
      JsonNode error = json(body);
      return "%s %s: %s"
          .formatted(
              status,
              error.path("__type").asText().replaceAll(".*#", ""),
              error.path("message").asText());
    }
  }

  private final Socket socket;
  private final InputStream in;

  public HttpTalk(HostPort port) throws IOException {
    this(new Socket(port.host(), port.port()));
  }

  public HttpTalk(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(60_000);
    in = new BufferedInputStream(socket.getInputStream());
  }

  /** Reads JSON whose names need no quotes, and whose strings may have single ones. */
  public static JsonNode json(String text) {
    try {
      return JSON.readTree(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The head of a call, with these headers beside those that every call has. */
  public static String head(String operation, String... headers) {
    return "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/x-amz-json-1.0\r\n"
        + ("X-Amz-Target: DynamoDB_20120810." + operation + "\r\n")
        + String.join("\r\n", headers)
        + "\r\n\r\n";
  }

  /** A whole call, with the body just as it is given. */
  public static String request(String operation, String body, String... headers) {
    String length = "Content-Length: " + body.getBytes(UTF_8).length;
    String[] all = Stream.concat(Stream.of(headers), Stream.of(length)).toArray(String[]::new);
    return head(operation, all) + body;
  }

  /** Takes the body as {@link #json} does. */
  public Reply call(String operation, String body, String... headers) throws IOException {
    return ask(request(operation, json(body).toString(), headers));
  }

  public Reply ask(String bytes) throws IOException {
    return send(bytes).read();
  }

  public HttpTalk send(String bytes) throws IOException {
    socket.getOutputStream().write(bytes.getBytes(UTF_8));
    return this;
  }

  public Reply read() throws IOException {
    int status = Integer.parseInt(line().substring(9, 12));
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String line = line(); !line.isEmpty(); line = line()) {
      String[] header = line.split(": ", 2);
      headers.put(header[0], header[1]);
    }
    byte[] body = in.readNBytes(Integer.parseInt(headers.getOrDefault("content-length", "0")));
    return new Reply(status, headers, new String(body, UTF_8));
  }

  public void endOutput() throws IOException {
    socket.shutdownOutput();
  }

  public boolean hasInput() throws IOException {
    return in.available() > 0;
  }

  /** Waits for the next byte, or the end. */
  public boolean hasEnded() throws IOException {
    return in.read() < 0;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException();
      }
      line.append((char) next);
    }
    return line.toString().strip();
  }
}
