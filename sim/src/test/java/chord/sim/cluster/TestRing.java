package chord.sim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.node.Health;
import chord.core.port.Message;
import chord.core.replication.Command;
import chord.core.replication.Command.Get;
import chord.core.replication.Command.Update;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.Found;
import chord.core.replication.CommandOutcome.Written;
import chord.core.replication.Condition;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.NameSpan;
import chord.core.replication.Recipient;
import chord.core.replication.Value;
import chord.core.table.TableOutcome;
import chord.core.table.TableRequest;
import chord.core.transaction.Transaction;
import chord.sim.world.Latency;
import chord.sim.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A simulated ring with default settings, driven one blocking step at a time. */
final class TestRing {
  static final Duration TIMEOUT = Duration.ofSeconds(10);
  static final Duration PATIENCE = Duration.ofMinutes(5);

  final World world;
  final Cluster cluster;
  final Settings settings;

  TestRing(long seed, int replicas, Settings.Builder settings) {
    this.world = new World(seed, Latency.uniform(Duration.ofNanos(100_000), Duration.ofMillis(2)));
    this.cluster = new Cluster(world, replicas, Duration.ofMillis(2));
    this.settings = settings.build();
  }

  /** A healthy ring with three copies and four positions a node. */
  static TestRing of(long seed, int nodes) {
    TestRing ring = new TestRing(seed, 3, Settings.builder().positions(4).pageRecords(16));
    ring.grow(nodes);
    ring.heal();
    return ring;
  }

  static Key key(String name) {
    return Key.plain(Bytes.utf8(name));
  }

  /** The name of a key that the machine owns. */
  static String ownedBy(Machine machine) {
    return allOwnedBy(machine).findFirst().orElseThrow();
  }

  static Stream<String> allOwnedBy(Machine machine) {
    return IntStream.iterate(0, i -> i + 1)
        .mapToObj(i -> "k" + i)
        .filter(name -> machine.owns(key(name).point()));
  }

  static Update put(String key, String value) {
    return new Update(key(key), Value.of(Bytes.utf8(value)), Condition.ALWAYS);
  }

  static Update delete(String key) {
    return new Update(key(key), null, Condition.ALWAYS);
  }

  /** Starts the nodes all at once. In an empty cluster, the first founds the ring. */
  void grow(int nodes) {
    for (int i = 0; i < nodes; i++) {
      List<String> seeds = cluster.addresses();
      cluster.add().start(settings, seeds);
    }
  }

  Machine machine(int index) {
    return cluster.machines().get(index);
  }

  void restart(Machine machine) {
    machine.start(settings, List.of());
    await(() -> machine.node() != null);
  }

  void leave(Machine machine) {
    machine.leave();
    await(() -> !cluster.machines().contains(machine));
  }

  void await(BooleanSupplier condition) {
    assertThat(world.runUntil(condition, PATIENCE)).as("the condition came to hold").isTrue();
  }

  /** Waits until the ring is healthy and the disks bear that out. */
  void heal() {
    world.runUntil(() -> Audit.problems(cluster).isEmpty(), Duration.ofMillis(200), PATIENCE);
    assertThat(Audit.problems(cluster)).isEmpty();
  }

  CommandOutcome run(Command command) {
    return run(cluster.serving().get(0), command);
  }

  CommandOutcome run(Machine through, Command command) {
    List<CommandOutcome> outcome = new ArrayList<>();
    through.call(node -> node.execute(command, TIMEOUT, outcome::add));
    await(() -> !outcome.isEmpty());
    return outcome.get(0);
  }

  CommandOutcome run(Transaction transaction) {
    return run(cluster.serving().get(0), transaction);
  }

  CommandOutcome run(Machine through, Transaction transaction) {
    List<CommandOutcome> outcome = new ArrayList<>();
    through.call(node -> node.execute(transaction, TIMEOUT, Recipient.ANY, outcome::add));
    await(() -> !outcome.isEmpty());
    return outcome.get(0);
  }

  CommandOutcome run(NameSpan span) {
    List<CommandOutcome> outcome = new ArrayList<>();
    cluster.serving().get(0).call(node -> node.list(span, TIMEOUT, outcome::add));
    await(() -> !outcome.isEmpty());
    return outcome.get(0);
  }

  /** The names with the prefix, from pages of this size. */
  List<Bytes> list(Bytes prefix, int limit) {
    List<Bytes> names = new ArrayList<>();
    for (Bytes after = Bytes.EMPTY; after != null; ) {
      var page = (CommandOutcome.Names) run(new NameSpan(prefix, after, null, limit));
      assertThat(page.records()).hasSizeLessThanOrEqualTo(limit);
      page.records().forEach(record -> names.add(record.key().name()));
      after = page.through();
    }
    return names;
  }

  /** The records with the prefix, in ring order. */
  List<KeyRecord> scan(String prefix) {
    List<KeyRecord> records = new ArrayList<>();
    for (Key from = Key.firstAt(Point.ZERO); from != null; ) {
      var page = (CommandOutcome.Listing) run(new Command.ListFrom(from, Bytes.utf8(prefix)));
      records.addAll(page.records());
      from = page.next();
    }
    return records;
  }

  TableOutcome run(TableRequest request) {
    return run(cluster.serving().get(0), request);
  }

  TableOutcome run(Machine through, TableRequest request) {
    List<TableOutcome> outcome = new ArrayList<>();
    through.call(node -> node.execute(request, TIMEOUT, outcome::add));
    await(() -> !outcome.isEmpty());
    return outcome.get(0);
  }

  /**
   * Waits until every schema change is over, and the disks hold just the entries that their items
   * need.
   */
  void healTables() {
    world.runUntil(
        () -> TableAudit.problems(cluster, Long.MAX_VALUE).isEmpty(),
        Duration.ofMillis(200),
        PATIENCE);
    assertThat(TableAudit.problems(cluster, Long.MAX_VALUE)).isEmpty();
  }

  /** Lets the time pass, and counts the messages of this kind that all nodes send meanwhile. */
  int countSent(Class<? extends Message> kind, Duration time) {
    AtomicInteger sent = new AtomicInteger();
    world
        .network()
        .setRewriter(
            (from, to, envelope) -> {
              sent.addAndGet(kind.isInstance(envelope.message()) ? 1 : 0);
              return envelope;
            });
    world.runFor(time);
    return sent.get();
  }

  Health survey() {
    List<Health> health = new ArrayList<>();
    cluster.serving().get(0).call(node -> node.survey(health::add));
    await(() -> !health.isEmpty());
    return health.get(0);
  }

  /** The key's value, or else the outcome. */
  Object get(String key) {
    CommandOutcome outcome = run(new Get(key(key)));
    return outcome instanceof Found found ? found.value().bytes().toString() : outcome;
  }

  void fill(int keys) {
    for (int i = 0; i < keys; i++) {
      assertThat(run(put("key" + i, "value" + i))).isInstanceOf(Written.class);
    }
  }

  void assertFilled(int keys) {
    for (int i = 0; i < keys; i++) {
      assertThat(get("key" + i)).isEqualTo("value" + i);
    }
  }

  /** The machines whose disks have a record for the key. */
  List<Machine> holders(String key) {
    return cluster.machines().stream()
        .filter(machine -> machine.records().stream().anyMatch(r -> r.key().equals(key(key))))
        .toList();
  }
}
