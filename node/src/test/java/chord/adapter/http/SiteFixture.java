package chord.adapter.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import chord.core.Settings;
import chord.proto.HostPort;
import chord.server.ChordServer;
import chord.server.ServerConfig;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs nodes in this process, each with an HTTP port. */
@Timeout(180)
abstract class SiteFixture {
  static final HostPort ANY_PORT = new HostPort("127.0.0.1", 0);
  static final int POSITIONS = 4;

  record Answer(int status, String head, String body) {
    JsonNode json() throws IOException {
      return new ObjectMapper().readTree(body);
    }
  }

  @TempDir Path directory;
  final List<ChordServer> servers = new ArrayList<>();

  @AfterEach
  void stopServers() {
    servers.forEach(ChordServer::stop);
    servers.forEach(ChordServer::close);
  }

  static ConditionFactory soon() {
    return await().atMost(Duration.ofSeconds(60));
  }

  ServerConfig config(HostPort... seeds) {
    return ServerConfig.of(ANY_PORT, directory.resolve("node" + servers.size()), seeds)
        .withSettings(
            Settings.builder().positions(POSITIONS).repairAfter(Duration.ofMinutes(10)).build())
        .withHttp(ANY_PORT);
  }

  ChordServer start(ServerConfig config) {
    ChordServer server = ChordServer.start(config);
    servers.add(server);
    return server;
  }

  /** Starts a healthy ring, and returns its first node. */
  ChordServer ring(int size) {
    ChordServer first = start(config());
    while (servers.size() < size) {
      start(config(first.address()));
    }
    servers.forEach(ChordServer::awaitReady);
    soon()
        .until(
            () -> get(first, "/api/ring").json(),
            ring -> ring.get("healthy").asBoolean() && ring.get("nodes").size() == size);
    return first;
  }

  static int port(ChordServer server) {
    return server.httpAddress().orElseThrow().port();
  }

  static Answer get(ChordServer server, String path) throws IOException {
    return get(port(server), path);
  }

  static Answer get(int port, String path) throws IOException {
    return send(port, "GET " + path + " HTTP/1.1\r\nHost: localhost:" + port + "\r\n\r\n");
  }

  /** Sends the text as it is, which no HTTP client would for some of these tests. */
  static Answer send(int port, String request) throws IOException {
    try (Socket socket = new Socket(ANY_PORT.host(), port)) {
      socket.getOutputStream().write(request.getBytes(UTF_8));
      String[] parts =
          new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
      return new Answer(Integer.parseInt(parts[0].substring(9, 12)), parts[0], parts[1]);
    }
  }
}
