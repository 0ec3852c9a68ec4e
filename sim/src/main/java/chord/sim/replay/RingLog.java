package chord.sim.replay;

import chord.core.ring.state.VirtualNode;
import chord.sim.cluster.Machine;
import chord.sim.replay.Recording.Link;
import chord.sim.replay.Recording.NodeState;
import chord.sim.replay.Recording.Status;
import chord.sim.scenario.Pointer;
import chord.sim.scenario.PointerAudit;
import chord.sim.scenario.Stage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Records what each node is doing, and its pointers. */
final class RingLog {
  /**
   * A look notices at once a change to the virtual nodes. What other routing tables keep beside
   * them is costly to read, and is read only once in so many looks.
   */
  private static final int FULL_LOOK_EVERY = 100;

  /** A machine as it was last seen. */
  private static final class Seen {
    final Machine machine;
    final int node;
    @Nullable NodeState state;
    List<VirtualNode> vnodes = List.of();

    Seen(Machine machine, int node) {
      this.machine = machine;
      this.node = node;
    }
  }

  final FactLog<NodeState> states = new FactLog<>();
  final FactLog<Link> pointers = new FactLog<>();

  private final Stage stage;
  private final Roster roster;

  /** It keeps those that the cluster has let go of. */
  private final List<Seen> machines = new ArrayList<>();

  private PointerAudit audit;
  private long looks;

  RingLog(Stage stage, Roster roster) {
    this.stage = stage;
    this.roster = roster;
    this.audit = new PointerAudit(stage);
    stage.cluster().machines().forEach(this::add);
    stage.cluster().onAdd(this::add);
  }

  void look(long now) {
    boolean truthChanged = false;
    List<Seen> changed = new ArrayList<>();
    for (Seen seen : machines) {
      List<VirtualNode> vnodes = seen.machine.vnodes();
      NodeState state =
          new NodeState(
              seen.node,
              statusOf(seen.machine),
              !vnodes.isEmpty(),
              stage.isCutOff().test(seen.machine));
      if (!state.equals(seen.state)) {
        seen.state = state;
        states.update(seen.node, List.of(state), now);
        truthChanged = true;
      }
      if (!vnodes.equals(seen.vnodes)) {
        seen.vnodes = vnodes;
        changed.add(seen);
      }
    }
    if (truthChanged) {
      audit = new PointerAudit(stage);
    }
    boolean full = looks++ % FULL_LOOK_EVERY == 0;
    for (Seen seen : truthChanged || full ? machines : changed) {
      List<Link> links = audit.pointersOf(seen.machine).stream().map(this::link).toList();
      pointers.update(seen.node, links, now);
    }
  }

  private void add(Machine machine) {
    machines.add(new Seen(machine, roster.node(machine.address())));
  }

  private Link link(Pointer pointer) {
    return new Link(
        pointer.kind().name().charAt(0),
        pointer.slot(),
        roster.position(pointer.from()),
        roster.position(pointer.to()),
        roster.position(pointer.should()));
  }

  private static Status statusOf(Machine machine) {
    if (machine.host() == null) {
      return machine.hasDeparted() ? Status.DEPARTED : Status.CRASHED;
    } else if (machine.isDeparting()) {
      return Status.DEPARTING;
    }
    return machine.isServing() ? Status.SERVING : Status.JOINING;
  }
}
