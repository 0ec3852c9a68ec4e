package chord.bench.trial;

import static chord.bench.trial.ChatTable.PARTITIONS;

import chord.client.ChordClient;
import chord.client.Items;
import chord.load.Load;
import chord.load.LoadOperation;
import chord.load.Result;
import chord.proto.v1.ItemPage;
import chord.proto.v1.QueryRequest;
import chord.proto.v1.SortBound;
import com.google.errorprone.annotations.FormatMethod;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/**
 * Measures tables on a ring that is already running: queries in a small and a large table, the cost
 * of indexes to a write, and a backfill under load. {@code bench/tables} runs it.
 */
public final class TableTrial {
  private static final int SMALL = 10_000;
  private static final int PAGE = 20;
  private static final int BATCH = 250;
  private static final int WRITES_PER_SECOND = 500;
  private static final int ROUNDS = 4;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final ChordClient client;
  private final Duration period;

  private TableTrial(ChordClient client, Duration period) {
    this.client = client;
    this.period = period;
  }

  /** Takes the large table's size, the seconds of each measurement, and then the peers. */
  public static void main(String[] args) throws InterruptedException {
    try (ChordClient client = ChordClient.connect(Arrays.copyOfRange(args, 2, args.length))) {
      new TableTrial(client, Duration.ofSeconds(Long.parseLong(args[1])))
          .run(Integer.parseInt(args[0]));
    }
  }

  private void run(int items) throws InterruptedException {
    ChatTable small = ChatTable.create(client, "small", "room");
    fill(small, SMALL);
    for (String index : List.of("", "room")) {
      measure(Load.closedLoop(8, query(small, index, SMALL)), period.multipliedBy(3));
    }
    queries("query", small, "", SMALL);
    queries("index query", small, "room", SMALL);
    writeCosts();

    ChatTable large = ChatTable.create(client, "large");
    fill(large, items);
    queries("query", large, "", items);
    queries("query, again", small, "", SMALL);
    backfill(large, items);
    queries("index query", large, "room", items);
    queries("index query, again", small, "room", SMALL);
  }

  private void queries(String label, ChatTable table, String index, int size)
      throws InterruptedException {
    Result result = measure(Load.closedLoop(1, query(table, index, size)), period);
    report(format("%s, %,d items", label, size), result);
  }

  /** The last 20 messages of a random partition, before a random time. */
  private LoadOperation query(ChatTable table, String index, int size) {
    return number -> {
      Random random = ThreadLocalRandom.current();
      QueryRequest request =
          table
              .partition(index, random.nextInt(PARTITIONS))
              .setTo(
                  SortBound.newBuilder()
                      .setValue(Items.value(random.nextInt(PAGE * PARTITIONS, size))))
              .setDescending(true)
              .setLimit(PAGE)
              .build();
      return client
          .async()
          .tables()
          .query(request)
          .thenAccept(page -> check(page.orThrow().getItemsCount() == PAGE, "a short page"));
    };
  }

  /** Adds an index while messages arrive, and checks one room of it afterwards. */
  private void backfill(ChatTable table, int size) throws InterruptedException {
    LoadOperation post = number -> table.put(size + number);
    Result before = measure(Load.atRate(WRITES_PER_SECOND, 256, post), period);
    report("puts before the backfill", before);

    long next = size + before.sent();
    Load load = Load.atRate(WRITES_PER_SECOND, 256, number -> table.put(next + number));
    table.addIndex("room");
    Result during = load.finish(PATIENCE);
    report("puts during the backfill", during);

    long expected =
        LongStream.range(0, next + during.sent()).filter(n -> ChatTable.roomOf(n) == 0).count();
    long found = 0;
    for (ItemPage page : client.tables().pages(table.partition("room", 0).build())) {
      found += page.getItemsCount();
    }
    System.out.println(format("one room has %,d of its %,d messages", found, expected));
    check(found == expected, "the index is incomplete");
  }

  /**
   * The tables take turns, so that none is favoured by the state of the stores. Round 1 warms up.
   */
  private void writeCosts() throws InterruptedException {
    List<ChatTable> tables =
        List.of(
            ChatTable.create(client, "0-indexes"),
            ChatTable.create(client, "1-index", "room"),
            ChatTable.create(client, "2-indexes", "room", "topic"));
    AtomicLong next = new AtomicLong();
    for (int round = 1; round <= ROUNDS; round++) {
      for (int inFlight : List.of(64, 1)) {
        for (ChatTable table : tables) {
          Load load = Load.closedLoop(inFlight, number -> table.put(next.getAndIncrement()));
          report(
              format("puts %d, %s, %d in flight", round, table.name(), inFlight),
              measure(load, period.dividedBy(2)));
        }
      }
    }
  }

  private void fill(ChatTable table, int size) throws InterruptedException {
    LoadOperation batch =
        number ->
            table.putAll(LongStream.range(number * BATCH, Math.min(size, (number + 1) * BATCH)));
    Result filled = measure(Load.sweep((size + BATCH - 1) / BATCH, 4, batch), Duration.ofDays(1));
    report(format("filling %s, batches of %d", table.name(), BATCH), filled);
    check(filled.errors() == 0, "the table is incomplete");
  }

  private static Result measure(Load load, Duration time) throws InterruptedException {
    load.await(time);
    return load.finish(PATIENCE);
  }

  private static void report(String label, Result result) {
    System.out.println(
        format(
            "%-36s %6.1f s %,9d done %,7.0f/s  p50 %6.2f ms  p99 %7.2f ms  max %7.1f ms  %d failed %s",
            label,
            result.elapsed().toMillis() / 1e3,
            result.ops(),
            result.opsPerSecond(),
            result.millisAt(50),
            result.millisAt(99),
            result.millisAt(100),
            result.errors(),
            result.firstError().map(Throwable::getMessage).orElse("")));
  }

  private static void check(boolean holds, Object otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise.toString());
    }
  }

  @FormatMethod
  private static String format(String format, Object... arguments) {
    return String.format(Locale.ROOT, format, arguments);
  }
}
