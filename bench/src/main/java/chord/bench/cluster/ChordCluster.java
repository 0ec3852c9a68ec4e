package chord.bench.cluster;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import chord.client.ChordClient;
import chord.client.ClientSettings;
import chord.client.Outcome;
import chord.proto.HostPort;
import chord.proto.v1.DescribeResponse;
import chord.proto.v1.GetRequest;
import chord.proto.v1.LookupRequest;
import chord.proto.v1.PutRequest;
import chord.ycsb.ChordRecords;
import chord.ycsb.RecordStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.spy.memcached.MemcachedClient;

/** Nodes as {@code chord node} runs them, with default settings. */
class ChordCluster extends StoreCluster {
  private final String launcher;

  /** Kept open, as {@code chord ring --wait} keeps its client between polls. */
  private final ChordClient observer;

  ChordCluster(Path directory, String launcher) throws IOException {
    super(directory);
    this.launcher = launcher;
    this.observer = ChordClient.connect(settings());
  }

  @Override
  List<String> command(int node) {
    List<String> command =
        new ArrayList<>(
            List.of(launcher, "node", "--listen", address(node), "--data", dataOf(node)));
    if (node > 0) {
      command.addAll(List.of("--join", address(0)));
    }
    return command;
  }

  @Override
  boolean isHealthy() {
    return allSaidReady()
        && observer.describe() instanceof Outcome.Ok<DescribeResponse> ring
        && ring.value().getHealthy()
        && ring.value().getNodesCount() == size();
  }

  @Override
  public int leaderOf(byte[] key) {
    LookupRequest lookup = LookupRequest.newBuilder().setKey(unsafeWrap(key)).build();
    return addresses().indexOf(observer.lookup(lookup).orThrow().getOwner());
  }

  @Override
  public Client connect(Optional<Duration> deadline) throws IOException, InterruptedException {
    ChordClient client =
        ChordClient.connect(deadline.map(settings()::withTimeout).orElse(settings()));
    return new Client(
        (key, value) -> {
          PutRequest put =
              PutRequest.newBuilder().setKey(unsafeWrap(key)).setValue(unsafeWrap(value)).build();
          return client.async().put(put).thenApply(Outcome::orThrow);
        },
        key -> {
          GetRequest get = GetRequest.newBuilder().setKey(unsafeWrap(key)).build();
          return client.async().get(get).thenApply(Outcome::orThrow);
        },
        client::close);
  }

  @Override
  public CoordinationClient connectForCoordination(List<String> addresses) {
    return new ChordCoordination(ChordClient.connect(settings(addresses)));
  }

  @Override
  public RecordStore connectForRecords() {
    return new ChordRecords(ChordClient.connect(settings()));
  }

  @Override
  public String version() {
    return "chord " + getClass().getPackage().getImplementationVersion();
  }

  @Override
  public synchronized void close() throws IOException {
    observer.close();
    super.close();
  }

  private ClientSettings settings() {
    return settings(addresses());
  }

  private static ClientSettings settings(List<String> addresses) {
    return ClientSettings.of(addresses.stream().map(HostPort::parse).toList());
  }

  /** The same nodes, reached through another protocol on their spare ports. */
  private abstract static class ThroughAdapter extends ChordCluster {
    private final String option;

    ThroughAdapter(Path directory, String launcher, String option) throws IOException {
      super(directory, launcher);
      this.option = option;
    }

    @Override
    List<String> command(int node) {
      return Stream.concat(super.command(node).stream(), Stream.of(option, address(NODES + node)))
          .toList();
    }

    final List<String> adapters() {
      return IntStream.range(NODES, 2 * NODES).mapToObj(this::address).toList();
    }
  }

  /** Reached by chord's own client, but it serves memcached's protocol too. */
  static final class BesideMemcached extends ThroughAdapter {
    BesideMemcached(Path directory, String launcher) throws IOException {
      super(directory, launcher, "--memcached");
    }

    @Override
    public MemcachedClient connectToMemcached(Duration timeout) throws IOException {
      return SpyClient.open(adapters().subList(0, 1), timeout);
    }
  }

  static final class ThroughMemcached extends ThroughAdapter {
    ThroughMemcached(Path directory, String launcher) throws IOException {
      super(directory, launcher, "--memcached");
    }

    @Override
    public Client connect(Optional<Duration> deadline) throws IOException {
      return SpyClient.connect(adapters());
    }

    @Override
    public String version() {
      return super.version() + " through spymemcached";
    }
  }

  static final class ThroughDynamoDb extends ThroughAdapter {
    ThroughDynamoDb(Path directory, String launcher) throws IOException {
      super(directory, launcher, "--dynamodb");
    }

    @Override
    public Client connect(Optional<Duration> deadline) throws IOException, InterruptedException {
      return DynamoClient.connect(adapters());
    }

    @Override
    public String version() {
      return super.version() + " through AWS's Java SDK";
    }
  }
}
