package chord.bench.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.joining;

import chord.ycsb.RecordStore;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.ClientBuilder;
import io.etcd.jetcd.KV;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.MethodDescriptor;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** etcd with its default timing, synced writes and linearizable reads, through jetcd. */
final class EtcdCluster extends StoreCluster {
  private static final int PROBE_MILLIS = 5_000;

  private final String program;

  EtcdCluster(Path directory, String program) throws IOException {
    super(directory);
    this.program = program;
  }

  @Override
  List<String> command(int node) {
    String founders =
        IntStream.range(0, NODES).mapToObj(n -> "n" + n + "=" + peerUrl(n)).collect(joining(","));
    return List.of(
        program,
        "--name=n" + node,
        "--data-dir=" + dataOf(node),
        "--listen-client-urls=" + clientUrl(node),
        "--advertise-client-urls=" + clientUrl(node),
        "--listen-peer-urls=" + peerUrl(node),
        "--initial-advertise-peer-urls=" + peerUrl(node),
        "--initial-cluster=" + founders,
        // It keeps every revision, and large values would soon fill the default 2 GiB.
        "--quota-backend-bytes=" + (8L << 30),
        // At the default level it logs each slow request.
        "--logger=zap",
        "--log-level=error");
  }

  @Override
  boolean isHealthy() throws IOException {
    for (int node = 0; node < NODES; node++) {
      if (!new ObjectMapper().readTree(fetch(node, "/health")).path("health").asBoolean()) {
        return false;
      }
    }
    return true;
  }

  @Override
  public int leaderOf(byte[] key) throws IOException {
    for (int node = 0; node < NODES; node++) {
      if (fetch(node, "/metrics").lines().anyMatch("etcd_server_is_leader 1"::equals)) {
        return node;
      }
    }
    throw new IOException("etcd has no leader");
  }

  @Override
  public Client connect(Optional<Duration> deadline) {
    ClientBuilder builder = clientOf(addresses());
    // The caller retries, and sooner than jetcd would.
    deadline.ifPresent(time -> builder.interceptor(limitTo(time)).retryMaxAttempts(0));
    io.etcd.jetcd.Client client = builder.build();
    KV kv = client.getKVClient();
    return new Client(
        (key, value) -> kv.put(ByteSequence.from(key), ByteSequence.from(value)),
        key -> kv.get(ByteSequence.from(key)).thenApply(found -> found.getKvs().get(0)),
        client::close);
  }

  @Override
  public CoordinationClient connectForCoordination(List<String> addresses) {
    return new EtcdCoordination(clientOf(addresses).build());
  }

  @Override
  public RecordStore connectForRecords() {
    return new EtcdRecords(clientOf(addresses()).build());
  }

  @Override
  public String version() throws IOException {
    return "etcd " + new ObjectMapper().readTree(fetch(0, "/version")).path("etcdserver").asText();
  }

  private static ClientBuilder clientOf(List<String> addresses) {
    return io.etcd.jetcd.Client.builder()
        .endpoints(addresses.stream().map(address -> "http://" + address).toArray(String[]::new))
        // As etcd's own Go client does.
        .loadBalancerPolicy("round_robin");
  }

  private static ClientInterceptor limitTo(Duration deadline) {
    return new ClientInterceptor() {
      @Override
      public <Q, R> ClientCall<Q, R> interceptCall(
          MethodDescriptor<Q, R> method, CallOptions options, Channel next) {
        return next.newCall(method, options.withDeadlineAfter(deadline.toNanos(), NANOSECONDS));
      }
    };
  }

  private String fetch(int node, String path) throws IOException {
    URLConnection page = URI.create(clientUrl(node) + path).toURL().openConnection(Proxy.NO_PROXY);
    page.setConnectTimeout(PROBE_MILLIS);
    page.setReadTimeout(PROBE_MILLIS);
    try (InputStream in = page.getInputStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private String clientUrl(int node) {
    return "http://" + address(node);
  }

  private String peerUrl(int node) {
    return "http://" + address(NODES + node);
  }
}
