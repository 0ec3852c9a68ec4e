package chord.sim.chaos;

import static java.util.Objects.requireNonNull;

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
import chord.sim.history.Linearizability;
import chord.sim.history.Operation;
import chord.sim.history.Operation.Kind;
import chord.sim.history.Operation.Result;
import chord.sim.world.World;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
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
  private record Acknowledged(long start, long end, Stamp version) {}

  private final World world;
  private final List<Operation> history = new ArrayList<>();
  private final Map<String, Stamp> versions = new HashMap<>();
  private final Map<String, List<Acknowledged>> writes = new TreeMap<>();
  private final Map<String, Key> offered = new HashMap<>();
  private final List<String> problems = new ArrayList<>();

  Recorder(World world) {
    this.world = world;
  }

  List<Operation> history() {
    return history;
  }

  /** The version that the value was seen with. */
  Stamp versionOf(String value) {
    return requireNonNull(versions.get(value));
  }

  /** A client is about to try writing the value. */
  void offer(Key key, String value) {
    offered.put(value, key);
  }

  /** Records a strong read, and returns the value found. */
  @Nullable String read(Key key, long start, Outcome outcome) {
    String value = valueIn(key, outcome);
    boolean answered = outcome instanceof Found || outcome instanceof NotFound;
    add(key, Kind.GET, start, answered ? Result.OK : Result.FAILED, null, value);
    return value;
  }

  /** An eventual read may be stale, but what it finds must be a real write to that key. */
  @Nullable String valueIn(Key key, Outcome outcome) {
    if (!(outcome instanceof Found found)) {
      return null;
    }
    String value = found.value().bytes().toString();
    if (!key.equals(offered.get(value))) {
      problems.add(key + " gave " + value + ", which nobody wrote there");
    }
    noteVersion(value, found.version());
    return value;
  }

  void update(Update update, @Nullable String expect, long start, Outcome outcome) {
    String value = update.value() == null ? null : update.value().bytes().toString();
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
    history.add(
        new Operation(key.name().toString(), kind, start, world.nanoTime(), result, expect, value));
  }
}
