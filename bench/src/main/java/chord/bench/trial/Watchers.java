package chord.bench.trial;

import static java.util.concurrent.TimeUnit.SECONDS;

import chord.bench.cluster.Client;
import chord.bench.cluster.CoordinationClient;
import chord.bench.cluster.Loads;
import chord.bench.cluster.StoreCluster;
import chord.load.Dataset;
import chord.load.Load;
import chord.load.Result;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * Watches on distinct keys, and puts to those keys from another client. Each member has a watching
 * client of its own and an equal share of the keys, so no figure depends on which member leads.
 */
final class Watchers implements AutoCloseable {
  private static final Duration OPENING = Duration.ofMinutes(1);
  private static final int OPENING_IN_FLIGHT = 64;
  private static final int PATIENCE_SECONDS = 15;
  private static final int SAMPLE = 100;

  /** A put on its way, and the {@link System#nanoTime} at which its watcher is told. */
  private static final class Awaited {
    final long key;
    final byte[] value;
    final CompletableFuture<Long> toldAt = new CompletableFuture<>();

    Awaited(long key, byte[] value) {
      this.key = key;
      this.value = value;
    }
  }

  private final Client writer;
  private final Dataset data;
  private final int keys;
  private final List<CoordinationClient> watchers;
  private volatile @Nullable Awaited awaited;

  Watchers(StoreCluster cluster, Client writer, Dataset data, int keys) {
    this.writer = writer;
    this.data = data;
    this.keys = keys;
    this.watchers =
        cluster.addresses().stream().map(List::of).map(cluster::connectForCoordination).toList();
  }

  /** Returns once the store has confirmed every watch. */
  void open() throws IOException, InterruptedException {
    Load load = Load.sweep(keys, OPENING_IN_FLIGHT, this::watch);
    load.await(OPENING);
    Result result = load.finish(Duration.ZERO);
    if (result.ops() < keys) {
      throw new IOException("only " + result.ops() + " watches opened: " + Loads.reason(result));
    }
  }

  /** Puts to random keys, one at a time, and gives the nanoseconds until each watcher was told. */
  Histogram delays(Duration time) throws IOException, InterruptedException {
    Histogram delays = new Histogram(3);
    long deadline = System.nanoTime() + time.toNanos();
    do {
      delays.recordValue(delayOfPut(ThreadLocalRandom.current().nextInt(keys)));
    } while (System.nanoTime() - deadline < 0);
    return delays;
  }

  /** A watch that has died costs no CPU either. */
  void checkAlive() throws IOException, InterruptedException {
    for (int i = 0; i < SAMPLE; i++) {
      delayOfPut(ThreadLocalRandom.current().nextInt(keys));
    }
  }

  @Override
  public void close() {
    watchers.forEach(CoordinationClient::close);
  }

  private CompletableFuture<?> watch(long key) {
    return watchers.get((int) (key % watchers.size())).watch(data.key(key), v -> onValue(key, v));
  }

  private void onValue(long key, byte[] value) {
    long now = System.nanoTime();
    Awaited put = awaited;
    if (put != null && put.key == key && Arrays.equals(put.value, value)) {
      put.toldAt.complete(now);
    }
  }

  /** It also waits for the put's own answer, which may come later and is not counted. */
  private long delayOfPut(int number) throws IOException, InterruptedException {
    byte[] key = data.key(number);
    Awaited put = new Awaited(number, data.value());
    awaited = put;
    long sentAt = System.nanoTime();
    try {
      writer.put(key, put.value).get(PATIENCE_SECONDS, SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException("a put to a watched key failed: " + e, e);
    }
    try {
      return put.toldAt.get(PATIENCE_SECONDS, SECONDS) - sentAt;
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException("a watcher was not told of a put in " + PATIENCE_SECONDS + " s", e);
    }
  }
}
