package chord.sim.chaos.fault;

import chord.sim.cluster.Cluster;
import chord.sim.world.World;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Something that acts at random in a chaos run: a client, a source of faults or an operator. Each
 * has a random generator of its own, so that its draws do not shift any other's.
 */
public abstract class Actor {
  protected final Plan plan;
  protected final Cluster cluster;
  protected final World world;
  protected final RandomGenerator random;

  protected Actor(Plan plan, Cluster cluster) {
    this.plan = plan;
    this.cluster = cluster;
    this.world = cluster.world();
    this.random = world.forkRandom();
  }

  protected final <T> T anyOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** This many different ones, or all there are, in any order. */
  protected final <T> List<T> someOf(List<T> choices, int count) {
    List<T> left = new ArrayList<>(choices);
    List<T> drawn = new ArrayList<>();
    while (drawn.size() < count && !left.isEmpty()) {
      drawn.add(left.remove(random.nextInt(left.size())));
    }
    return drawn;
  }

  /** Runs the task at a random time within this many probe timeouts. */
  protected final void within(double beats, Runnable task) {
    world.after(plan.beats(random.nextDouble(beats)), task);
  }
}
