package chord.sim.chaos.watch;

import static java.util.Objects.requireNonNull;

import chord.core.replication.CommandOutcome.Found;
import chord.core.replication.CommandOutcome.NotFound;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.table.ItemKey;
import chord.core.table.format.ItemFormat;
import chord.core.watch.Notice;
import chord.core.watch.Watch;
import chord.core.watch.WatchTarget;
import chord.core.watch.Watcher;
import chord.sim.chaos.workload.Sighting;
import chord.sim.cluster.Machine;
import chord.sim.world.Host;
import chord.sim.world.World;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Follows one target through one watch after another, and checks that no key ever goes back, even
 * from one watch to the next, and that no watch repeats itself.
 */
final class Follower {
  /** The newest version that a key was shown with, and whether it still has that value. */
  private record Latest(Stamp version, boolean present, long start) {}

  final WatchTarget target;
  private final World world;
  private final ToLongFunction<Stamp> firstWritten;
  private final Consumer<Sighting> observer;
  private final Consumer<String> violation;

  /** By item. A plain key is under the empty one, here and below. */
  private final Map<Optional<ItemKey>, Latest> latest = new LinkedHashMap<>();

  private @Nullable Opened opened;
  private boolean slow;

  Follower(
      WatchTarget target,
      World world,
      ToLongFunction<Stamp> firstWritten,
      Consumer<Sighting> observer,
      Consumer<String> violation) {
    this.target = target;
    this.world = world;
    this.firstWritten = firstWritten;
    this.observer = observer;
    this.violation = violation;
  }

  /** Goes on with a new watch, which it heeds for as long as its machine can be reached. */
  void open(Machine machine, BooleanSupplier reachable) {
    close();
    Opened fresh = new Opened(requireNonNull(machine.host()), reachable);
    opened = fresh;
    machine.call(node -> fresh.watch = node.watch(target, fresh));
  }

  void close() {
    if (opened != null) {
      opened.call(Watch::cancel);
      opened = null;
    }
  }

  /** A recovery may take any key back. */
  void startOver() {
    close();
    latest.clear();
  }

  boolean isOpen() {
    return opened != null;
  }

  /** A slow follower has room for no change. */
  void setSlow(boolean now) {
    if (slow && !now && opened != null) {
      opened.call(Watch::resume);
    }
    slow = now;
  }

  /** The versions of the values that it has, if its watch says that it is current. */
  Optional<Map<Optional<ItemKey>, Stamp>> state() {
    return opened != null && opened.current ? Optional.of(opened.shown) : Optional.empty();
  }

  private void check(Optional<ItemKey> key, @Nullable Value value, Stamp version, long openedAt) {
    Latest before = latest.getOrDefault(key, new Latest(Notice.NO_VERSION, false, openedAt));
    boolean versioned = !version.equals(Notice.NO_VERSION);
    boolean same = version.equals(before.version()) && before.present() == (value != null);
    if (value != null || versioned) {
      if (!version.isAfter(before.version()) && !same) {
        violation.accept(this + " went back from " + before + " to " + version + " at " + key);
      }
    }
    long start = Math.max(openedAt, before.start());
    start = versioned ? Math.max(start, firstWritten.applyAsLong(version)) : start;
    latest.put(key, new Latest(versioned ? version : before.version(), value != null, start));
    world.trace(Objects.hash(version.bits(), value == null));
    observer.accept(
        new Sighting(
            key.orElse(null), value == null ? new NotFound() : new Found(value, version), start));
  }

  @Override
  public String toString() {
    return "the watch of " + target;
  }

  /** One watch. */
  private final class Opened implements Watcher {
    private final Host host;
    private final BooleanSupplier reachable;
    private final long openedAt = world.nanoTime();
    private final Map<Optional<ItemKey>, Stamp> shown = new HashMap<>();
    private @Nullable Watch watch;
    private boolean begun;
    private boolean wasCurrent;
    private boolean current;

    Opened(Host host, BooleanSupplier reachable) {
      this.host = host;
      this.reachable = reachable;
    }

    void call(Consumer<Watch> action) {
      host.execute(() -> action.accept(requireNonNull(watch)));
    }

    @Override
    public boolean hasRoom(int bytes) {
      return !slow;
    }

    @Override
    public void tell(Notice notice) {
      if (!equals(opened)) {
        return;
      }
      if (notice instanceof Notice.Ended || !reachable.getAsBoolean()) {
        close();
      } else if (notice instanceof Notice.KeyChanged key) {
        onChange(Optional.empty(), key.value(), key.version());
      } else if (notice instanceof Notice.ItemChanged item) {
        Value stored = item.item() == null ? null : Value.of(ItemFormat.encode(item.item()));
        onChange(Optional.of(item.key()), stored, item.version());
      } else {
        onStatus(notice instanceof Notice.Current);
      }
    }

    private void onChange(Optional<ItemKey> key, @Nullable Value value, Stamp version) {
      Stamp before = value == null ? shown.remove(key) : shown.put(key, version);
      if (value == null ? before == null && begun : version.equals(before)) {
        violation.accept(Follower.this + " repeated itself at " + key + ", version " + version);
      }
      begun = true;
      check(key, value, version, openedAt);
    }

    /** What an earlier watch showed, and this one's first state does not, is gone. */
    private void onStatus(boolean nowCurrent) {
      current = nowCurrent;
      if (current && !wasCurrent) {
        wasCurrent = true;
        latest.keySet().stream()
            .filter(key -> requireNonNull(latest.get(key)).present() && !shown.containsKey(key))
            .toList()
            .forEach(key -> check(key, null, Notice.NO_VERSION, openedAt));
      }
    }
  }
}
