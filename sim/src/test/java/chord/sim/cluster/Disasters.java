package chord.sim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.node.Recovery;
import chord.sim.world.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Loses nodes of a simulated ring, and recovers from that. */
final class Disasters {
  private final TestRing ring;

  Disasters(TestRing ring) {
    this.ring = ring;
  }

  /** Destroys the machines, and waits until the others have noticed. */
  List<Machine> lose(List<Machine> machines) {
    machines.forEach(machine -> machine.crash(Host.Crash.PROCESS));
    return giveUp(machines);
  }

  /** Takes the machines out of the cluster, whether they run or not. */
  List<Machine> giveUp(List<Machine> machines) {
    machines.forEach(ring.cluster::remove);
    ring.world.runFor(Duration.ofSeconds(15));
    return machines;
  }

  /** Starts a recovery on the first machine. The list gets its result. */
  List<Recovery.Result> start(List<Machine> lost, boolean confirmed) {
    List<Recovery.Result> result = new ArrayList<>();
    List<String> names = lost.stream().map(Machine::address).toList();
    ring.machine(0).call(node -> node.recover(names, confirmed, result::add));
    return result;
  }

  Recovery.Result attempt(List<Machine> lost, boolean confirmed) {
    List<Recovery.Result> result = start(lost, confirmed);
    ring.await(() -> !result.isEmpty());
    return result.get(0);
  }

  void recover(List<Machine> lost) {
    assertThat(attempt(lost, true)).isInstanceOf(Recovery.Done.class);
  }
}
