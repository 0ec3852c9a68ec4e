package chord.bench.cluster;

import chord.bench.report.ComparedStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Makes a cluster of any store.
 *
 * @param etcd its program
 * @param dynalite the folder of its npm package
 * @param wrapper the command that each server runs under, or none
 */
public record Clusters(String etcd, Path dynalite, List<String> wrapper) {
  /** What to tell a user who lacks the store's server. */
  public Optional<String> missing(ComparedStore store) throws IOException, InterruptedException {
    if (store == ComparedStore.ETCD && !isInstalled(etcd)) {
      return Optional.of(
          "cannot find " + etcd + "; name it with --etcd, or leave it out of --systems");
    } else if (store == ComparedStore.MEMCACHED && !isInstalled(MemcachedCluster.PROGRAM)) {
      return Optional.of("cannot find memcached; install it, or leave it out of --systems");
    } else if (store == ComparedStore.DYNALITE
        && !(isInstalled("node") && Files.exists(dynalite.resolve(DynaliteServer.PROGRAM)))) {
      return Optional.of("cannot find Node.js, or dynalite in " + dynalite + "; see --dynalite");
    }
    return Optional.empty();
  }

  /** A cluster that is not yet started. */
  public StoreCluster of(ComparedStore store, Path directory) throws IOException {
    return wrapped(
        switch (store) {
          case CHORD -> new ChordCluster(directory, launcher());
          case ETCD -> new EtcdCluster(directory, etcd);
          case HAZELCAST -> new HazelcastCluster(directory);
          case ZOOKEEPER -> new ZooKeeperCluster(directory);
          case RATIS -> new RatisCluster(directory);
          case CHORD_MEMCACHED -> new ChordCluster.ThroughMemcached(directory, launcher());
          case MEMCACHED -> new MemcachedCluster(directory);
          case CHORD_DYNAMODB -> new ChordCluster.ThroughDynamoDb(directory, launcher());
          case DYNALITE -> new DynaliteServer(directory, dynalite);
        });
  }

  /** A ring that also serves memcached's protocol. */
  public StoreCluster chordBesideMemcached(Path directory) throws IOException {
    return wrapped(new ChordCluster.BesideMemcached(directory, launcher()));
  }

  private StoreCluster wrapped(StoreCluster cluster) {
    cluster.startUnder(wrapper);
    return cluster;
  }

  static boolean isInstalled(String program) throws IOException, InterruptedException {
    return new ProcessBuilder("sh", "-c", "command -v \"$0\"", program).start().waitFor() == 0;
  }

  private static String launcher() {
    return Objects.requireNonNull(System.getProperty("bench.chord"), "start this with bench/run");
  }
}
