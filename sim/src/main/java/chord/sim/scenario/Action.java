package chord.sim.scenario;

import chord.sim.scenario.Targets.Amount;
import chord.sim.world.Latency;

/** Something that a scenario does to the ring at a set time. */
public sealed interface Action {
  /** An action on nodes that are there already. */
  sealed interface OnNodes extends Action {
    Targets targets();
  }

  /** Machines lose power, without a word to their peers. */
  record Kill(Targets targets) implements OnNodes {}

  /** Nodes exit cleanly, as on SIGTERM, and keep their copies. */
  record Stop(Targets targets) implements OnNodes {}

  /** Killed or stopped machines start again, with their disks. */
  record Restart(Targets targets) implements OnNodes {}

  /** New nodes join, all at once. */
  record Join(Amount amount) implements Action {}

  /** Nodes hand their copies over and exit. */
  record Leave(Targets targets) implements OnNodes {}

  /** Some nodes can reach only each other. It replaces any earlier partition. */
  record Partition(Targets targets) implements OnNodes {}

  /** The partition ends. */
  record Heal() implements Action {}

  /** The chance that a message vanishes changes. */
  record SetLoss(double loss) implements Action {}

  /** The delay of messages changes. */
  record SetLatency(Latency latency) implements Action {}
}
