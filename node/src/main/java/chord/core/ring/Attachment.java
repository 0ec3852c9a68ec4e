package chord.core.ring;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Position;
import chord.core.port.Scheduler;
import chord.core.ring.RingMessage.Attach;
import chord.core.ring.RingMessage.Step;
import chord.core.rpc.Rpc;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A relay's upkeep. A relay routes from where its position 0 would be, but notifies nobody, so no
 * other table ever names it. It copies its neighbours from the owner of that point, and signs in
 * there, which is how a survey finds it.
 */
final class Attachment implements Upkeep {
  private final Rpc rpc;
  private final Tables tables;
  private final Acquaintances acquaintances;
  private final BiConsumer<Table, Table> onChange;
  private final Timetable timetable;
  private boolean asking;
  private boolean stopped;

  /** Tells {@code onChange} the changed table, before and after. */
  Attachment(
      Rpc rpc,
      Scheduler scheduler,
      Settings settings,
      Tables tables,
      Acquaintances acquaintances,
      BiConsumer<Table, Table> onChange) {
    this.rpc = rpc;
    this.tables = tables;
    this.acquaintances = acquaintances;
    this.onChange = onChange;
    this.timetable =
        new Timetable(scheduler, 1, settings.moment(), settings.stabilizeEvery(), due -> ask());
  }

  @Override
  public void drop(NodeId node) {
    Table before = tables.get(0);
    tables.drop(0, node);
    if (before.successor().node().equals(node)) {
      timetable.hurry(0);
    }
    onChange.accept(before, tables.get(0));
  }

  @Override
  public void onNudge(Position changed) {
    timetable.hurry(0);
  }

  @Override
  public void onBack(Peer peer) {
    timetable.hurry(0);
  }

  @Override
  public void stop() {
    stopped = true;
    timetable.stop();
  }

  private void ask() {
    if (asking) {
      return;
    }
    asking = true;
    Table table = tables.get(0);
    if (table.successor().equals(table.position())) {
      askAround();
      return;
    }
    Step step = new Step(table.position().point(), List.of(rpc.self().id()), Course.OWNER);
    Consumer<Lookup> done =
        result -> {
          if (result instanceof Lookup.Found) {
            onResult(result);
          } else {
            askAround();
          }
        };
    new IterativeLookup(rpc, step, absent -> {}, done).startAt(table.successor().peer());
  }

  private void askAround() {
    acquaintances.findGuide(
        guide -> {
          if (guide == null) {
            asking = false;
          } else {
            IterativeLookup.fromOutside(
                rpc, tables.get(0).position().point(), guide, this::onResult);
          }
        });
  }

  private void onResult(Lookup result) {
    asking = false;
    if (result instanceof Lookup.Found found && !stopped) {
      Table before = tables.get(0);
      tables.enter(0, found);
      rpc.tell(found.owner().position().peer(), new Attach());
      onChange.accept(before, tables.get(0));
    }
  }
}
