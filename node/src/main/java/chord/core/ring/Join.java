package chord.core.ring;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.port.Event;
import chord.core.port.Ports;
import chord.core.rpc.Rpc;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Chooses whichever positions the node has yet to, and finds every position's place. */
final class Join {
  private static final int ATTEMPTS_BEFORE_NOTICE = 20;

  private final Rpc rpc;
  private final Ports ports;
  private final Settings settings;
  private final Tables tables;
  private final Acquaintances acquaintances;
  private final Turn turn;
  private final Map<Integer, Lookup.Found> places = new TreeMap<>();
  private Indices indices;
  private int attempts;
  private int lookups;

  Join(
      Rpc rpc,
      Ports ports,
      Settings settings,
      Tables tables,
      Acquaintances acquaintances,
      Indices indices) {
    this.rpc = rpc;
    this.ports = ports;
    this.settings = settings;
    this.tables = tables;
    this.acquaintances = acquaintances;
    this.indices = indices;
    this.turn = new Turn(rpc, ports.scheduler(), settings);
  }

  /** Unless it {@code insists}, a node that finds no way in is done too, as a ring of its own. */
  void start(boolean insists, Runnable done) {
    Consumer<Boolean> attempted =
        joined -> {
          turn.end();
          if (joined || !insists) {
            done.run();
          } else {
            retry(done);
          }
        };
    Consumer<@Nullable Peer> guided =
        guide -> {
          if (guide != null) {
            choose(guide, () -> findPlaces(guide, attempted));
          } else if (insists) {
            retry(done);
          } else {
            choose(null, done);
          }
        };
    if (acquaintances.size() == 0) {
      ports.scheduler().execute(() -> guided.accept(null));
    } else {
      acquaintances.findGuide(guided);
    }
  }

  private void retry(Runnable done) {
    if (++attempts == ATTEMPTS_BEFORE_NOTICE) {
      ports
          .events()
          .report(Event.WAITING_FOR_SEEDS, "no answer yet from " + acquaintances.addresses());
    }
    ports.scheduler().after(settings.probeTimeout().dividedBy(4), () -> start(true, done));
  }

  private void choose(@Nullable Peer guide, Runnable then) {
    int count = settings.positions();
    List<Integer> kept = indices.chosen().isEmpty() ? List.of(0) : indices.chosen();
    Consumer<List<Integer>> take =
        chosen -> {
          indices = new Indices(chosen, indices.save());
          tables.seat(rpc.self(), chosen);
          indices.save().accept(chosen, then);
        };
    if (indices.chosen().size() >= count) {
      then.run();
    } else if (guide == null || kept.size() == count) {
      take.accept(Indices.fill(kept, count));
    } else {
      turn.await(
          guide,
          alone -> {
            if (alone) {
              new Choice(rpc, kept, count, take).start(guide);
            } else {
              // A crowd that chooses from one view of the ring does worse than chance.
              take.accept(Indices.fill(kept, count));
            }
          });
    }
  }

  private void findPlaces(Peer guide, Consumer<Boolean> done) {
    places.clear();
    lookups = 0;
    for (int i = 0; i < tables.size(); i++) {
      int local = i;
      IterativeLookup.fromOutside(
          rpc, tables.get(local).position().point(), guide, found -> onPlace(local, found, done));
    }
  }

  private void onPlace(int local, Lookup result, Consumer<Boolean> done) {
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
