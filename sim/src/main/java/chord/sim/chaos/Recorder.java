package chord.sim.chaos;

import static java.util.Objects.requireNonNull;

import chord.core.id.Range;
import chord.core.replication.Command.Update;
import chord.core.replication.Condition;
import chord.core.replication.Key;
import chord.core.replication.Outcome;
import chord.core.replication.Outcome.Found;
import chord.core.replication.Outcome.Mismatch;
import chord.core.replication.Outcome.NotFound;
import chord.core.replication.Outcome.Unknown;
import chord.core.replication.Outcome.Written;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.sim.history.Linearizability;
import chord.sim.history.Operation;
import chord.sim.history.Operation.Kind;
import chord.sim.history.Operation.Result;
import chord.sim.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes down what clients were told. Every value is written once, so a version stands for a value,
 * and a compare-and-set on the version is one on the value.
 */
final class Recorder {
  private record Offer(Key key, long expiresAt) {}

  private record Acknowledged(long start, long end, Stamp version) {}

  private final World world;

  /** How far from its deadline a value may expire: the clocks' error, and their grain. */
  private final long slack;

  private final List<Range> rescued = new ArrayList<>();
  private final List<Operation> history = new ArrayList<>();
  private final Map<String, Stamp> versions = new HashMap<>();
  private final Map<String, List<Acknowledged>> writes = new TreeMap<>();
  private final Map<String, Offer> offered = new LinkedHashMap<>();
  private final List<String> problems = new ArrayList<>();

  Recorder(World world, Duration mostSkew) {
    this.world = world;
    this.slack = mostSkew.toNanos() + 1_000_000;
  }

  /** Leaves out the padding of large values. One that came back empty is still caught. */
  static @Nullable String textOf(@Nullable Value value) {
    return value == null ? null : value.bytes().toString().strip();
  }

  List<Operation> history() {
    return history;
  }

  /** The version that the value was seen with. */
  Stamp versionOf(String value) {
    return requireNonNull(versions.get(value));
  }

  /**
   * A client is about to try writing the value. Its expiry is a delete of just that value, which
   * nobody sees happen, some time after the deadline. So once it is gone it cannot come back.
   */
  void offer(Key key, Value value) {
    String text = requireNonNull(textOf(value));
    boolean mortal = value.expiresAt() != Value.FOREVER;
    long expiresAt =
        mortal
            ? world.nanoTime() + (value.expiresAt() - world.wallMillis()) * 1_000_000
            : Operation.NEVER;
    offered.put(text, new Offer(key, expiresAt));
    if (mortal) {
      add(key, Kind.CAS, Math.max(world.nanoTime(), expiresAt - slack), Result.UNKNOWN, text, null);
    }
  }

  /**
   * The range is about to be recovered, which may lose writes. Its keys start new histories, with
   * any value ever offered. Their versions must go on growing all the same.
   */
  void startOver(Range range) {
    rescued.add(range);
    offered.forEach(
        (value, offer) -> {
          if (range.contains(offer.key().point())) {
            add(offer.key(), Kind.PUT, world.nanoTime(), Result.UNKNOWN, null, value);
          }
        });
  }

  /** Records a strong read, and returns the value found. */
  @Nullable String read(Key key, long start, Outcome outcome) {
    String value = valueIn(key, outcome);
    Offer offer = value == null ? null : offered.get(value);
    if (offer != null && start - slack > offer.expiresAt()) {
      problems.add(key + " gave " + value + " after its deadline");
    }
    boolean answered = outcome instanceof Found || outcome instanceof NotFound;
    add(key, Kind.GET, start, answered ? Result.OK : Result.FAILED, null, value);
    return value;
  }

  /** An eventual read may be stale, but what it finds must be a real write to that key. */
  @Nullable String valueIn(Key key, Outcome outcome) {
    if (!(outcome instanceof Found found)) {
      return null;
    }
    String value = requireNonNull(textOf(found.value()));
    Offer offer = offered.get(value);
    if (offer == null || !key.equals(offer.key())) {
      problems.add(key + " gave " + value + ", which nobody wrote there");
    }
    noteVersion(value, found.version());
    return value;
  }

  void update(Update update, @Nullable String expect, long start, Outcome outcome) {
    String value = textOf(update.value());
    Result result = outcome instanceof Unknown ? Result.UNKNOWN : Result.FAILED;
    if (outcome instanceof Mismatch) {
      result = Result.MISMATCH;
    } else if (outcome instanceof Written written) {
      result = Result.OK;
      writes
          .computeIfAbsent(update.key().name().toString(), name -> new ArrayList<>())
          .add(new Acknowledged(start, world.nanoTime(), written.version()));
      if (value != null) {
        noteVersion(value, written.version());
      }
    }
    Kind plain = value == null ? Kind.DELETE : Kind.PUT;
    Kind kind = update.condition() instanceof Condition.Always ? plain : Kind.CAS;
    add(update.key(), kind, start, result, expect, value);
  }

  /** Everything that breaks a promise: an order that cannot be, or a version that misbehaved. */
  List<String> violations() {
    List<String> all = new ArrayList<>();
    Linearizability.check(history).forEach(violation -> all.add(violation.describe()));
    all.addAll(problems);
    writes.forEach(
        (name, list) -> {
          list.sort(Comparator.comparingLong(write -> write.version().bits()));
          for (int i = 1, latest = 0; i < list.size(); i++) {
            Acknowledged write = list.get(i);
            if (write.version().equals(list.get(i - 1).version())
                || write.end() < list.get(latest).start()) {
              all.add(name + ": version " + write.version() + " was repeated or later undercut");
            }
            latest = write.start() > list.get(latest).start() ? i : latest;
          }
        });
    return all;
  }

  private void noteVersion(String value, Stamp version) {
    Stamp before = versions.put(value, version);
    if (before != null && !before.equals(version)) {
      problems.add(value + " changed its version from " + before + " to " + version);
    }
  }

  private void add(
      Key key,
      Kind kind,
      long start,
      Result result,
      @Nullable String expect,
      @Nullable String value) {
    world.trace(Objects.hash(result.name(), value));
    long recoveries = rescued.stream().filter(range -> range.contains(key.point())).count();
    history.add(
        new Operation(
            key.name() + "'".repeat((int) recoveries),
            kind,
            start,
            world.nanoTime(),
            result,
            expect,
            value));
  }
}
