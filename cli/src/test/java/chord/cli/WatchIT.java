package chord.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import chord.client.ChordClient;
import chord.client.Items;
import chord.client.Watch;
import chord.client.WatchEvent;
import chord.proto.HostPort;
import chord.server.ChordServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Watches on three nodes. The cases share one ring, which is slow to start. */
class WatchIT extends RingFixture {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private ChordClient writer;

  @Test
  void watchesFollowKeysAndPartitionsThroughAnyNode() throws Exception {
    HostPort restarted = freeAddress();
    ChordServer first = start("0", ANY_PORT);
    start("1", ANY_PORT, first.address());
    ChordServer third = start("2", restarted, first.address());
    awaitHealthy(first.address(), 3);
    chord("table", "create", "t", "--partition-key", "p", "--sort-key", "s:number").out();
    try (ChordClient client = ChordClient.connect(first.address().toString())) {
      writer = client;
      commandPrintsEachStateUntilItsReaderLeaves();
      badInputEndsTheWatchWithItsReason();
      slowWatchSkipsToTheLatestAndHoldsUpNoOther();
      clientGivesOnlyTheDifferenceOnceItsNodeIsGone(third, first.address());
      commandEndsWhenItsTableIsDropped();
    }
  }

  private void commandPrintsEachStateUntilItsReaderLeaves() {
    Reader reader = new Reader();
    CompletableFuture<Run> command = reader.run("watch", "k");
    reader.awaitLines(1);
    String version = pipe(new byte[] {-1}, "put", "k", "--ttl", "500ms").out().strip();
    reader.awaitLines(3);
    reader.left = true;
    writer.put("k", "unread").orThrow();

    assertThat(command.join().exit()).isEqualTo(141);
    assertThat(reader.lines().get(0)).isEqualTo("{\"key\":\"k\",\"value\":null,\"version\":\"0\"}");
    assertThat(reader.lines().get(1))
        .startsWith("{\"key\":\"k\",\"value_base64\":\"/w==\",\"expires_at\":")
        .endsWith("\"version\":\"" + version + "\"}");
    assertThat(reader.lines().get(2))
        .matches("\\{\"key\":\"k\",\"value\":null,\"version\":\"[1-9].*");
  }

  private void badInputEndsTheWatchWithItsReason() throws InterruptedException {
    chord("watch", "").failsWith(2, "1 to 1,024 bytes");
    chord("table", "watch", "t", "a", "one").failsWith(2, "SORT");
    assertThat(next(writer.watch(""))).contains("1 to 1,024 bytes");
    assertThat(next(writer.tables().watch("nope", Items.key("a")))).contains("no table \"nope\"");
    assertThat(next(writer.tables().watch("t", Items.key(1)))).contains("must be of type string");
  }

  private void slowWatchSkipsToTheLatestAndHoldsUpNoOther() throws InterruptedException {
    try (Watch slow = writer.watch("large");
        Watch other = writer.watch("small")) {
      assertThat(untilCurrent(slow)).containsExactly("absent");
      assertThat(untilCurrent(other)).containsExactly("absent");
      for (int i = 0; i < 40; i++) {
        writer.put("large", i + " ".repeat(500_000)).orThrow();
      }
      writer.put("small", "quick").orThrow();
      assertThat(next(other)).isEqualTo("quick");

      List<Integer> seen = new ArrayList<>();
      while (!seen.contains(39)) {
        seen.add(Integer.valueOf(next(slow).strip()));
      }
      assertThat(seen).isSorted().doesNotHaveDuplicates().hasSizeLessThan(20);
    }
  }

  private void clientGivesOnlyTheDifferenceOnceItsNodeIsGone(ChordServer node, HostPort other)
      throws InterruptedException {
    List.of(1, 2, 3).forEach(sort -> putItem(sort, "old"));
    String address = node.address().toString();
    Watch key;
    try (ChordClient waits = ChordClient.connect(address);
        ChordClient moves = ChordClient.connect(address, other.toString())) {
      Watch partition = waits.tables().watch("t", Items.key("a"));
      key = moves.watch("small");
      assertThat(untilCurrent(partition)).containsExactly("1 old", "2 old", "3 old");
      assertThat(untilCurrent(key)).containsExactly("quick");

      stop(List.of(node));
      assertThat(untilCurrent(key)).containsExactly("out of touch");
      chord("table", "delete", "t", "a", "1").out();
      putItem(3, "new");
      putItem(4, "new");
      start("2", node.address());

      assertThat(untilCurrent(partition))
          .containsExactly("out of touch", "3 new", "4 new", "1 absent");
    }
    await().until(() -> next(key), "the client is closed"::equals);
    awaitHealthy(other, 3);
  }

  private void commandEndsWhenItsTableIsDropped() {
    Reader reader = new Reader();
    CompletableFuture<Run> command = reader.run("table", "watch", "t", "a", "2");
    reader.awaitLines(1);
    chord("table", "drop", "t").out();

    command.join().failsWith(2, "table \"t\" was dropped");
    assertThat(reader.lines())
        .singleElement()
        .asString()
        .startsWith("{\"key\":[\"a\",2],\"item\":{")
        .contains("\"v\":\"old\"");
  }

  private void putItem(int sort, String value) {
    writer.tables().put("t", Map.of("p", "a", "s", sort, "v", value)).orThrow();
  }

  private static List<String> untilCurrent(Watch watch) throws InterruptedException {
    List<String> events = new ArrayList<>();
    for (String event = next(watch); !event.equals("current"); event = next(watch)) {
      events.add(event);
    }
    return events;
  }

  private static String next(Watch watch) throws InterruptedException {
    WatchEvent event = watch.poll(PATIENCE).orElseThrow();
    if (event instanceof WatchEvent.KeyChanged key) {
      return key.found() == null ? "absent" : key.found().getValue().toStringUtf8();
    } else if (event instanceof WatchEvent.ItemChanged item) {
      Object value = item.found() == null ? "absent" : Items.toJava(item.found()).get("v");
      return item.key().getSort().getNumberValue() + " " + value;
    } else if (event instanceof WatchEvent.Ended ended) {
      return ended.why().reason();
    }
    return event instanceof WatchEvent.Current ? "current" : "out of touch";
  }

  /** The other end of a command's standard output. */
  private final class Reader extends ByteArrayOutputStream {
    volatile boolean left;

    CompletableFuture<Run> run(String... args) {
      Shell shell = new Shell() {};
      shell.environment.putAll(environment);
      shell.stdout = this;
      return CompletableFuture.supplyAsync(
          () -> shell.chord(args), task -> new Thread(task).start());
    }

    List<String> lines() {
      return toString(UTF_8).lines().toList();
    }

    void awaitLines(int count) {
      await().atMost(PATIENCE).until(() -> lines().size() >= count);
    }

    @Override
    public void flush() throws IOException {
      if (left) {
        throw new IOException("Broken pipe");
      }
    }
  }
}
