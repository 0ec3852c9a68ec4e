package chord.sim.chaos.ap;

import chord.core.ap.ApLimits;
import chord.core.ap.ApOutcome;
import chord.core.ap.ApRequest;
import chord.core.ap.DotSet;
import chord.core.ap.Siblings;
import chord.core.ap.SiblingsFormat;
import chord.core.id.Bytes;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage;
import chord.core.replication.Ttl;
import chord.core.replication.Value;
import chord.sim.chaos.ap.ApKey.Context;
import chord.sim.chaos.fault.Plan;
import chord.sim.chaos.fault.WrongClocks;
import chord.sim.chaos.workload.RequestSender;
import chord.sim.cluster.ApAudit;
import chord.sim.cluster.Cluster;
import chord.sim.cluster.Machine;
import chord.sim.history.Operation;
import chord.sim.siblings.SiblingHistory;
import chord.sim.siblings.SiblingWrite;
import chord.sim.world.World;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends requests to always-writable keys, and enters each outcome in its key's history. */
final class ApRecorder {
  /** The most that a sibling may take beside its value, and a run of superseded ones in all. */
  private static final int BYTES_PER_DOT = 36;

  final RequestSender sender;
  final List<ApKey> keys = new ArrayList<>();
  final Map<ApTally, Long> tally = new EnumMap<>(ApTally.class);

  private final Cluster cluster;
  private final World world;
  private final WrongClocks clocks;
  private final List<String> violations = new ArrayList<>();

  ApRecorder(Plan plan, Cluster cluster, WrongClocks clocks) {
    this.sender = new RequestSender(plan, cluster);
    this.cluster = cluster;
    this.world = cluster.world();
    this.clocks = clocks;
    world
        .network()
        .addObserver(
            (from, to, envelope) -> {
              if (envelope.message() instanceof ReplicaMessage.Write write) {
                for (ReplicaMessage.Write.Entry entry : write.entries()) {
                  if (entry.stored().space() == Key.ALWAYS_WRITABLE) {
                    checkSize(entry.record());
                  }
                }
              }
            });
  }

  ApKey newKey(Bytes name) {
    ApKey key = new ApKey(name, world::nanoTime);
    keys.add(key);
    return key;
  }

  void get(Machine via, ApKey key, Consumer<CommandOutcome> done) {
    SiblingHistory.Read read = key.history.beginRead();
    send(
        via,
        new ApRequest.Get(key.key.name()),
        outcome -> {
          if (outcome instanceof ApOutcome.Values answer) {
            onValues(key, read, answer);
          } else if (outcome instanceof ApOutcome) {
            complain(key + " answered a get with " + outcome);
          }
          done.accept(outcome);
        });
  }

  /** Puts the value, or with none deletes. */
  void write(
      Machine via,
      ApKey key,
      @Nullable Value value,
      Context context,
      int copies,
      Consumer<CommandOutcome> done) {
    Consumer<CommandOutcome> end = begin(key, value, context);
    ApRequest request =
        value == null
            ? new ApRequest.Delete(key.key.name(), context.text(), copies)
            : new ApRequest.Put(key.key.name(), value, context.text(), copies);
    send(via, request, end.andThen(done));
  }

  /** Adds these siblings in one request. */
  void restore(Machine via, ApKey key, List<Value> values) {
    List<SiblingWrite> puts =
        values.stream()
            .map(value -> key.history.beginWrite(ApAudit.text(value.bytes()), List.of()))
            .toList();
    send(
        via,
        new ApRequest.Restore(key.key.name(), values, ""),
        outcome -> puts.forEach(put -> end(key, put, outcome)));
  }

  /** Puts a value with a context that is damaged or another key's. That must write nothing. */
  void putWithBadContext(Machine via, ApKey key, Value value, String context) {
    key.history.refuse(key.history.beginWrite(ApAudit.text(value.bytes()), List.of()));
    send(
        via,
        new ApRequest.Put(key.key.name(), value, context, 1),
        outcome -> {
          if (outcome instanceof ApOutcome && !(outcome instanceof ApOutcome.BadContext)) {
            complain(key + " answered a put with a bad context with " + outcome);
          }
        });
  }

  void complain(String violation) {
    violations.add(violation);
  }

  /** The first for each key, since one lost write makes every later read wrong. */
  List<String> violations() {
    return Stream.concat(
            keys.stream().flatMap(key -> key.history.violations().stream().limit(1)),
            violations.stream().distinct())
        .toList();
  }

  /** What a node says once it is taken for lost has no bearing on the ring. */
  private void send(Machine via, ApRequest request, Consumer<CommandOutcome> done) {
    sender.send(
        via,
        request,
        outcome ->
            done.accept(
                via.host() != null && !cluster.machines().contains(via)
                    ? new CommandOutcome.Unknown("the node is taken for lost")
                    : outcome));
  }

  private void onValues(ApKey key, SiblingHistory.Read read, ApOutcome.Values answer) {
    List<String> values = answer.values().stream().map(v -> ApAudit.text(v.bytes())).toList();
    SiblingHistory.Shown shown = key.history.endRead(read, values, answer.complete());
    remember(key, answer.context(), shown.puts());
    if (answer.complete() && !clocks.wasUndecidedSince(read.start())) {
      key.history.checkDeadlines(read, shown);
    }
    count(answer.complete() ? ApTally.COMPLETE_READ : ApTally.INCOMPLETE_READ);
    if (values.size() > 1) {
      count(ApTally.READ_OF_SIBLINGS);
    }
  }

  private Consumer<CommandOutcome> begin(ApKey key, @Nullable Value value, Context context) {
    long start = world.nanoTime();
    long expiresAt = value == null ? Value.FOREVER : value.expiresAt();
    long earliest = clocks.earliest(expiresAt);
    SiblingWrite write =
        key.history.beginWrite(value == null ? null : ApAudit.text(value.bytes()), context.seen());
    write.expiresBetween(earliest, clocks.latest(expiresAt));
    return outcome -> {
      count(end(key, write, outcome));
      if (outcome instanceof ApOutcome.Stored stored) {
        remember(key, stored.context(), value == null ? context.seen() : List.of(write));
        if (Ttl.is(expiresAt)) {
          // A hint's ttl may count from any later time, if no node that has it knows the time.
          long latest = stored.hinted() ? Operation.NEVER : clocks.latestOnceSet(expiresAt, start);
          write.expiresBetween(earliest, latest);
        }
      }
    };
  }

  private ApTally end(ApKey key, SiblingWrite write, CommandOutcome outcome) {
    if (outcome instanceof ApOutcome.Stored stored) {
      key.history.acknowledge(write, stored.hinted());
      return stored.hinted() ? ApTally.HINTED : ApTally.WRITTEN;
    } else if (outcome instanceof CommandOutcome.Unknown) {
      return ApTally.UNKNOWN;
    }
    key.history.refuse(write);
    if (outcome instanceof ApOutcome.BadContext
        || outcome instanceof ApOutcome.Invalid
        || (outcome instanceof ApOutcome.TooManySiblings
            && key.history.puts() <= ApLimits.SIBLINGS)) {
      complain(key + " refused a good write: " + outcome);
    }
    return ApTally.REFUSED;
  }

  private void checkSize(KeyRecord record) {
    if (record.value() != null) {
      List<Siblings.Sibling> live = SiblingsFormat.of(record).live();
      int size = record.value().bytes().size();
      int overhead = size - live.stream().mapToInt(sibling -> sibling.bytes().size()).sum();
      if (live.size() > ApLimits.SIBLINGS_WITH_HINTS
          || overhead > BYTES_PER_DOT * (live.size() + DotSet.MOST_RUNS)) {
        complain("%s has %d siblings in %d bytes".formatted(record.key(), live.size(), size));
      }
    }
  }

  private void remember(ApKey key, String context, List<SiblingWrite> seen) {
    if (context.isEmpty() || context.length() > ApLimits.CONTEXT_CHARS) {
      complain(key + " gave a context of " + context.length() + " characters");
    }
    key.contexts.add(new Context(context, seen));
  }

  private void count(ApTally what) {
    tally.merge(what, 1L, Long::sum);
  }
}
