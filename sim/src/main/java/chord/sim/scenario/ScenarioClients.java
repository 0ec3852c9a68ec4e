package chord.sim.scenario;

import chord.core.ap.ApOutcome;
import chord.core.id.Bytes;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.Found;
import chord.core.replication.CommandOutcome.NotFound;
import chord.core.replication.CommandOutcome.Unknown;
import chord.core.replication.CommandOutcome.Written;
import chord.core.replication.Condition;
import chord.core.replication.Key;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.sim.history.Operation;
import chord.sim.history.Operation.Kind;
import chord.sim.history.Operation.Result;
import chord.sim.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sends each request through a random node, and writes down what it was told. */
final class ScenarioClients {
  private final World world;
  private final Fleet fleet;
  private final Calls calls;
  private final List<Key> keys;
  private final List<Operation> history = new ArrayList<>();
  private final Map<Key, Stamp> acknowledged = new HashMap<>();
  private int values;

  ScenarioClients(World world, Fleet fleet, int keys) {
    this.world = world;
    this.fleet = fleet;
    this.calls = new Calls(world);
    this.keys = IntStream.range(0, keys).mapToObj(ScenarioClients::key).toList();
  }

  static Key key(int number) {
    return Key.plain(Bytes.utf8("k" + number));
  }

  static boolean isAnswer(CommandOutcome outcome) {
    return outcome instanceof Found
        || outcome instanceof NotFound
        || outcome instanceof Written
        || outcome instanceof ApOutcome.Values
        || outcome instanceof ApOutcome.Stored;
  }

  List<Key> keys() {
    return keys;
  }

  List<Operation> history() {
    return history;
  }

  boolean isIdle() {
    return calls.isIdle();
  }

  /** Whether this version is as new as every write of the key that has been acknowledged. */
  boolean isCurrent(Key key, Stamp version) {
    Stamp newest = acknowledged.get(key);
    return newest == null || !newest.isAfter(version);
  }

  /** Gets the key or puts a value, and says how that went. */
  void request(Key key, boolean write, Duration timeout, Consumer<Ending> done) {
    long start = world.nanoTime();
    Stamp newest = acknowledged.get(key);
    if (write) {
      put(key, timeout, outcome -> done.accept(Ending.ofPut(outcome, world.nanoTime() - start)));
      return;
    }
    get(
        key,
        timeout,
        outcome -> {
          Stamp version = outcome instanceof Found found ? found.version() : null;
          boolean stale = newest != null && (version == null || newest.isAfter(version));
          done.accept(
              Ending.ofGet(outcome, world.nanoTime() - start, version == null ? 0 : 1, stale));
        });
  }

  void get(Key key, Duration timeout, Consumer<CommandOutcome> done) {
    send(new Command.Get(key), null, timeout, done);
  }

  /** Writes a value that no other put writes. */
  void put(Key key, Duration timeout, Consumer<CommandOutcome> done) {
    String value = "v" + ++values;
    send(
        new Command.Update(key, Value.of(Bytes.utf8(value)), Condition.ALWAYS),
        value,
        timeout,
        done);
  }

  /** {@code written} is null for a get. */
  private void send(
      Command command, @Nullable String written, Duration timeout, Consumer<CommandOutcome> done) {
    long start = world.nanoTime();
    calls.send(
        fleet.any(),
        (node, end) -> node.execute(command, timeout, end),
        timeout,
        outcome -> {
          record(command.key(), written, start, outcome);
          done.accept(outcome);
        });
  }

  private void record(Key key, @Nullable String written, long start, CommandOutcome outcome) {
    if (outcome instanceof Written write && isCurrent(key, write.version())) {
      acknowledged.put(key, write.version());
    }
    Kind kind = written == null ? Kind.GET : Kind.PUT;
    String value = outcome instanceof Found found ? found.value().bytes().toString() : written;
    Result failure = outcome instanceof Unknown ? Result.UNKNOWN : Result.FAILED;
    Result result = isAnswer(outcome) ? Result.OK : failure;
    history.add(
        new Operation(key.name().toString(), kind, start, world.nanoTime(), result, null, value));
  }
}
