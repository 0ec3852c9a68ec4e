package chord.core.table.engine;

import chord.core.port.Event;
import chord.core.replication.Key;
import chord.core.replication.Outcome;
import chord.core.replication.Stamp;
import chord.core.table.engine.TableAnswer.Visited;
import chord.core.table.engine.TableErrand.Define;
import chord.core.table.engine.TableErrand.Look;
import chord.core.table.engine.TableErrand.Visit;
import chord.core.table.format.Definition;
import chord.core.table.format.Keys;
import chord.core.table.format.Shelf;
import chord.core.table.format.Shelf.State;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Drives the walks that definitions need, at the leader of the catalog. A walk visits the leader of
 * each piece in turn. It goes in shifts, each of which stores how far it came, so the next leader
 * of the catalog goes on from there. Two drivers at once only repeat each other's work.
 */
final class Walks {
  private static final int AT_ONCE = 4;

  /** Keeps a rest to about a probe timeout, since a drop of the same table waits for it. */
  private static final int MOST_DOUBLINGS = 6;

  private final Context context;
  private final Set<String> waiting = new LinkedHashSet<>();
  private final Set<String> running = new HashSet<>();
  private final Map<String, Integer> failures = new HashMap<>();

  Walks(Context context) {
    this.context = context;
  }

  void notice(Definition definition) {
    if (!unfinished(definition).isEmpty()) {
      waiting.add(definition.name());
      startSome();
    }
  }

  /** A client waits for a drop to close, so that goes first. */
  private static List<Shelf> unfinished(Definition definition) {
    List<Shelf> shelves = definition.shelves();
    List<Shelf> closing = shelves.stream().filter(s -> s.state() == State.CLOSING).toList();
    return closing.isEmpty()
        ? shelves.stream().filter(s -> s.state() != State.READY).toList()
        : closing;
  }

  private void startSome() {
    if (!context.seam().leads(Keys.CATALOG.point())) {
      waiting.clear();
      failures.clear();
    }
    List<String> next =
        waiting.stream()
            .filter(table -> !running.contains(table))
            .limit(AT_ONCE - running.size())
            .toList();
    for (String table : next) {
      waiting.remove(table);
      running.add(table);
      context.send(new Look(table), outcome -> begin(table, outcome));
    }
  }

  private void begin(String table, Outcome outcome) {
    Definition definition = context.definitionIn(table, outcome);
    List<Shelf> shelves = definition == null ? List.of() : unfinished(definition);
    if (definition == null || shelves.isEmpty()) {
      end(table, definition != null);
      return;
    }
    // By chance, so that a backfill that waits for room cannot hold up the walk that would make it.
    Shelf shelf = shelves.get(context.ports().random().nextInt(shelves.size()));
    new Shift(definition, ((Outcome.Found) outcome).version(), shelf).visit();
  }

  private void end(String table, boolean succeeded) {
    Runnable free =
        () -> {
          running.remove(table);
          startSome();
        };
    if (succeeded) {
      failures.remove(table);
      free.run();
    } else {
      waiting.add(table);
      context.after(
          context.rest(Math.min(failures.merge(table, 1, Integer::sum), MOST_DOUBLINGS)), free);
    }
  }

  private final class Shift {
    private final Definition definition;
    private final Stamp version;
    private final long began = context.now();
    private Shelf shelf;

    Shift(Definition definition, Stamp version, Shelf shelf) {
      this.definition = definition;
      this.version = version;
      this.shelf = shelf;
    }

    void visit() {
      context.send(
          new Visit(definition.name(), shelf.id(), shelf.state(), definition.floor(), shelf.next()),
          this::onVisited);
    }

    private void onVisited(Outcome outcome) {
      if (!(outcome instanceof Visited visited)) {
        if (definition.shelves().contains(shelf)) {
          end(definition.name(), false);
        } else {
          store(definition.with(shelf), () -> {});
        }
        return;
      }
      Key next = visited.next();
      shelf =
          shelf.advanced(next == null ? Shelf.START : next, visited.indexed(), visited.skipped());
      if (next == null) {
        store(definition.afterWalk(shelf), this::report);
      } else if (context.hasPassed(context.settings().probeTimeout(), began)) {
        store(definition.with(shelf), () -> {});
      } else {
        visit();
      }
    }

    /** If a client has changed the definition meanwhile, this shift's work is done again. */
    private void store(Definition changed, Runnable stored) {
      context.send(
          new Define(changed, version),
          outcome -> {
            if (outcome instanceof Outcome.Written) {
              stored.run();
            }
            end(definition.name(), outcome instanceof Outcome.Written);
          });
    }

    private void report() {
      String what =
          (shelf.isIndex() ? "index " + shelf.index() + " of " : "") + "table " + definition.name();
      if (shelf.state() != State.CLOSING) {
        context
            .ports()
            .events()
            .report(shelf.isFilling() ? Event.INDEX_READY : Event.RECLAIM, what);
      }
    }
  }
}
