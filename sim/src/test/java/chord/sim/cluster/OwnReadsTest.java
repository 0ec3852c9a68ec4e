package chord.sim.cluster;

import static chord.sim.cluster.TestRing.ownedBy;
import static chord.sim.cluster.TestRing.put;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.port.Message;
import chord.core.replication.Command.Get;
import chord.core.replication.CommandOutcome.Found;
import chord.core.replication.CommandOutcome.Written;
import chord.core.replication.ReplicaMessage.Confirm;
import chord.core.replication.ReplicaMessage.Digest;
import chord.core.replication.ReplicaMessage.Read;
import chord.core.replication.ReplicaMessage.Write;
import chord.sim.world.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.junit.jupiter.api.Test;

/** Rule 10, for gets that miss the cache and are read from the leader's own replica. */
class OwnReadsTest {
  private static final Get GET = new Get(TestRing.key("k"));

  private final TestRing ring = TestRing.of(1, 3);
  private final Machine owner =
      ring.cluster.machines().stream()
          .filter(machine -> machine.owns(GET.key().point()))
          .findAny()
          .orElseThrow();
  private final Machine other = ring.machine(ring.machine(0) == owner ? 1 : 0);

  OwnReadsTest() {
    ring.run(put("k", "old"));
    ring.heal();
  }

  @Test
  void getReadsNoOtherReplica() {
    List<Message> sent = new ArrayList<>();
    ring.world.network().addObserver((from, to, envelope) -> sent.add(envelope.message()));

    assertThat(getAtOwner()).isEqualTo("old");
    assertThat(sent).noneMatch(Read.class::isInstance);
  }

  @Test
  void getSeesAWriteThatIsStillOnItsWayToTheLeadersReplica() {
    drop((to, message) -> message instanceof Write && to.equals(owner.address()));
    assertThat(ring.run(owner, put("k", "new"))).isInstanceOf(Written.class);

    assertThat(getAtOwner()).isEqualTo("new");
  }

  @Test
  void getSeesAWriteThatTheLeadersReplicaHasMissed() {
    drop(
        (to, message) ->
            message instanceof Digest || (message instanceof Write && to.equals(owner.address())));
    assertThat(ring.run(owner, put("k", "new"))).isInstanceOf(Written.class);
    ring.world.runFor(ring.settings.roundTimeout().multipliedBy(2));

    assertThat(getAtOwner()).isEqualTo("new");
  }

  @Test
  void newLeaderDoesNotTrustItsReplicaBeforeItsFirstRepairPass() {
    owner.crash(Host.Crash.PROCESS);
    ring.await(() -> ring.cluster.serving().stream().anyMatch(this::hasReplacedTheOwner));
    assertThat(ring.run(other, put("k", "new"))).isInstanceOf(Written.class);
    drop((to, message) -> message instanceof Digest);
    ring.restart(owner);
    ring.world.runFor(Duration.ofSeconds(3));

    assertThat(owner.owns(GET.key().point())).isTrue();
    assertThat(getAtOwner()).isEqualTo("new");
  }

  @Test
  void deposedLeaderDoesNotAnswerFromItsReplica() {
    String cutOff = owner.address();
    ring.world.network().partition((from, to) -> from.equals(cutOff) != to.equals(cutOff));
    ring.await(() -> ring.cluster.machines().stream().anyMatch(this::hasReplacedTheOwner));
    assertThat(ring.run(other, put("k", "new"))).isInstanceOf(Written.class);

    assertThat(ring.run(owner, GET)).isNotInstanceOf(Found.class);
  }

  @Test
  void leaderWithASlowDiskTurnsToTheOtherReplicas() {
    owner.disk().slowDown(Duration.ofSeconds(2));
    owner.call(node -> node.execute(put("another", "v"), TestRing.TIMEOUT, outcome -> {}));
    ring.world.runFor(Duration.ofMillis(20));
    long before = ring.world.nanoTime();

    assertThat(getAtOwner()).isEqualTo("old");
    assertThat(Duration.ofNanos(ring.world.nanoTime() - before)).isLessThan(Duration.ofMillis(100));
  }

  @Test
  void termIsConfirmedWhileTheReplicaIsRead() {
    owner.disk().slowDown(Duration.ofMillis(20));
    owner.call(node -> node.execute(put(ownedBy(owner), "v"), TestRing.TIMEOUT, outcome -> {}));
    ring.world.runFor(Duration.ofMillis(1));
    List<Object> outcomes = new ArrayList<>();
    owner.call(node -> node.execute(GET, TestRing.TIMEOUT, outcomes::add));

    assertThat(ring.countSent(Confirm.class, Duration.ofMillis(5))).isPositive();
    assertThat(outcomes).isEmpty();
    ring.await(() -> !outcomes.isEmpty());
    assertThat(outcomes).singleElement().isInstanceOf(Found.class);
  }

  private boolean hasReplacedTheOwner(Machine machine) {
    return machine != owner && machine.owns(GET.key().point());
  }

  private Object getAtOwner() {
    Object outcome = ring.run(owner, GET);
    return outcome instanceof Found found ? found.value().bytes().toString() : outcome;
  }

  private void drop(BiPredicate<String, Message> lost) {
    ring.world
        .network()
        .setRewriter((from, to, envelope) -> lost.test(to, envelope.message()) ? null : envelope);
  }
}
