package chord.bench.trial;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import chord.bench.cluster.CoordinationClient;
import chord.bench.cluster.CoordinationClient.Versioned;
import chord.bench.cluster.StoreCluster;
import chord.load.Dataset;
import chord.load.LoadOperation;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiFunction;

/** The requests of the transaction workloads, which are the same for every store. */
final class TransactionRequests implements AutoCloseable {
  private static final List<String> ACCOUNTS =
      List.of("bench/account/0", "bench/account/1", "bench/account/2", "bench/account/3");
  private static final long OPENING_BALANCE = 1_000_000_000;
  private static final int PATIENCE_SECONDS = 15;

  private final CoordinationClient client;

  TransactionRequests(StoreCluster cluster) {
    this.client = cluster.connectForCoordination(cluster.addresses());
  }

  LoadOperation twoPuts(Dataset data, int keys) {
    return onTwoOf(
        keys, (a, b) -> client.putBoth(data.key(a), data.value(), data.key(b), data.value()));
  }

  /** A request ends only when it commits, so conflicts add to its latency and not to the rate. */
  LoadOperation transferByReads() {
    return onTwoOf(ACCOUNTS.size(), (a, b) -> transfer(ACCOUNTS.get(a), ACCOUNTS.get(b)));
  }

  LoadOperation transferByIncrements() {
    return onTwoOf(
        ACCOUNTS.size(), (a, b) -> client.transferByIncrements(ACCOUNTS.get(a), ACCOUNTS.get(b)));
  }

  void openAccounts() {
    byte[] balance = Long.toString(OPENING_BALANCE).getBytes(UTF_8);
    for (int i = 0; i < ACCOUNTS.size(); i += 2) {
      byte[] one = ACCOUNTS.get(i).getBytes(UTF_8);
      await(client.putBoth(one, balance, ACCOUNTS.get(i + 1).getBytes(UTF_8), balance));
    }
  }

  /** Call it when no transfer is in flight. */
  void checkTotal() throws IOException {
    long total = 0;
    for (int i = 0; i < ACCOUNTS.size(); i += 2) {
      for (Versioned account : await(client.readBoth(ACCOUNTS.get(i), ACCOUNTS.get(i + 1)))) {
        total += Long.parseLong(account.value());
      }
    }
    long change = total - OPENING_BALANCE * ACCOUNTS.size();
    if (change != 0) {
      throw new IOException("the transfers changed the accounts' total by " + change);
    }
  }

  @Override
  public void close() {
    client.close();
  }

  private CompletableFuture<Boolean> transfer(String from, String to) {
    return client
        .readBoth(from, to)
        .thenCompose(read -> client.putBothIfUnchanged(plus(read.get(0), -1), plus(read.get(1), 1)))
        .thenCompose(committed -> committed ? completedFuture(true) : transfer(from, to));
  }

  private static Versioned plus(Versioned account, long amount) {
    String balance = Long.toString(Long.parseLong(account.value()) + amount);
    return new Versioned(account.key(), balance, account.version());
  }

  /** Each request gets two different numbers below the count, chosen uniformly. */
  private static LoadOperation onTwoOf(
      int count, BiFunction<Integer, Integer, CompletableFuture<?>> request) {
    return n -> {
      int first = ThreadLocalRandom.current().nextInt(count);
      return request.apply(first, (first + ThreadLocalRandom.current().nextInt(1, count)) % count);
    };
  }

  private static <T> T await(CompletableFuture<T> request) {
    return request.orTimeout(PATIENCE_SECONDS, SECONDS).join();
  }
}
