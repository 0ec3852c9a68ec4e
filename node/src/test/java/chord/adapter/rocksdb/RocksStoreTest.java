package chord.adapter.rocksdb;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import chord.core.port.Store;
import chord.core.port.StoreContract;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RocksStoreTest extends StoreContract {
  private final BlockingQueue<Runnable> loop = new LinkedBlockingQueue<>();
  private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
  @TempDir Path directory;
  private Database database;
  private RocksStore store;

  @BeforeEach
  void open() {
    database = new Database(directory, Volume::of);
    store = new RocksStore(database, loop::add, loop::add, failure::complete);
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Override
  protected Store store() {
    return store;
  }

  @Override
  protected void runUntil(BooleanSupplier condition) {
    try {
      while (!condition.getAsBoolean()) {
        Runnable task = loop.poll(30, SECONDS);
        assertThat(task).as("a result; failure: %s", failure).isNotNull();
        task.run();
      }
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void transactionsThatWaitTogetherShareOneCommit() throws Exception {
    CompletableFuture<Object> gate = new CompletableFuture<>();
    submit(held -> gate.join());
    for (int i = 0; i < 100; i++) {
      write(map -> map.put(bytes("01"), bytes("aa")));
    }
    gate.complete("open");
    loop.take().run(); // Wakes the store.
    loop.take().run(); // Reports the commit.
    store.close();
    assertThat(loop).isEmpty();
    assertThat(finish()).hasSize(101);
  }

  @Test
  void changesReachTheDatabaseThoughNoMoreFollow() {
    write(map -> map.put(bytes("01"), bytes("aa")));
    finish();

    await().atMost(30, SECONDS).until(() -> database.rocks().get(bytes("01")) != null);
  }

  @Test
  void cleanStopLeavesNothingThatOnlyTheJournalHolds() throws IOException {
    write(map -> map.put(bytes("01"), bytes("aa")));
    finish();
    close();
    Files.write(directory.resolve("journal"), new byte[Journal.SIZE]);

    open();

    submit(map -> scan(map, "01", "ff", 9));
    assertThat(finish()).containsExactly(List.of("01=aa"));
  }

  @Test
  void failedTransactionEndsTheStoreAndLeavesNoTrace() throws Exception {
    write(
        map -> {
          map.put(bytes("01"), bytes("aa"));
          throw new IllegalStateException("bug");
        });
    write(map -> map.put(bytes("02"), bytes("bb")));

    loop.take().run();
    assertThat(failure.get(30, SECONDS)).hasMessage("bug");
    close();
    assertThat(loop).isEmpty();
    open();
    List<Object> left = new ArrayList<>();
    store.submit(map -> scan(map, "01", "ff", 9), left::add);
    runUntil(() -> !left.isEmpty());
    assertThat(left).containsExactly(List.of());
  }
}
