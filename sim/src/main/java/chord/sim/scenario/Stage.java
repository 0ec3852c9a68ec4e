package chord.sim.scenario;

import chord.core.replication.Key;
import chord.sim.cluster.Cluster;
import chord.sim.cluster.Machine;
import java.util.List;
import java.util.function.Predicate;

/**
 * What can be seen of a scenario from outside while it plays.
 *
 * @param isCutOff whether a machine is now among those that a partition has cut off
 * @param keys those of both kinds
 */
public record Stage(
    Scenario scenario, Cluster cluster, Predicate<Machine> isCutOff, List<Key> keys) {}
