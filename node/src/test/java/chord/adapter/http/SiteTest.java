package chord.adapter.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import chord.adapter.metrics.Metrics;
import chord.client.ChordClient;
import chord.core.id.Bytes;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.node.NodeLoad;
import chord.core.node.NodeMessage.Report;
import chord.core.node.Vitals;
import chord.core.replication.Key;
import chord.core.replication.NodeStatus;
import chord.core.watch.WatchLoad;
import chord.server.ChordServer;
import chord.server.ServerException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;

class SiteTest extends SiteFixture {
  @Test
  void metricsCountRequestsByOutcomeAndAreAllDocumented() throws IOException {
    ChordServer node = ring(1);
    // The node's own read of the delayed flushes is a command too.
    double ledBefore = soon().until(() -> commandsLed(node), led -> led > 0);
    try (ChordClient client = ChordClient.connect(node.address().toString())) {
      client.put("a", "1");
      client.get("a");
      client.get("a");
      client.get("absent");
    }

    soon()
        .untilAsserted(
            () ->
                assertThat(metrics(node))
                    .contains(
                        "chord_request_seconds_count{operation=\"put\",outcome=\"ok\"} 1",
                        "chord_request_seconds_count{operation=\"get\",outcome=\"ok\"} 2",
                        "chord_request_seconds_count{operation=\"get\",outcome=\"not_found\"} 1",
                        "chord_events_total{event=\"founded\"} 1.0",
                        "chord_commands_led_total " + (ledBefore + 4),
                        "chord_arcs_unled 0.0",
                        "chord_ready 1.0"));
    List<String> names =
        metrics(node).stream()
            .filter(line -> line.startsWith("# TYPE "))
            .map(line -> line.split(" ", -1)[2].replaceFirst("(?<=seconds|hops)_max$", ""))
            .toList();
    assertThat(names)
        .allMatch(name -> name.startsWith("chord_"))
        .contains("chord_jvm_memory_used_bytes", "chord_store_size_bytes");
    String manual = Files.readString(Path.of("../docs/monitoring.md"));
    assertThat(names)
        .filteredOn(name -> !name.matches("chord_(jvm|process|system)_.*"))
        .allSatisfy(name -> assertThat(manual).contains("`" + name + "`"));
  }

  @Test
  void stoppedNodeShowsAsRangesShortOfCopies() throws IOException {
    ChordServer node = ring(3);
    soon().until(() -> metrics(node).contains("chord_ranges_short_of_copies 0.0"));
    soon().until(() -> get(node, "/readyz/ring").status() == 200);
    soon()
        .until(() -> get(node, "/api/ring").json().get("can_lose").asText().equals("any one node"));
    assertThat(metrics(node)).anyMatch(m -> m.matches("chord_ranges_at_risk.*machine.* [1-9].*"));

    servers.get(2).close();

    soon()
        .untilAsserted(
            () -> {
              assertThat(metrics(node)).anyMatch(m -> m.matches("chord_ranges_short\\S+ [1-9].*"));
              JsonNode ring = get(node, "/api/ring").json();
              assertThat(ring.get("silent").findValuesAsText("address"))
                  .containsExactly(servers.get(2).address().toString());
              assertThat(ring.get("troubles").findValuesAsText("kind")).containsOnly("short");
              assertThat(ring.get("can_lose").asText()).isEqualTo("nothing");
              assertThat(metrics(node))
                  .anyMatch(m -> m.matches("chord_ranges_at_risk.*node.* [1-9].*"));
            });
    assertThat(get(node, "/readyz").status()).isEqualTo(200);
    assertThat(get(node, "/readyz/ring").status()).isEqualTo(200);
    Answer fromOneThatNeverSawItHealthy = get(servers.get(1), "/readyz/ring");
    assertThat(fromOneThatNeverSawItHealthy.status()).isEqualTo(503);
    assertThat(fromOneThatNeverSawItHealthy.body()).contains("which does not answer");
  }

  @Test
  void lookupShowsWhereAKeyLivesButNeverItsValue() throws IOException {
    ChordServer node = ring(1);
    try (ChordClient client = ChordClient.connect(node.address().toString())) {
      client.put("é a;b", "secret");
    }

    Answer answer = get(node, "/api/lookup?key=%C3%A9+a;b");

    assertThat(answer.json().get("point").asText())
        .isEqualTo(Key.plain(Bytes.utf8("é a;b")).point().toHex());
    assertThat(answer.json().get("copies").findValuesAsText("address"))
        .containsExactly(node.address().toString());
    assertThat(answer.body()).doesNotContain("secret");
    assertThat(get(node, "/api/lookup?key=" + "%C3%A9".repeat(512)).status()).isEqualTo(200);
    assertThat(get(node, "/api/lookup?key=" + "k".repeat(1025)).body()).contains("1,024 bytes");
  }

  @Test
  void badRequestsAreRefused() throws IOException {
    int port = port(ring(1));

    assertThat(send(port, "POST / HTTP/1.1\r\n\r\n").status()).isEqualTo(405);
    assertThat(send(port, "nonsense\r\n\r\n").status()).isEqualTo(400);
    assertThat(get(port, "/api/lookup?key=%zz").status()).isEqualTo(400);
    assertThat(get(port, "/api/lookup").status()).isEqualTo(400);
    assertThat(get(port, "/api/fingers?node=0").status()).isEqualTo(404);
    assertThat(get(port, "/Site.class").status()).isEqualTo(404);
    assertThat(send(port, "GET / HTTP/1.1\r\nHost: rebound.example\r\n\r\n").status())
        .isEqualTo(403);
    assertThat(send(port, "GET / HTTP/1.1\r\nHost: [::1]:80\r\n\r\n").head())
        .contains("200 OK", "default-src 'none'");
    assertThat(send(port, "HEAD /healthz HTTP/1.1\r\n\r\n").body()).isEmpty();
  }

  @Test
  void silentClientsCannotKeepAHealthCheckOut() throws IOException {
    int port = port(ring(1));
    List<Socket> silent = new ArrayList<>();
    try {
      while (silent.size() < 2 * HttpListener.MAX_CONNECTIONS) {
        silent.add(new Socket(ANY_PORT.host(), port));
      }

      assertThat(get(port, "/healthz").status()).isEqualTo(200);
      assertThat(silent.get(0).getInputStream().read()).isEqualTo(-1);
    } finally {
      for (Socket socket : silent) {
        socket.close();
      }
    }
  }

  @Test
  void joiningNodeIsHealthyButNotReady() throws IOException {
    ChordServer gone = ring(1);
    gone.close();
    ChordServer node = start(config(gone.address()));

    assertThat(get(node, "/healthz").status()).isEqualTo(200);
    assertThat(get(node, "/readyz").status()).isEqualTo(503);
    assertThat(get(node, "/readyz/ring").status()).isEqualTo(503);
    assertThat(get(node, "/api/ring").body()).contains("not joined");
    assertThat(metrics(node)).contains("chord_ready 0.0");
  }

  @Test
  void onlyAnActiveMemberIsReady() {
    assertThat(Site.obstacle(vitals(NodeStatus.ACTIVE, false))).isEmpty();
    assertThat(Site.obstacle(vitals(NodeStatus.LEAVING, false))).contains("the node is leaving");
    assertThat(Site.obstacle(vitals(NodeStatus.STOPPING, false))).contains("the node is stopping");
    assertThat(Site.obstacle(vitals(NodeStatus.ACTIVE, true)))
        .contains("the node was declared lost");
  }

  @Test
  void stalledLoopIsUnhealthyIsAskedOnlyOnceAndStillHasMetrics() throws IOException {
    Queue<Runnable> loop = new ConcurrentLinkedQueue<>();
    try (Metrics metrics = new Metrics(null);
        Site site =
            new Site(
                loop::add,
                Optional::empty,
                metrics,
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        HttpListener http = new HttpListener(new InetSocketAddress(ANY_PORT.host(), 0), site)) {
      assertThat(get(http.port(), "/healthz").status()).isEqualTo(503);
      assertThat(get(http.port(), "/readyz").status()).isEqualTo(503);
      assertThat(get(http.port(), "/metrics").body())
          .contains("chord_ready 0.0", "chord_jvm_threads_live")
          .doesNotContain("NaN", "\nchord_ranges_led ");
      assertThat(loop).hasSize(1);

      loop.remove().run();
      var answer = site.answer(new HttpGet("", "/healthz", Map.of()));
      loop.remove().run();
      assertThat(answer.join().status()).isEqualTo(200);
    }
  }

  @Test
  void takenPortIsRefusedBeforeARingIsFounded() {
    ChordServer first = ring(1);

    assertThatThrownBy(() -> start(config().withHttp(first.httpAddress().orElseThrow())))
        .isInstanceOf(ServerException.class)
        .hasMessageContaining("cannot serve HTTP on 127.0.0.1:" + port(first));
    assertThat(directory.resolve("node1")).doesNotExist();
  }

  private static double commandsLed(ChordServer node) throws IOException {
    return metrics(node).stream()
        .filter(line -> line.startsWith("chord_commands_led_total "))
        .mapToDouble(line -> Double.parseDouble(line.split(" ", -1)[1]))
        .sum();
  }

  private static List<String> metrics(ChordServer node) throws IOException {
    return get(node, "/metrics").body().lines().toList();
  }

  private static Optional<Vitals> vitals(NodeStatus status, boolean outcast) {
    Peer peer = new Peer(new NodeId(1), "a:1", 1);
    NodeLoad idle = new NodeLoad(0, 0, 0, 0, 0, 0, 0, false, 0, 0, 0, 0);
    Report report =
        new Report(peer, status, List.of(), List.of(), List.of(), List.of(), List.of(), 3, 0, idle);
    return Optional.of(
        new Vitals(
            report,
            outcast ? "the node was declared lost" : null,
            false,
            0,
            List.of(),
            0,
            WatchLoad.NONE,
            0,
            3,
            false));
  }
}
