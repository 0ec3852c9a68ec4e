package chord.bench.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import chord.proto.HostPort;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Three memcached servers. Unlike the other stores, they keep one copy of each key between them.
 */
final class MemcachedCluster extends StoreCluster {
  static final String PROGRAM = "memcached";

  MemcachedCluster(Path directory) throws IOException {
    super(directory);
  }

  /** It has room for the largest workload. As root it must be told a user to run as. */
  @Override
  List<String> command(int node) {
    return List.of(
        PROGRAM,
        "--listen=" + address(node),
        "--memory-limit=1024",
        "--max-item-size=2m",
        "--user=" + System.getProperty("user.name"));
  }

  @Override
  boolean isHealthy() {
    try {
      for (int node = 0; node < NODES; node++) {
        versionOf(node);
      }
      return true;
    } catch (IOException notServingYet) {
      return false;
    }
  }

  @Override
  public int leaderOf(byte[] key) {
    throw new UnsupportedOperationException("memcached has no failover");
  }

  @Override
  public Client connect(Optional<Duration> deadline) throws IOException {
    return SpyClient.connect(addresses());
  }

  @Override
  public String version() throws IOException {
    return versionOf(0).replace("VERSION", PROGRAM);
  }

  private String versionOf(int node) throws IOException {
    HostPort address = HostPort.parse(address(node));
    try (Socket socket = new Socket(address.host(), address.port())) {
      socket.getOutputStream().write("version\r\n".getBytes(ISO_8859_1));
      return String.valueOf(
          new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1))
              .readLine());
    }
  }
}
