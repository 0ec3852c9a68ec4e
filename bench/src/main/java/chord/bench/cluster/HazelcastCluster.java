package chord.bench.cluster;

import chord.ycsb.RecordStore;
import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.BuildInfoProvider;
import com.hazelcast.map.IMap;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** A Hazelcast map in memory with two synchronous backups, through a client that routes. */
final class HazelcastCluster extends StoreCluster {
  private final String name = "bench-" + UUID.randomUUID();

  HazelcastCluster(Path directory) throws IOException {
    super(directory);
  }

  @Override
  List<String> command(int node) {
    return java(
        HazelcastMember.class.getName(), name, address(node), String.join(",", addresses()));
  }

  @Override
  boolean isHealthy() {
    return allSaidReady();
  }

  @Override
  public int leaderOf(byte[] key) {
    HazelcastInstance client = newClient();
    try {
      // A request waits until the client has the partition table.
      if (!client.getMap(HazelcastMember.MAP).containsKey(key)) {
        throw new IllegalStateException("Hazelcast has lost the key");
      }
      int port = client.getPartitionService().getPartition(key).getOwner().getAddress().getPort();
      return addresses().indexOf(HOST + ":" + port);
    } finally {
      client.shutdown();
    }
  }

  @Override
  public Client connect(Optional<Duration> deadline) {
    HazelcastInstance client = newClient();
    IMap<byte[], byte[]> map = client.getMap(HazelcastMember.MAP);
    // Unlike putAsync, setAsync does not fetch the old value.
    return new Client(
        (key, value) -> plain(map.setAsync(key, value), false),
        key -> plain(map.getAsync(key), true),
        client::shutdown);
  }

  @Override
  public RecordStore connectForRecords() {
    HazelcastInstance client = newClient();
    IMap<byte[], byte[]> map = client.getMap(HazelcastMember.MAP);
    return new RecordStore() {
      @Override
      public Optional<byte[]> get(byte[] key) {
        return Optional.ofNullable(map.get(key));
      }

      @Override
      public void put(byte[] key, byte[] value) {
        map.set(key, value);
      }

      @Override
      public void close() {
        client.shutdown();
      }
    };
  }

  @Override
  public String version() {
    return "Hazelcast " + BuildInfoProvider.getBuildInfo().getVersion();
  }

  /** Each stage of Hazelcast's own futures is a hand-off to a pool, so there is only this one. */
  private static CompletableFuture<?> plain(CompletionStage<?> call, boolean wantsValue) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    call.whenComplete(
        (value, error) -> {
          if (error != null) {
            done.completeExceptionally(error);
          } else if (wantsValue && value == null) {
            done.completeExceptionally(new IllegalStateException("key not found"));
          } else {
            done.complete(true);
          }
        });
    return done;
  }

  private HazelcastInstance newClient() {
    ClientConfig config =
        new ClientConfig()
            .setClusterName(name)
            .setProperty("hazelcast.logging.type", "slf4j")
            .setProperty("hazelcast.client.heartbeat.interval", "1000")
            .setProperty(
                "hazelcast.client.heartbeat.timeout",
                String.valueOf(HazelcastMember.SILENCE_SECONDS * 1000));
    config.getNetworkConfig().setAddresses(addresses()).getAutoDetectionConfig().setEnabled(false);
    config
        .getConnectionStrategyConfig()
        .getConnectionRetryConfig()
        .setClusterConnectTimeoutMillis(30_000);
    return HazelcastClient.newHazelcastClient(config);
  }
}
