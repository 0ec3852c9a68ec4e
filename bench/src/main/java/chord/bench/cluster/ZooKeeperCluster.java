package chord.bench.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import chord.proto.HostPort;
import chord.ycsb.RecordStore;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.Version;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;

/** A ZooKeeper ensemble with synced writes, whose gets are a sync and a read. */
final class ZooKeeperCluster extends StoreCluster {
  /** The default limit of a request is just under the largest value. Both ends must raise it. */
  private static final String BUFFER_PROPERTY = "jute.maxbuffer";

  private static final int BUFFER_BYTES = 2 << 20;
  private static final int PROBE_MILLIS = 5_000;

  ZooKeeperCluster(Path directory) throws IOException {
    super(directory);
    System.setProperty(BUFFER_PROPERTY, Integer.toString(BUFFER_BYTES));
  }

  @Override
  List<String> command(int node) throws IOException {
    Path data = Files.createDirectories(Path.of(dataOf(node)).toAbsolutePath());
    Files.writeString(data.resolve("myid"), Integer.toString(node + 1));
    List<String> settings =
        new ArrayList<>(
            List.of(
                // A silent leader is dropped after 5 s, as a Hazelcast member is, and not after 10.
                "tickTime=1000",
                "initLimit=20",
                "syncLimit=5",
                "dataDir=" + data,
                "clientPortAddress=" + HOST,
                "clientPort=" + port(node),
                "admin.enableServer=false",
                // By default it stops reading at 1,000, and a get is two requests.
                "globalOutstandingLimit=10000"));
    for (int peer = 0; peer < NODES; peer++) {
      settings.add(
          "server." + (peer + 1) + "=" + address(NODES + peer) + ":" + port(2 * NODES + peer));
    }
    return java(
        "-D" + BUFFER_PROPERTY + "=" + BUFFER_BYTES,
        QuorumPeerMain.class.getName(),
        Files.write(data.resolve("zoo.cfg"), settings).toString());
  }

  @Override
  boolean isHealthy() throws IOException {
    for (int node = 0; node < NODES; node++) {
      if (!status(node).contains("Mode: ")) {
        return false;
      }
    }
    return true;
  }

  @Override
  public int leaderOf(byte[] key) throws IOException {
    for (int node = 0; node < NODES; node++) {
      if (status(node).contains("Mode: leader")) {
        return node;
      }
    }
    throw new IOException("ZooKeeper has no leader");
  }

  /**
   * A session talks to one server, so the load has one with each. A writer that must outlast a
   * fault has a single session, which may move between them.
   */
  @Override
  public Client connect(Optional<Duration> deadline) throws IOException {
    ZooKeeperSessions sessions =
        new ZooKeeperSessions(
            deadline.isPresent() ? List.of(String.join(",", addresses())) : addresses());
    return new Client(sessions::put, sessions::get, sessions::close);
  }

  @Override
  public RecordStore connectForRecords() {
    ZooKeeperSessions sessions = new ZooKeeperSessions(addresses());
    return new RecordStore() {
      @Override
      public Optional<byte[]> get(byte[] key) {
        return Optional.of(sessions.get(key).join());
      }

      @Override
      public void put(byte[] key, byte[] value) {
        sessions.put(key, value).join();
      }

      @Override
      public void insert(byte[] key, byte[] value) {
        sessions.create(key, value).join();
      }

      @Override
      public void close() {
        sessions.close();
      }
    };
  }

  @Override
  public String version() {
    return "ZooKeeper " + Version.getVersion().split("-", 2)[0];
  }

  private String status(int node) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port(node))) {
      socket.setSoTimeout(PROBE_MILLIS);
      socket.getOutputStream().write("srvr".getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  private int port(int number) {
    return HostPort.parse(address(number)).port();
  }
}
