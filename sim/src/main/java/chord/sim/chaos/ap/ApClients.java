package chord.sim.chaos.ap;

import chord.core.ap.ApLimits;
import chord.core.ap.ApOutcome;
import chord.core.id.Bytes;
import chord.core.id.Range;
import chord.core.port.Event;
import chord.core.replication.Ttl;
import chord.core.replication.Value;
import chord.sim.chaos.ap.ApKey.Context;
import chord.sim.chaos.fault.Actor;
import chord.sim.chaos.fault.LostDisks;
import chord.sim.chaos.fault.Plan;
import chord.sim.chaos.fault.WrongClocks;
import chord.sim.cluster.Cluster;
import chord.sim.cluster.Machine;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The workload for always-writable keys. Requests come in bursts, through any nodes, to two hot
 * keys. Cold keys are written once or twice and not read before the end, so that no later write can
 * hide the loss of a hint.
 */
public final class ApClients extends Actor {
  private static final int MOST_COLD_KEYS = 10;
  private static final int SEEDS_PER_CROWD = 8;
  private static final int LARGE = 2100;

  private final ApRecorder recorder;
  private final ApLosses losses;
  private final List<ApKey> hot;

  /** A hot key that is kept near its limit of siblings, in some seeds. */
  private final @Nullable ApKey crowded;

  private boolean running;
  private int coldKeys;
  private int values;

  public ApClients(Plan plan, Cluster cluster, WrongClocks clocks, LostDisks lostDisks) {
    super(plan, cluster);
    recorder = new ApRecorder(plan, cluster, clocks);
    losses = new ApLosses(cluster, lostDisks, new Bequests(cluster), recorder.keys);
    lostDisks.onLoss(losses::onLostDisks);
    // The first shares its name, and so its leader, with a linearizable key that faults aim at.
    hot = List.of(recorder.newKey(plan.hot().get(0).name()), recorder.newKey(Bytes.utf8("cart")));
    crowded = random.nextInt(SEEDS_PER_CROWD) == 0 ? hot.get(1) : null;
    cluster.addListener(
        (machine, event, subject) -> {
          if (event == Event.JOINED && running && random.nextInt(4) == 0) {
            within(0.001, () -> act(machine, anyOf(hot)));
          }
        });
  }

  /** Starts the clients, or starts them again once they are idle. */
  public void start() {
    running = true;
    recorder.sender.setStopping(false);
    if (crowded != null) {
      crowd(crowded);
    }
    burst();
  }

  public void stop() {
    running = false;
    recorder.sender.setStopping(true);
  }

  public boolean isIdle() {
    return recorder.sender.isIdle();
  }

  /** Call it before each recovery, with the ranges in which that may lose writes. */
  public void onLostMajority(List<Range> ranges) {
    losses.onLostMajority(ranges);
  }

  /** Call it once the ring has healed. */
  public void checkAtRest(Duration patience, Runnable awaitEqualCopies) {
    new ApCheck(plan, cluster, recorder, patience).run(hot, awaitEqualCopies);
  }

  public List<String> violations() {
    return recorder.violations();
  }

  public Map<ApTally, Long> tally() {
    return recorder.tally;
  }

  private void burst() {
    if (running) {
      ApKey key = anyOf(hot);
      for (int left = random.nextInt(1, 4); left > 0; left--) {
        within(2 * plan.roundBeats(), () -> act(anyMachine(), key));
      }
      within(5, this::burst);
    }
  }

  private void act(Machine via, ApKey key) {
    if (!running) {
      return;
    }
    int dice = random.nextInt(100);
    if (key == crowded && dice < 70) {
      write(via, key, newValue(), Context.NONE);
    } else if (dice < 15 && coldKeys < MOST_COLD_KEYS) {
      writeCold(via, recorder.newKey(Bytes.utf8("cold" + coldKeys++)));
    } else if (dice < 30) {
      write(via, key, newValue(), Context.NONE);
    } else if (dice < 45) {
      write(via, key, newValue(), key.latest());
    } else if (dice < 55) {
      write(via, key, newValue(), anyOf(key.contexts));
    } else if (dice < 62) {
      write(via, key, null, random.nextBoolean() ? key.latest() : anyOf(key.contexts));
    } else if (dice < 65) {
      putWithBadContext(via, key);
    } else if (dice < 80) {
      recorder.get(via, key, outcome -> {});
    } else {
      merge(via, key);
    }
  }

  /** Reads the key, and writes over all that it saw, now and then through another node. */
  private void merge(Machine via, ApKey key) {
    recorder.get(
        via,
        key,
        outcome -> {
          if (running && outcome instanceof ApOutcome.Values) {
            Machine next = random.nextInt(3) == 0 ? anyMachine() : via;
            write(next, key, random.nextInt(6) == 0 ? null : newValue(), key.latest());
          }
        });
  }

  private void writeCold(Machine via, ApKey key) {
    write(via, key, newValue(), Context.NONE);
    if (random.nextInt(3) == 0) {
      within(
          10,
          () -> write(anyMachine(), key, random.nextBoolean() ? null : newValue(), key.latest()));
    }
  }

  private void write(Machine via, ApKey key, @Nullable Value value, Context context) {
    if (running && (value != null || !context.equals(Context.NONE))) {
      recorder.write(via, key, value, context, random.nextInt(1, 3), outcome -> {});
    }
  }

  private void putWithBadContext(Machine via, ApKey key) {
    ApKey source = anyOf(hot);
    String good = source.latest().text();
    if (!good.isEmpty()) {
      String bad = source == key ? good.substring(0, random.nextInt(1, good.length())) : good;
      recorder.putWithBadContext(via, key, newValue(), bad);
    }
  }

  /** Adds about as many siblings as a key may have, and does so again later. */
  private void crowd(ApKey key) {
    if (running) {
      List<Value> many =
          Stream.generate(() -> Value.of(Bytes.utf8("a" + ++values)))
              .limit(ApLimits.SIBLINGS - random.nextInt(4))
              .toList();
      recorder.restore(anyMachine(), key, many);
      within(40, () -> crowd(key));
    }
  }

  /** One with a node, if there is any. That may be paused, cut off or leaving. */
  private Machine anyMachine() {
    List<Machine> up = cluster.machines().stream().filter(m -> m.node() != null).toList();
    return anyOf(up.isEmpty() ? cluster.machines() : up);
  }

  private Value newValue() {
    String text = "a" + ++values + (random.nextInt(16) == 0 ? " ".repeat(LARGE) : "");
    long ttl = Ttl.ofMillis(1 + plan.beats(random.nextDouble(20)).toMillis());
    long expiresAt =
        switch (random.nextInt(12)) {
          case 0 -> ttl;
          case 1 -> Ttl.deadline(ttl, world.wallMillis());
          default -> Value.FOREVER;
        };
    return new Value(Bytes.utf8(text), 0, Value.NATIVE, expiresAt);
  }
}
