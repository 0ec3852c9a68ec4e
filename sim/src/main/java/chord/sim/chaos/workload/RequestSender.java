package chord.sim.chaos.workload;

import static java.util.Objects.requireNonNull;

import chord.core.ap.ApRequest;
import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.node.Node;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.NameSpan;
import chord.core.replication.Recipient;
import chord.core.ring.state.Neighbours;
import chord.core.table.Item;
import chord.core.table.Paging;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Found;
import chord.core.table.TableOutcome.Page;
import chord.core.table.TableRequest;
import chord.core.transaction.Transaction;
import chord.sim.chaos.fault.Actor;
import chord.sim.chaos.fault.Plan;
import chord.sim.cluster.Cluster;
import chord.sim.cluster.Machine;
import chord.sim.world.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Carries clients' requests to any node, even one that is paused or leaving. A third of those for
 * plain keys go straight to an owner, as the Java client's do.
 */
public final class RequestSender extends Actor {
  private final List<Machine> machines;
  private final List<Host> unanswered = new ArrayList<>();
  private int inFlight;
  private boolean stopping;

  public RequestSender(Plan plan, Cluster cluster) {
    this(plan, cluster, cluster.machines());
  }

  /** Calls only these machines. The list may be a live view. */
  RequestSender(Plan plan, Cluster cluster, List<Machine> machines) {
    super(plan, cluster);
    this.machines = machines;
  }

  /** Once the faults have stopped, clients start nothing new, and requests get a long timeout. */
  public void setStopping(boolean stopping) {
    this.stopping = stopping;
  }

  public boolean isStopping() {
    return stopping;
  }

  /** Whether all is answered, also what a client gave up on while a node was paused. */
  public boolean isIdle() {
    return inFlight == 0 && unanswered.stream().noneMatch(Host::isAlive);
  }

  public void send(Command command, Consumer<CommandOutcome> done) {
    Duration timeout = plan.beats(stopping ? 40 : random.nextDouble(1, 8));
    List<Machine> owners = random.nextInt(3) == 0 ? owners(command.key().point()) : List.of();
    send(
        owners.isEmpty() ? machines : owners,
        (node, end) -> node.execute(command, timeout, end),
        timeout,
        CommandOutcome.Unavailable::new,
        CommandOutcome.Unknown::new,
        done);
  }

  public void send(NameSpan span, Consumer<CommandOutcome> done) {
    Duration timeout = plan.beats(stopping ? 40 : random.nextDouble(1, 12));
    send(
        machines,
        (node, end) -> node.list(span, timeout, end),
        timeout,
        CommandOutcome.Unavailable::new,
        CommandOutcome.Unknown::new,
        done);
  }

  public void send(Transaction transaction, Consumer<CommandOutcome> done) {
    Duration timeout = plan.beats(stopping ? 40 : random.nextDouble(1, 12));
    send(
        machines,
        (node, end) -> node.execute(transaction, timeout, Recipient.ANY, end),
        timeout,
        CommandOutcome.Unavailable::new,
        CommandOutcome.Unknown::new,
        done);
  }

  /** Asks this one node. */
  public void send(Machine via, ApRequest request, Consumer<CommandOutcome> done) {
    Duration timeout = plan.beats(stopping ? 40 : random.nextDouble(1, 8));
    send(
        List.of(via),
        (node, end) -> node.execute(request, timeout, Recipient.ANY, end),
        timeout,
        CommandOutcome.Unavailable::new,
        CommandOutcome.Unknown::new,
        done);
  }

  public void send(TableRequest request, Consumer<TableOutcome> done) {
    Duration timeout = plan.beats(stopping ? 40 : random.nextDouble(1, 12));
    send(
        machines,
        (node, end) -> node.execute(request, timeout, end),
        timeout,
        TableOutcome.Unavailable::new,
        TableOutcome.Unknown::new,
        done);
  }

  /**
   * The nodes that take themselves for the point's owner. The ring may be wrong, and have several.
   */
  private List<Machine> owners(Point point) {
    List<Machine> owners = new ArrayList<>();
    for (Machine machine : machines) {
      Node node = machine.node();
      Neighbours known = node == null ? null : node.ownerOf(point);
      if (known != null && known.position().node().equals(machine.id())) {
        owners.add(machine);
      }
    }
    return owners;
  }

  /** Calls one of the candidates, and gives up if it never answers. */
  private <O> void send(
      List<Machine> candidates,
      BiConsumer<Node, Consumer<O>> request,
      Duration timeout,
      Function<String, O> unavailable,
      Function<String, O> unknown,
      Consumer<O> done) {
    List<Machine> up = candidates.stream().filter(m -> m.node() != null).toList();
    if (up.isEmpty()) {
      world.after(plan.beat(), () -> done.accept(unavailable.apply("no node is up")));
      return;
    }
    inFlight++;
    AtomicBoolean ended = new AtomicBoolean();
    Consumer<O> once =
        outcome -> {
          if (!ended.getAndSet(true)) {
            inFlight--;
            done.accept(outcome);
          }
        };
    world.after(timeout.plus(plan.beat()), () -> once.accept(unknown.apply("no answer")));
    Machine machine = anyOf(up);
    Host host = requireNonNull(machine.host());
    unanswered.add(host);
    machine.call(node -> request.accept(node, once.andThen(outcome -> unanswered.remove(host))));
  }

  /** Follows the cursors, and hands over one page with all the items, or the first failure. */
  public void readAll(
      Function<@Nullable Bytes, TableRequest> request, Consumer<TableOutcome> done) {
    readAll(paging -> request.apply(paging.cursor()), Paging.of(0, null), false, done);
  }

  /** The same with the first page's limits, going on after each page's last key if so asked. */
  void readAll(
      Function<Paging, TableRequest> request,
      Paging first,
      boolean byKey,
      Consumer<TableOutcome> done) {
    readOn(request, first, byKey, new ArrayList<>(), done);
  }

  private void readOn(
      Function<Paging, TableRequest> request,
      Paging paging,
      boolean byKey,
      List<Found> items,
      Consumer<TableOutcome> done) {
    send(
        request.apply(paging),
        outcome -> {
          if (!(outcome instanceof Page page)) {
            done.accept(outcome);
            return;
          }
          items.addAll(page.items());
          Item after = byKey ? page.lastKey() : null;
          if (page.cursor() == null) {
            done.accept(new Page(items, items.size(), 0, null, null));
          } else {
            Bytes cursor = after == null ? page.cursor() : null;
            Paging next = new Paging(paging.limit(), paging.readLimit(), 0, null, cursor, after);
            readOn(request, next, byKey, items, done);
          }
        });
  }
}
