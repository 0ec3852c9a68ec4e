package chord.bench.cluster;

import chord.ycsb.RecordStore;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.spy.memcached.MemcachedClient;

/** A store's servers on loopback, numbered from 0, each with a copy of every key. */
public abstract class StoreCluster implements AutoCloseable {
  static final int NODES = 3;
  static final String HOST = "127.0.0.1";

  /** Below the ports of outgoing connections, so that none is taken while its server is down. */
  private static final int FIRST_PORT = 28_000;

  private static final Duration HEALING = Duration.ofSeconds(60);

  private final Path data;
  private final Path logs;
  private final List<Integer> ports = new ArrayList<>();
  private final Map<Integer, Member> members = new ConcurrentHashMap<>();
  private List<String> wrapper = List.of();
  private int size;
  private int starts;

  StoreCluster(Path directory) throws IOException {
    this(directory, NODES);
  }

  /** Keeps its logs in the directory, and its data too until it is closed. */
  StoreCluster(Path directory, int size) throws IOException {
    this.size = size;
    this.logs = Files.createDirectories(directory);
    this.data = Files.createTempDirectory(directory, "data");
    for (int port = FIRST_PORT; ports.size() < 3 * NODES; port++) {
      if (isFree(port)) {
        ports.add(port);
      }
    }
  }

  /** How to start a node, for the first time or again. */
  abstract List<String> command(int node) throws IOException;

  /** Whether all nodes serve and all copies are in place. An exception means no. */
  abstract boolean isHealthy() throws IOException;

  /** The node whose loss stops writes to this key. */
  public abstract int leaderOf(byte[] key) throws IOException;

  /** A client of all nodes. It is given the deadline if it has a way to take one. */
  public abstract Client connect(Optional<Duration> deadline)
      throws IOException, InterruptedException;

  /** A client that is given only these nodes. Only for a store with transactions and watches. */
  public CoordinationClient connectForCoordination(List<String> addresses) {
    throw new UnsupportedOperationException("no transactions or watches");
  }

  /** A blocking client of all nodes. Only for a store that runs YCSB's workloads. */
  public RecordStore connectForRecords() {
    throw new UnsupportedOperationException("no binding for YCSB");
  }

  /** A memcached client of one node. Only for {@link Clusters#chordBesideMemcached}. */
  public MemcachedClient connectToMemcached(Duration timeout) throws IOException {
    throw new UnsupportedOperationException("memcached's protocol is not served");
  }

  public abstract String version() throws IOException;

  /** Has every server run under this command, which must leave it its process id. */
  final void startUnder(List<String> wrapper) {
    this.wrapper = wrapper;
  }

  /** Starts the nodes that are not running, and waits for health. */
  public final void restore() throws IOException, InterruptedException {
    startMissing();
    if (!healsWithin(HEALING)) {
      throw new IOException("not healthy after " + HEALING.toSeconds() + " s; see " + logs);
    }
  }

  /** Starts one more node. */
  public final void grow() throws IOException {
    size++;
    startMissing();
  }

  public final boolean healsWithin(Duration time) throws InterruptedException {
    long deadline = System.nanoTime() + time.toNanos();
    while (!reportsHealthy()) {
      members.values().forEach(Member::checkAlive);
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      Thread.sleep(250);
    }
    return true;
  }

  private boolean reportsHealthy() {
    try {
      return isHealthy();
    } catch (IOException notServingYet) {
      return false;
    }
  }

  private void startMissing() throws IOException {
    for (int node = 0; node < size; node++) {
      if (!members.containsKey(node) || !member(node).isAlive()) {
        Path log = logs.resolve("start" + ++starts + "-node" + node + ".log");
        members.put(node, new Member(concat(wrapper, command(node)), log));
      }
    }
  }

  final int size() {
    return size;
  }

  public final Member member(int node) {
    return Objects.requireNonNull(members.get(node));
  }

  public final double meanResidentMebibytes() throws IOException {
    double total = 0;
    for (int node = 0; node < size; node++) {
      total += member(node).residentMebibytes();
    }
    return total / size;
  }

  public final Duration cpuTime() {
    return members.values().stream().map(Member::cpuTime).reduce(Duration.ZERO, Duration::plus);
  }

  final boolean allSaidReady() {
    return members.values().stream().allMatch(member -> member.said("ready"));
  }

  /** A node's address. Those from {@link #NODES} up to three times that are spare. */
  final String address(int node) {
    return HOST + ":" + ports.get(node);
  }

  public final List<String> addresses() {
    return IntStream.range(0, NODES).mapToObj(this::address).toList();
  }

  final String dataOf(int node) {
    return data.resolve("node" + node).toString();
  }

  @Override
  public synchronized void close() throws IOException {
    members.values().forEach(Member::kill);
    if (Files.exists(data)) {
      MoreFiles.deleteRecursively(data);
    }
  }

  /** A JVM with this one's class path and flags; bench/run says why those. */
  static List<String> java(String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    return concat(command, List.of(arguments));
  }

  private static List<String> concat(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  private static boolean isFree(int port) throws IOException {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.isBound();
    } catch (BindException taken) {
      return false;
    }
  }
}
