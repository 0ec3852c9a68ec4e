package chord.sim.scenario;

import chord.sim.world.Latency;

/** Something that a scenario does to the ring at a set time. */
public sealed interface Action {
  /** A number of nodes plus a share of those at hand. A file gives one or the other. */
  record Amount(int count, double share) {
    static final Amount ALL = new Amount(0, 1);

    int of(int nodes) {
      return count + (int) Math.round(share * nodes);
    }
  }

  /** Machines lose power, without a word to their peers. */
  record Kill(Amount amount) implements Action {}

  /** Killed machines start again, with their disks. */
  record Restart(Amount amount) implements Action {}

  /** New nodes join, all at once. */
  record Join(Amount amount) implements Action {}

  /** Nodes hand their copies over and exit. */
  record Leave(Amount amount) implements Action {}

  /** Some nodes can reach only each other. It replaces any earlier partition. */
  record Partition(Amount amount) implements Action {}

  /** The partition ends. */
  record Heal() implements Action {}

  /** The chance that a message vanishes changes. */
  record SetLoss(double loss) implements Action {}

  /** The delay of messages changes. */
  record SetLatency(Latency latency) implements Action {}
}
