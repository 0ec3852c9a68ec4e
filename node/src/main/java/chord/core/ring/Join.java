package chord.core.ring;

import chord.core.id.Peer;
import chord.core.ring.RingMessage.Step;
import chord.core.rpc.Rpc;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One attempt to find every position's place, through whichever acquaintance answers first. */
final class Join {
  private final Rpc rpc;
  private final Tables tables;
  private final Consumer<Boolean> done;
  private final Map<Integer, Lookup.Found> places = new TreeMap<>();
  private int unanswered;
  private int lookups;
  private boolean guided;

  /** Tells {@code done} whether it worked. If not, the tables are as they were. */
  Join(Rpc rpc, Tables tables, Consumer<Boolean> done) {
    this.rpc = rpc;
    this.tables = tables;
    this.done = done;
  }

  void start(Acquaintances acquaintances) {
    unanswered = acquaintances.size();
    for (int which = 0; which < acquaintances.size(); which++) {
      acquaintances.reach(which, this::onReached);
    }
  }

  private void onReached(@Nullable Peer guide) {
    if (guided) {
      return;
    }
    if (guide != null) {
      guided = true;
      for (int local = 0; local < tables.size(); local++) {
        findPlace(local, guide);
      }
    } else if (--unanswered == 0) {
      done.accept(false);
    }
  }

  private void findPlace(int local, Peer guide) {
    // The ring may still list this node from before a restart, so the lookup goes round it.
    Step step = new Step(tables.get(local).position().point(), List.of(rpc.self().id()), false);
    new IterativeLookup(rpc, step, absent -> {}, result -> onPlace(local, result)).startAt(guide);
  }

  private void onPlace(int local, Lookup result) {
    if (result instanceof Lookup.Found found) {
      places.put(local, found);
    }
    if (++lookups == tables.size()) {
      boolean complete = places.size() == tables.size();
      if (complete) {
        places.forEach(tables::enter);
      }
      done.accept(complete);
    }
  }
}
