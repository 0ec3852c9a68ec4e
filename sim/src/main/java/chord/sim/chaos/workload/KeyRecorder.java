package chord.sim.chaos.workload;

import static java.util.Objects.requireNonNull;

import chord.core.id.Bytes;
import chord.core.id.Range;
import chord.core.replication.Command.Update;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.Edited;
import chord.core.replication.CommandOutcome.Found;
import chord.core.replication.CommandOutcome.Mismatch;
import chord.core.replication.CommandOutcome.NotFound;
import chord.core.replication.CommandOutcome.Unknown;
import chord.core.replication.CommandOutcome.Written;
import chord.core.replication.Condition;
import chord.core.replication.CurrentValue;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.NameSpan;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.sim.chaos.fault.WrongClocks;
import chord.sim.history.Linearizability;
import chord.sim.history.Operation;
import chord.sim.history.Operation.Kind;
import chord.sim.history.Operation.Result;
import chord.sim.world.World;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Records what the clients of plain keys were told, as a history for the linearizability checker.
 * Every value is written only once, so a version identifies a value, and a compare-and-set on the
 * version counts as one on the value.
 */
public final class KeyRecorder {
  /**
   * An attempt to write a value. It belongs to the epoch at {@code asOf}; if sent to a cut-off
   * node, to no later one.
   */
  private record Offer(Key key, long asOf, boolean cutOff, Deadlines deadlines) {}

  private final World world;

  private final WrongClocks clocks;

  private final Epochs epochs = new Epochs();
  private final Map<Key, Long> lastDelete = new HashMap<>();
  private final List<Operation> history = new ArrayList<>();
  private final Map<String, Stamp> versions = new HashMap<>();
  private final VersionOrder versionOrder = new VersionOrder();
  private final Map<String, Offer> offered = new LinkedHashMap<>();
  private final VersionReads<Key> versionReads = new VersionReads<>();
  private final Map<Key, GrowingKey> growingKeys = new LinkedHashMap<>();
  private final List<String> problems = new ArrayList<>();

  public KeyRecorder(World world, WrongClocks clocks) {
    this.world = world;
    this.clocks = clocks;
  }

  /** Leaves out the padding of large values. One that came back empty is still caught. */
  static @Nullable String textOf(@Nullable Value value) {
    return value == null ? null : value.bytes().toString().strip();
  }

  /**
   * A value's expiry is a delete of just that value, which nobody sees happen, some time after the
   * deadline. So once it is gone it cannot come back.
   */
  public List<Operation> history() {
    List<Operation> all = new ArrayList<>(history);
    offered.forEach(
        (value, offer) -> {
          int first = epochs.at(offer.key(), offer.asOf());
          for (int epoch = first; epoch <= epochs.latest(offer.key()); epoch++) {
            String name = Epochs.historyName(offer.key().name(), epoch);
            offer
                .deadlines()
                .earliestExpiry(epoch > first)
                .ifPresent(
                    at ->
                        all.add(
                            new Operation(name, Kind.CAS, at, at, Result.UNKNOWN, value, null)));
          }
        });
    growingKeys.values().forEach(growing -> all.addAll(growing.operations()));
    all.addAll(versionReads.operations());
    return all;
  }

  void follow(GrowingKey growing) {
    growingKeys.put(growing.key, growing);
  }

  /** The version that the value was seen with. */
  Stamp versionOf(String value) {
    return requireNonNull(versions.get(value));
  }

  /** A client is about to try writing the value. */
  void offer(Key key, Value value) {
    offer(key, value, world.nanoTime(), false);
  }

  private void offer(Key key, Value value, long asOf, boolean cutOff) {
    Deadlines deadlines =
        new Deadlines(
            world.nanoTime(), clocks.earliest(value.expiresAt()), clocks.latest(value.expiresAt()));
    offered.put(requireNonNull(textOf(value)), new Offer(key, asOf, cutOff, deadlines));
  }

  /** The same at a node that was cut off at this time. Returns where to report the outcome. */
  Consumer<CommandOutcome> writeCutOff(Key key, Value value, long cutAt) {
    long start = world.nanoTime();
    offer(key, value, cutAt, true);
    return outcome -> {
      if (outcome instanceof Written written) {
        noteVersion(requireNonNull(textOf(value)), written.version());
      }
      // Its version need only be above those from before the cut.
      Result result = noteWrite(key, cutAt, outcome);
      addTo(epochs.at(key, cutAt), key, Kind.PUT, start, result, null, textOf(value));
    };
  }

  /** Records a strong read at a node that was cut off at this time. */
  void readCutOff(Key key, long cutAt, long start, CommandOutcome outcome) {
    String value = outcome instanceof Found found ? textOf(found.value()) : null;
    addTo(epochs.at(key, cutAt), key, Kind.GET, start, resultOfRead(outcome), null, value);
  }

  /**
   * A client is about to touch the value, if the key still has it. Returns where to report the
   * outcome. To the key's history a touch is a read, which must find the version unchanged.
   */
  Consumer<CommandOutcome> touch(Key key, String value, Edit.Touch edit) {
    long expiresAt = edit.expiresAt();
    long start = world.nanoTime();
    Deadlines deadlines = requireNonNull(offered.get(value)).deadlines();
    Deadlines.Setting touch =
        deadlines.startTouch(start, clocks.earliest(expiresAt), clocks.latest(expiresAt));
    return outcome -> {
      if (!(outcome instanceof Unknown)) {
        deadlines.forget(touch);
      }
      if (outcome instanceof Edited edited) {
        Value touched = edit.withBytes() ? edited.value() : Value.of(Bytes.utf8(value));
        readUntouched(key, start, new Found(touched, edited.version()));
        deadlines.acknowledge(touch, world.nanoTime(), clocks.latestOnceSet(expiresAt, start));
      } else if (outcome instanceof Mismatch mismatch) {
        add(key, Kind.CAS, start, Result.MISMATCH, value, value);
        readPresent(key, start, mismatch.present());
      } else {
        read(key, start, outcome);
      }
    };
  }

  /**
   * The range is about to be recovered, so its keys start new histories. Only writes that every
   * surviving copy missed may be lost: a key goes on from the newest acknowledged value that one of
   * them has, or from a write that may be later. Versions must go on growing all the same.
   *
   * @param surviving the records on the remaining members of the range's groups
   */
  public void startOver(Range range, List<KeyRecord> surviving) {
    long now = world.nanoTime();
    epochs.begin(range, now);
    Map<Key, String> kept = new LinkedHashMap<>();
    for (KeyRecord record : surviving) {
      String value = textOf(record.value());
      if (value != null && versions.containsKey(value) && offered.containsKey(value)) {
        kept.merge(record.key(), value, (one, other) -> isOlder(one, other) ? other : one);
      }
    }
    offered.forEach(
        (value, offer) -> {
          Key key = offer.key();
          String floor = kept.get(key);
          if (!range.contains(key.point()) || offer.cutOff()) {
            return;
          }
          if (value.equals(floor)) {
            add(key, Kind.PUT, now, Result.OK, null, value);
            if (lastDelete.getOrDefault(key, Long.MIN_VALUE) >= offer.asOf()) {
              add(key, Kind.DELETE, now, Result.UNKNOWN, null, null);
            }
          } else if (floor == null || !isOlder(value, floor)) {
            add(key, Kind.PUT, now, Result.UNKNOWN, null, value);
          }
        });
  }

  private boolean isOlder(String value, String other) {
    return versions.containsKey(value) && versionOf(other).isAfter(versionOf(value));
  }

  /** Records a strong read, and returns the value found. */
  @Nullable String read(Key key, long start, CommandOutcome outcome) {
    GrowingKey growing = growingKeys.get(key);
    if (growing != null) {
      return readGrowing(growing, start, outcome);
    }
    if (outcome instanceof Found found
        && start > clocks.latest(found.value().expiresAt())
        && !clocks.wasUndecidedSince(start)) {
      problems.add(key + " gave " + textOf(found.value()) + " with a deadline that had passed");
    }
    return readUntouched(key, start, outcome);
  }

  /** A write that is slow may show on a watch after its deadline, so that is not looked at. */
  void see(Key key, Sighting seen) {
    if (growingKeys.containsKey(key)) {
      read(key, seen.start(), seen.outcome());
    } else {
      String value = valueIn(key, seen.start(), seen.outcome());
      add(key, Kind.GET, seen.start(), Result.OK, null, value);
    }
  }

  /** A read without a look at the deadline found, which a touch may have set to the past. */
  private @Nullable String readUntouched(Key key, long start, CommandOutcome outcome) {
    String value = valueIn(key, start, outcome);
    Offer offer = value == null ? null : offered.get(value);
    if (offer != null
        && offer.deadlines().hasPassed(start, epochs.latest(key) > 0)
        && !clocks.wasUndecidedSince(start)) {
      problems.add(key + " gave " + value + " after its deadline");
    }
    add(key, Kind.GET, start, resultOfRead(outcome), null, value);
    return value;
  }

  /** An eventual read may be stale, but what it finds must be a real write to that key. */
  @Nullable String valueIn(Key key, long start, CommandOutcome outcome) {
    if (!(outcome instanceof Found found)) {
      return null;
    }
    String value = requireNonNull(textOf(found.value()));
    Offer offer = offered.get(value);
    if (offer == null || !key.equals(offer.key())) {
      problems.add(key + " gave " + value + ", which nobody wrote there");
    } else if (offer.cutOff() && start > offer.asOf()) {
      problems.add(key + " gave " + value + ", which was written at a node that is banned");
    }
    noteVersion(value, found.version());
    return value;
  }

  void update(Update update, @Nullable String expect, long start, CommandOutcome outcome) {
    Kind plain = update.value() == null ? Kind.DELETE : Kind.PUT;
    Kind kind = update.condition() instanceof Condition.Always ? plain : Kind.CAS;
    write(update.key(), kind, expect, update.value(), start, outcome);
    if (outcome instanceof Mismatch mismatch) {
      readPresent(update.key(), start, mismatch.present());
      if (passes(mismatch.present(), update.condition())) {
        problems.add(update.key() + " failed " + update.condition() + " on " + mismatch.present());
      }
    }
  }

  /**
   * A page of names is a strong read of every key that it covers, whether it lists the key or not.
   *
   * @param keys all that have the span's prefix, in the order of their names, and perhaps others
   */
  void list(List<Key> keys, NameSpan span, long start, CommandOutcome.Names page) {
    Deque<KeyRecord> listed = new ArrayDeque<>(page.records());
    for (Key key : keys) {
      Bytes name = key.name();
      if (name.startsWith(span.prefix())
          && name.compareTo(span.after()) > 0
          && (page.through() == null || name.compareTo(page.through()) <= 0)) {
        boolean present = !listed.isEmpty() && listed.getFirst().key().equals(key);
        readPresent(
            key,
            start,
            present
                ? new CurrentValue.VersionOnly<>(listed.removeFirst().version())
                : new CurrentValue.Absent<>());
      }
    }
    if (!listed.isEmpty() || page.records().size() > span.limit()) {
      problems.add(span + " gave keys out of order, twice, or outside it: " + page);
    }
  }

  /** What a mismatch reports is checked as a strong read. */
  private void readPresent(Key key, long start, CurrentValue<Value> present) {
    int epoch = epochs.latest(key);

    if (present instanceof CurrentValue.VersionOnly<Value> large) {
      if (!growingKeys.containsKey(key) && epochs.at(key, start) == epoch) {
        String name = Epochs.historyName(key.name(), epoch);
        versionReads.read(name, key, large.version(), start, world.nanoTime());
      }
    } else if (present instanceof CurrentValue.Whole<Value> whole) {
      read(key, start, new Found(whole.content(), whole.version()));
    } else {
      read(key, start, new NotFound());
    }
  }

  private static boolean passes(CurrentValue<Value> present, Condition condition) {
    if (present instanceof CurrentValue.Whole<Value> whole) {
      return condition.equals(new Condition.IfVersion(whole.version()));
    }
    return present instanceof CurrentValue.VersionOnly<Value> large
        ? condition.equals(new Condition.IfVersion(large.version()))
        : condition instanceof Condition.IfAbsent;
  }

  void write(
      Key key,
      Kind kind,
      @Nullable String expect,
      @Nullable Value value,
      long start,
      CommandOutcome outcome) {
    String text = textOf(value);
    Offer offer = offered.get(text);
    if (value != null && offer != null && outcome instanceof Written) {
      offer.deadlines().acknowledgePut(clocks.latestOnceSet(value.expiresAt(), start));
    }
    if (text != null && offered.containsKey(text) && outcome instanceof Written written) {
      noteVersion(text, written.version());
    }
    Result result = noteWrite(key, start, outcome);
    if (text == null && (result == Result.OK || result == Result.UNKNOWN)) {
      lastDelete.merge(key, result == Result.OK ? world.nanoTime() : Operation.NEVER, Math::max);
    }
    add(key, kind, start, result, expect, text);
  }

  void grow(GrowingKey growing, Edit edit, long start, CommandOutcome outcome) {
    String answer = outcome instanceof Edited edited ? textOf(edited.value()) : null;
    Result result = noteWrite(growing.key, start, outcome);
    world.trace(Objects.hash(result.name(), answer));
    if (outcome instanceof NotFound) {
      add(growing.key, Kind.GET, start, Result.OK, null, null);
    } else if (epochs.latest(growing.key) == 0) {
      growing.attempts.add(new GrowingKey.Attempt(edit, start, world.nanoTime(), result, answer));
    } else if (epochs.at(growing.key, start) == 0) {
      growing.attempts.add(
          new GrowingKey.Attempt(edit, start, world.nanoTime(), Result.UNKNOWN, null));
    }
  }

  /** After a recovery it may have shrunk, to any size. */
  private @Nullable String readGrowing(GrowingKey growing, long start, CommandOutcome outcome) {
    String value = outcome instanceof Found found ? textOf(found.value()) : null;
    if (epochs.latest(growing.key) == 0) {
      growing.see(value);
      add(growing.key, Kind.GET, start, resultOfRead(outcome), null, value);
    }
    return value;
  }

  /** Everything that breaks a promise: an order that cannot be, or a version that misbehaved. */
  public List<String> violations() {
    List<String> all = new ArrayList<>();
    Linearizability.check(history()).forEach(violation -> all.add(violation.describe()));
    all.addAll(problems);
    all.addAll(versionOrder.violations());
    return all;
  }

  private static Result resultOfRead(CommandOutcome outcome) {
    return outcome instanceof Found || outcome instanceof NotFound ? Result.OK : Result.FAILED;
  }

  private Result noteWrite(Key key, long start, CommandOutcome outcome) {
    if (outcome instanceof Written || outcome instanceof Edited) {
      Stamp version =
          outcome instanceof Edited edited ? edited.version() : ((Written) outcome).version();
      if (!version.equals(Part.UNTOLD)) {
        versionOrder.add(key.name().toString(), start, world.nanoTime(), version);
      }
      return Result.OK;
    } else if (outcome instanceof Mismatch || outcome instanceof NotFound) {
      return Result.MISMATCH;
    } else if (outcome instanceof CommandOutcome.Unfit) {
      problems.add(key + " has a value that no edit can have made");
    }
    return outcome instanceof Unknown ? Result.UNKNOWN : Result.FAILED;
  }

  private void noteVersion(String value, Stamp version) {
    Offer offer = offered.get(value);
    if (offer != null) {
      versionReads.learn(offer.key(), version, value);
    }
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
    int first = epochs.at(key, start);
    int last = epochs.latest(key);
    if (first == last) {
      addTo(first, key, kind, start, result, expect, value);
    } else if (kind != Kind.GET && (result == Result.OK || result == Result.UNKNOWN)) {
      // A write that spans a recovery may have taken effect on either side of it.
      for (int epoch = first; epoch <= last; epoch++) {
        addTo(epoch, key, Kind.PUT, start, Result.UNKNOWN, null, value);
      }
    }
  }

  private void addTo(
      int epoch,
      Key key,
      Kind kind,
      long start,
      Result result,
      @Nullable String expect,
      @Nullable String value) {
    world.trace(Objects.hash(result.name(), value));
    if (epoch == 0 || !growingKeys.containsKey(key)) {
      String name = Epochs.historyName(key.name(), epoch);
      history.add(new Operation(name, kind, start, world.nanoTime(), result, expect, value));
    }
  }
}
