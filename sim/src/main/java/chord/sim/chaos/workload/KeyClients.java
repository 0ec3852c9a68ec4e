package chord.sim.chaos.workload;

import chord.core.id.Bytes;
import chord.core.replication.Command;
import chord.core.replication.Command.Get;
import chord.core.replication.Command.GetEventual;
import chord.core.replication.Command.ListFrom;
import chord.core.replication.Command.Modify;
import chord.core.replication.Command.Update;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.Listing;
import chord.core.replication.CommandOutcome.Written;
import chord.core.replication.Condition;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.NameSpan;
import chord.core.replication.Ttl;
import chord.core.replication.Value;
import chord.core.transaction.Operation;
import chord.core.watch.WatchTarget;
import chord.sim.chaos.fault.Actor;
import chord.sim.chaos.fault.Plan;
import chord.sim.cluster.Cluster;
import chord.sim.history.Operation.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The workload for plain keys. Clients contend for a few hot keys, and now and then write a cold
 * key, which is left alone or deleted once. Nothing reads a cold key before the end, so no read can
 * repair it by accident. They also increment a counter and append to a log.
 */
public final class KeyClients extends Actor {
  private static final int MOST_COLD_KEYS = 60;
  private static final int LARGE = 2100;

  private final KeyRecorder recorder;
  private final List<Key> hot;
  private final List<GrowingKey> growingKeys;
  private final List<Key> cold = new ArrayList<>();
  private final Map<Key, String> lastSeen = new HashMap<>();
  private final RequestSender sender;
  private int coldDeleted;
  private int values;

  public KeyClients(Plan plan, Cluster cluster, KeyRecorder recorder) {
    super(plan, cluster);
    this.recorder = recorder;
    this.sender = new RequestSender(plan, cluster);
    this.hot = plan.hot();
    this.growingKeys =
        List.of(new GrowingKey.Counter(hot.get(0)), new GrowingKey.Log(hot.get(hot.size() - 1)));
    growingKeys.forEach(recorder::follow);
  }

  /** Starts the clients, or starts them again once they are idle. */
  public void start() {
    sender.setStopping(false);
    for (int client = 0; client < plan.clients(); client++) {
      think();
    }
  }

  public void stop() {
    sender.setStopping(true);
  }

  /**
   * Whether all is answered, also the requests that a client gave up on while a node was paused.
   */
  public boolean isIdle() {
    return sender.isIdle();
  }

  public List<Key> keys() {
    return Stream.of(hot.stream(), cold.stream(), growingKeys.stream().map(growing -> growing.key))
        .flatMap(keys -> keys)
        .toList();
  }

  /** What to watch, and where to report what a watch shows. */
  public Map<WatchTarget, Consumer<Sighting>> watched() {
    Map<WatchTarget, Consumer<Sighting>> watched = new LinkedHashMap<>();
    Stream.concat(hot.stream(), Stream.of(anyOf(growingKeys).key))
        .forEach(key -> watched.put(new WatchTarget.OfKey(key), seen -> recorder.see(key, seen)));
    return watched;
  }

  public void get(Key key, Consumer<CommandOutcome> done) {
    long start = world.nanoTime();
    sender.send(
        new Get(key),
        outcome -> {
          lastSeen.put(key, recorder.read(key, start, outcome));
          done.accept(outcome);
        });
  }

  /** Writes the key once more, and asks again for as long as a node is too busy. */
  public void put(Key key, Consumer<CommandOutcome> done) {
    Update update = new Update(key, newValue(key), Condition.ALWAYS);
    long start = world.nanoTime();
    sender.send(
        update,
        outcome -> {
          recorder.update(update, null, start, outcome);
          if (outcome instanceof CommandOutcome.Overloaded) {
            within(1, () -> put(key, done));
          } else {
            done.accept(outcome);
          }
        });
  }

  /** Operations for a transaction that is about to be sent, on up to this many keys. */
  public List<Part> parts(int count) {
    List<Supplier<Part>> choices = new ArrayList<>();
    hot.forEach(key -> choices.add(() -> partOn(key)));
    GrowingKey growing = anyOf(growingKeys);
    choices.add(() -> partThatGrows(growing));
    return someOf(choices, count).stream().map(Supplier::get).toList();
  }

  private Part partOn(Key key) {
    long start = world.nanoTime();
    int dice = random.nextInt(10);
    if (dice < 3) {
      return new Part(
          new Operation.ReadKey(key, Condition.ALWAYS, true),
          outcome -> recorder.read(key, start, outcome));
    }
    boolean conditional = random.nextInt(3) == 0;
    String expect = conditional ? lastSeen.get(key) : null;
    Update update =
        new Update(
            key, dice < 9 ? newValue(key) : null, conditional ? ifStill(expect) : Condition.ALWAYS);
    return new Part(
        new Operation.WriteKey(key, update.value(), update.condition()),
        outcome -> recorder.update(update, expect, start, outcome));
  }

  private Part partThatGrows(GrowingKey growing) {
    long start = world.nanoTime();
    Edit edit = growing.nextEdit();
    return new Part(
        new Operation.EditKey(growing.key, edit, Condition.ALWAYS),
        outcome -> recorder.grow(growing, edit, start, outcome));
  }

  private void think() {
    within(random.nextBoolean() ? 0.02 : 1, this::act);
  }

  private void act() {
    if (sender.isStopping()) {
      return;
    }
    Key key = anyOf(hot);
    int dice = random.nextInt(100);
    if (random.nextInt(4) == 0) {
      edit(key, dice);
    } else if (dice < 30) {
      get(key, outcome -> think());
    } else if (dice < 45) {
      update(key, newValue(key), false);
    } else if (dice < 65) {
      update(key, newValue(key), true);
    } else if (dice < 77) {
      update(key, null, dice < 69);
    } else if (dice < 80) {
      send(new GetEventual(key), (outcome, start) -> recorder.valueIn(key, start, outcome));
    } else if (dice < 83) {
      list(key);
    } else if (dice < 85) {
      listNames(key);
    } else if (dice < 96 && cold.size() < MOST_COLD_KEYS) {
      Key fresh = Key.plain(Bytes.utf8("cold" + cold.size()));
      cold.add(fresh);
      update(fresh, newValue(fresh), false);
    } else if (2 * coldDeleted < cold.size()) {
      update(cold.get(2 * coldDeleted++), null, false);
    } else {
      think();
    }
  }

  private void edit(Key key, int dice) {
    GrowingKey growing = anyOf(growingKeys);
    String seen = lastSeen.get(key);
    if (dice < 45) {
      grow(growing);
    } else if (dice < 60) {
      get(growing.key, outcome -> think());
    } else if (dice < 80 && seen != null) {
      touch(key, seen);
    } else {
      replace(key, dice < 95 ? newValue(key) : null);
    }
  }

  private void grow(GrowingKey growing) {
    Edit edit = growing.nextEdit();
    long start = world.nanoTime();
    sender.send(
        new Modify(growing.key, edit, Condition.ALWAYS),
        outcome -> {
          recorder.grow(growing, edit, start, outcome);
          if (outcome instanceof CommandOutcome.NotFound) {
            create(growing.key);
          } else {
            think();
          }
        });
  }

  private void create(Key key) {
    Update empty = new Update(key, Value.of(Bytes.EMPTY), new Condition.IfAbsent());
    send(empty, (outcome, start) -> recorder.update(empty, null, start, outcome));
  }

  /** It names the version, so that a touch in doubt leaves only one value's deadline in doubt. */
  private void touch(Key key, String value) {
    long expiresAt = random.nextInt(3) == 0 ? Value.FOREVER : newDeadline();
    Condition same = new Condition.IfVersion(recorder.versionOf(value));
    Edit.Touch touch = new Edit.Touch(expiresAt, random.nextBoolean());
    sender.send(
        new Modify(key, touch, same),
        recorder.touch(key, value, touch).andThen(outcome -> think()));
  }

  private void replace(Key key, @Nullable Value value) {
    send(
        new Modify(key, new Edit.Replace(value), Condition.ALWAYS),
        (outcome, start) -> recorder.write(key, Kind.REPLACE, null, value, start, outcome));
  }

  private void update(Key key, @Nullable Value value, boolean conditional) {
    String expect = conditional ? lastSeen.get(key) : null;
    Update update = new Update(key, value, conditional ? ifStill(expect) : Condition.ALWAYS);
    send(
        update,
        (outcome, start) -> {
          recorder.update(update, expect, start, outcome);
          if (outcome instanceof Written) {
            lastSeen.put(key, KeyRecorder.textOf(value));
          }
        });
  }

  private Condition ifStill(@Nullable String value) {
    return value == null
        ? new Condition.IfAbsent()
        : new Condition.IfVersion(recorder.versionOf(value));
  }

  /** A page is a read of every hot key that it covers, whether it lists the key or not. */
  private void list(Key from) {
    send(
        new ListFrom(from, Bytes.utf8("hot")),
        (outcome, start) -> {
          if (outcome instanceof Listing page) {
            for (Key key : hot) {
              if (key.compareTo(from) >= 0
                  && (page.next() == null || key.compareTo(page.next()) < 0)) {
                Optional<KeyRecord> listed =
                    page.records().stream().filter(r -> r.key().equals(key)).findAny();
                recorder.read(key, start, CommandOutcome.of(listed.orElse(null)));
              }
            }
          }
        });
  }

  /** The prefix leaves out the cold keys, which no read may repair. */
  private void listNames(Key key) {
    NameSpan span =
        new NameSpan(
            random.nextInt(4) == 0 ? key.name() : Bytes.utf8("hot"),
            random.nextBoolean() ? Bytes.EMPTY : anyOf(hot).name(),
            null,
            random.nextInt(4));
    long start = world.nanoTime();
    sender.send(
        span,
        outcome -> {
          if (outcome instanceof CommandOutcome.Names page) {
            recorder.list(hot, span, start, page);
          }
          think();
        });
  }

  /** Sends the command, records its outcome with the time that it began, and thinks again. */
  private void send(Command command, ObjLongConsumer<CommandOutcome> record) {
    long start = world.nanoTime();
    sender.send(
        command,
        outcome -> {
          record.accept(outcome, start);
          think();
        });
  }

  private Value newValue(Key key) {
    // Some values are large enough for replicas to leave them out of their answers.
    String text = "v" + ++values + (random.nextInt(8) == 0 ? " ".repeat(LARGE) : "");
    long expiresAt = random.nextInt(8) == 0 ? newDeadline() : Value.FOREVER;
    Value value = new Value(Bytes.utf8(text), 0, 0, expiresAt);
    recorder.offer(key, value);
    return value;
  }

  /** Mostly a ttl, which the node turns into a deadline; otherwise a date, as an import gives. */
  private long newDeadline() {
    Duration lifetime = plan.beats(random.nextDouble(random.nextBoolean() ? 0.5 : 20));
    long ttl = Ttl.ofMillis(1 + lifetime.toMillis());
    return random.nextInt(3) == 0 ? Ttl.deadline(ttl, world.wallMillis()) : ttl;
  }
}
