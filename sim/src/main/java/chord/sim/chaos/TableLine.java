package chord.sim.chaos;

import static java.util.Objects.requireNonNull;

import chord.core.id.Bytes;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Found;
import chord.core.table.TableOutcome.Page;
import chord.core.table.TableRequest;
import chord.sim.cluster.Cluster;
import chord.sim.cluster.Machine;
import chord.sim.world.Host;
import chord.sim.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Carries requests for tables to any node, even one that is paused or leaving. */
final class TableLine {
  private final Plan plan;
  private final Cluster cluster;
  private final World world;
  private final RandomGenerator random;
  private final List<Host> owing = new ArrayList<>();
  private int inFlight;
  private boolean calm;

  TableLine(Plan plan, Cluster cluster) {
    this.plan = plan;
    this.cluster = cluster;
    this.world = cluster.world();
    this.random = world.forkRandom();
  }

  /** From now on, requests are patient. */
  void calmDown() {
    calm = true;
  }

  /** Whether all is answered, also what a client gave up on while a node was paused. */
  boolean isIdle() {
    return inFlight == 0 && owing.stream().noneMatch(Host::isAlive);
  }

  /** Gives up if the node never answers. */
  void send(TableRequest request, Consumer<TableOutcome> done) {
    List<Machine> up = cluster.machines().stream().filter(m -> m.node() != null).toList();
    Duration timeout = plan.beats(calm ? 40 : random.nextDouble(1, 12));
    List<Consumer<TableOutcome>> unanswered = new ArrayList<>(List.of(done));
    Consumer<TableOutcome> once =
        outcome -> {
          if (!unanswered.isEmpty()) {
            inFlight--;
            unanswered.remove(0).accept(outcome);
          }
        };
    inFlight++;
    if (up.isEmpty()) {
      world.after(plan.beat(), () -> once.accept(new TableOutcome.Unavailable("no node is up")));
      return;
    }
    world.after(
        timeout.plus(plan.beat()), () -> once.accept(new TableOutcome.Unknown("no answer")));
    Machine machine = up.get(random.nextInt(up.size()));
    Host host = requireNonNull(machine.host());
    owing.add(host);
    machine.call(node -> node.execute(request, timeout, once.andThen(any -> owing.remove(host))));
  }

  /** Follows the cursors, and hands over one page with all the items, or the first failure. */
  void readAll(Function<@Nullable Bytes, TableRequest> request, Consumer<TableOutcome> done) {
    readOn(request, null, new ArrayList<>(), done);
  }

  private void readOn(
      Function<@Nullable Bytes, TableRequest> request,
      @Nullable Bytes cursor,
      List<Found> items,
      Consumer<TableOutcome> done) {
    send(
        request.apply(cursor),
        outcome -> {
          if (!(outcome instanceof Page page)) {
            done.accept(outcome);
            return;
          }
          items.addAll(page.items());
          if (page.cursor() == null) {
            done.accept(new Page(items, items.size(), null));
          } else {
            readOn(request, page.cursor(), items, done);
          }
        });
  }
}
