package chord.bench.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import chord.ycsb.RecordStore;
import com.google.common.io.Resources;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.client.RaftClientConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.proto.RaftProtos.RaftPeerRole;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.retry.RetryPolicies;
import org.apache.ratis.retry.RetryPolicy;
import org.apache.ratis.util.TimeDuration;

/** Apache Ratis with a {@link RatisMap}, synced writes and linearizable reads. */
final class RatisCluster extends StoreCluster {
  /** A server takes in the writes of one client one at a time, so the load has several. */
  private static final int CLIENTS = 16;

  /** The client blocks beyond this many, and the default is 100. */
  private static final int MOST_OUTSTANDING = 4_096;

  /** By default it retries with no pause, which would take a core from an election. */
  private static final RetryPolicy RETRIES =
      RetryPolicies.retryForeverWithSleep(TimeDuration.valueOf(10, MILLISECONDS));

  RatisCluster(Path directory) throws IOException {
    super(directory);
  }

  @Override
  List<String> command(int node) {
    return java(
        RatisMember.class.getName(), dataOf(node), address(node), String.join(",", addresses()));
  }

  /** A member answers a linearizable read only once it has caught up with a leader. */
  @Override
  boolean isHealthy() throws IOException {
    if (!allSaidReady()) {
      return false;
    }
    try (RaftClient client = newClient(RetryPolicies.noRetry(), Optional.empty())) {
      for (int node = 0; node < NODES; node++) {
        if (!client.io().sendReadOnly(RatisMap.get(new byte[1]), idOf(node)).isSuccess()) {
          return false;
        }
      }
      return true;
    }
  }

  @Override
  public int leaderOf(byte[] key) throws IOException {
    try (RaftClient client = newClient(RetryPolicies.noRetry(), Optional.empty())) {
      for (int node = 0; node < NODES; node++) {
        var group = client.getGroupManagementApi(idOf(node)).info(client.getGroupId());
        if (group.getRoleInfoProto().getRole() == RaftPeerRole.LEADER) {
          return node;
        }
      }
    }
    throw new IOException("Ratis has no leader");
  }

  @Override
  public Client connect(Optional<Duration> deadline) {
    RatisClients clients = newClients(deadline.isPresent() ? 1 : CLIENTS, deadline);
    return new Client(clients::put, clients::get, clients::close);
  }

  @Override
  public RecordStore connectForRecords() {
    RatisClients clients = newClients(CLIENTS, Optional.empty());
    return new RecordStore() {
      @Override
      public Optional<byte[]> get(byte[] key) {
        return Optional.of(clients.get(key).join().toByteArray());
      }

      @Override
      public void put(byte[] key, byte[] value) {
        clients.put(key, value).join();
      }

      @Override
      public void close() {
        clients.close();
      }
    };
  }

  @Override
  public String version() throws IOException {
    Properties build = new Properties();
    try (InputStream in =
        Resources.getResource("META-INF/maven/org.apache.ratis/ratis-server/pom.properties")
            .openStream()) {
      build.load(in);
    }
    return "Ratis " + build.getProperty("version");
  }

  private RatisClients newClients(int count, Optional<Duration> deadline) {
    return new RatisClients(
        Stream.generate(() -> newClient(RETRIES, deadline)).limit(count).toList());
  }

  private RaftClient newClient(RetryPolicy retries, Optional<Duration> deadline) {
    RaftProperties properties = new RaftProperties();
    RaftClientConfigKeys.Async.setOutstandingRequestsMax(properties, MOST_OUTSTANDING);
    if (deadline.isPresent()) {
      // A timeout makes the client reconnect to another member, so one as short as the deadline can
      // keep it from ever settling. No election is quicker than this.
      RaftClientConfigKeys.Rpc.setRequestTimeout(properties, TimeDuration.ONE_SECOND);
    }
    return RaftClient.newBuilder()
        .setRaftGroup(RatisMember.groupOf(addresses()))
        .setProperties(properties)
        .setRetryPolicy(retries)
        .build();
  }

  private RaftPeerId idOf(int node) {
    return RatisMember.idOf(address(node));
  }
}
