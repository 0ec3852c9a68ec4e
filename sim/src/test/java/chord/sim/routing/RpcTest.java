package chord.sim.routing;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.port.Event;
import chord.core.port.Message;
import chord.core.port.Request;
import chord.core.rpc.DispatchTable;
import chord.core.rpc.Failure;
import chord.core.rpc.RecoveryState;
import chord.core.rpc.RingConfig;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage.Ack;
import chord.core.rpc.RpcMessage.Ping;
import chord.core.rpc.RpcMessage.Quiet;
import chord.core.rpc.RpcMessage.Welcome;
import chord.sim.world.Disk;
import chord.sim.world.Faults;
import chord.sim.world.Host;
import chord.sim.world.Latency;
import chord.sim.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RpcTest {
  private record Work(Duration takes, boolean isAtMostOnce) implements Request<Ack> {}

  private static final Work QUICK = new Work(Duration.ZERO, false);
  private static final RingConfig RING = new RingConfig(new UUID(0, 1), 3, 0);

  private final World world = new World(1, Latency.constant(ofMillis(1)));
  private final Map<String, Host> hosts = new HashMap<>();
  private final List<Event> events = new ArrayList<>();
  private final List<Message> results = new ArrayList<>();
  private final Rpc a = start(1, "a", 1, RING);
  private final Peer b = start(2, "b", 1, RING).self();
  private int served;
  private Message answer = new Ack();

  @Test
  void callEndsOnceThoughEverythingArrivesTwice() {
    world.network().setFaults(new Faults(0, 1, 0, Duration.ZERO, 0));
    assertThat(call(b, QUICK)).isEqualTo(new Ack());
    assertThat(served).isEqualTo(2);
    assertThat(call(b, new Work(Duration.ZERO, true))).isEqualTo(new Ack());
    assertThat(served).isEqualTo(3);
  }

  @Test
  void replyOfAnotherTypeThanTheRequestNamesIsNotTakenForItsReply() {
    List<Ack> acks = new ArrayList<>();
    a.call(b, QUICK, acks::add, results::add);
    world.runFor(ofSeconds(1));
    answer = new Quiet(b);
    a.call(b, QUICK, acks::add, results::add);
    world.runFor(ofSeconds(1));

    assertThat(acks).containsExactly(new Ack());
    assertThat(results).containsExactly(new Quiet(b));
  }

  @Test
  void peersMetInPassingAreForgottenUnlessTheyFail() {
    List<Rpc> others =
        IntStream.range(10, 60).mapToObj(id -> start(id, "n" + id, 1, RING)).toList();
    hosts.get("n59").pause();
    for (Rpc other : others) {
      a.call(other.self(), new Ping(), results::add, results::add);
      other.call(a.self(), new Ping(), ack -> {}, failure -> {});
      world.runFor(ofMillis(10));
    }
    a.call(b, QUICK, results::add, results::add);
    a.call(b, new Ping(), results::add, results::add);
    world.runFor(ofSeconds(5));

    assertThat(results).filteredOn(Failure.class::isInstance).containsExactly(Failure.SILENT);
    assertThat(a.failureDetector().answering()).hasSize(17).contains(b);
    assertThat(a.failureDetector().isSilent(others.get(49).self())).isTrue();
  }

  @Test
  void slowPeerIsLateButNotSilent() {
    assertThat(call(b, new Work(ofSeconds(3), false))).isEqualTo(new Ack());
    assertThat(call(b, new Work(ofSeconds(7), false))).isEqualTo(Failure.LATE);
    assertThat(a.failureDetector().isSilent(b)).isFalse();
  }

  @Test
  void silenceAndReturnAreEachReportedOnce() {
    call(b, QUICK);
    world.network().partition((from, to) -> true);
    assertThat(call(b, QUICK)).isEqualTo(Failure.SILENT);
    assertThat(call(b, QUICK)).isEqualTo(Failure.SILENT);
    assertThat(a.failureDetector().hasBeenSilentFor(b, ofSeconds(15))).isTrue();
    world.network().heal();
    assertThat(call(b, QUICK)).isEqualTo(new Ack());
    assertThat(a.failureDetector().wasSilentWithin(b, ofSeconds(15))).isTrue();
    assertThat(events).containsExactly(Event.PEER_SILENT, Event.PEER_BACK);
  }

  @Test
  void wordThatAPeerIsQuietMakesItSilentOnlyIfItDoesNotAnswerHereEither() {
    Rpc c = start(3, "c", 1, RING);
    world.network().partition((from, to) -> from.equals("c") && to.equals("b"));
    c.tell(a.self(), new Quiet(b));
    world.runFor(ofSeconds(10));
    assertThat(a.failureDetector().isSilent(b)).isFalse();

    hosts.get("b").pause();
    c.tell(a.self(), new Quiet(b));
    world.runFor(ofMillis(600));
    assertThat(a.failureDetector().isSilent(b)).isFalse();
    world.runFor(ofMillis(200));
    assertThat(a.failureDetector().isSilent(b)).isTrue();
  }

  @Test
  void peerThatWasNeverHeardGetsTheWholeTimeoutWhateverOthersSay() {
    hosts.get("b").pause();
    start(3, "c", 1, RING).tell(a.self(), new Quiet(b));

    world.runFor(ofSeconds(1));
    assertThat(a.failureDetector().isSilent(b)).isFalse();
    world.runFor(ofMillis(200));
    assertThat(a.failureDetector().isSilent(b)).isTrue();
  }

  @Test
  void noCallIsLateBeforeItsLimitWhenEverItStarts() {
    for (int limit = 10; limit < 400; limit += 7) {
      a.call(b, new Work(ofMillis(limit - 3), false), ofMillis(limit), results::add, results::add);
      world.runFor(ofMillis(13));
    }
    world.runFor(ofSeconds(1));

    assertThat(results).hasSize(56).containsOnly(new Ack());
  }

  @Test
  void peerIsFoundSilentEvenByACallThatDoesNotWaitThatLong() {
    hosts.get("b").pause();
    a.call(b, QUICK, ofMillis(50), results::add, results::add);

    world.runFor(ofSeconds(1));
    assertThat(results).containsExactly(Failure.LATE);
    assertThat(a.failureDetector().isSilent(b)).isFalse();
    world.runFor(ofMillis(200));
    assertThat(a.failureDetector().isSilent(b)).isTrue();
  }

  @Test
  void ownPauseMakesNobodyLookDead() {
    a.call(b, new Work(ofSeconds(1), false), ofSeconds(5), results::add, results::add);
    hosts.get("a").pause();
    world.runFor(ofSeconds(60));
    hosts.get("a").resume();
    world.runFor(ofSeconds(1));
    assertThat(results).containsExactly(new Ack());
    assertThat(events).isEmpty();
  }

  @Test
  void crashFailsOpenCallsAtOnceAndLaterOnesAsUnsent() {
    a.call(b, new Work(ofSeconds(1), false), results::add, results::add);
    world.runFor(ofMillis(5));
    hosts.get("b").crash(Host.Crash.PROCESS);
    world.runFor(ofMillis(5));
    assertThat(results).containsExactly(Failure.SILENT);
    assertThat(call(b, QUICK)).isEqualTo(Failure.UNSENT);
  }

  @Test
  void wipedNodeAtAnOldAddressIsAStranger() {
    hosts.get("b").crash(Host.Crash.MACHINE);
    start(3, "b", 1, RING);
    assertThat(call(b, QUICK)).isEqualTo(Failure.UNSENT);
    assertThat(served).isZero();
    assertThat(a.failureDetector().isSilent(b)).isTrue();
  }

  @Test
  void nodeIsFollowedToItsNewAddressDespiteOldHints() {
    hosts.get("b").crash(Host.Crash.MACHINE);
    start(2, "elsewhere", 2, RING).ping(a.self());
    world.runFor(ofMillis(5));
    assertThat(call(b, QUICK)).isEqualTo(new Ack());
  }

  @Test
  void nodeOfAnotherRingIsGreetedButNotServed() {
    RingConfig foreign = new RingConfig(new UUID(0, 2), 3, 0);
    Rpc c = start(3, "c", 1, foreign);
    a.greet("c", results::add);
    world.runFor(ofMillis(5));
    assertThat(results).containsExactly(new Welcome(c.self(), foreign, RecoveryState.NONE));
    assertThat(call(c.self(), QUICK)).isEqualTo(Failure.UNSENT);
    assertThat(served).isZero();
    assertThat(c.foreigners()).singleElement().asString().startsWith("a belongs to another ring");
  }

  @Test
  void pingsOfADistantPeerStopWhenNoCallWaitsForIt() {
    world.network().setLatency(Latency.constant(ofMillis(220)));
    assertThat(call(b, QUICK)).isEqualTo(new Ack());

    List<Message> later = new ArrayList<>();
    world.network().addObserver((from, to, envelope) -> later.add(envelope.message()));
    world.runFor(ofSeconds(10));

    assertThat(later).isEmpty();
  }

  @Test
  void addressIsNoLongerCalledForeignOnceAMemberSpeaksFromIt() {
    start(3, "c", 1, new RingConfig(new UUID(0, 2), 3, 0)).greet("a", results::add);
    world.runFor(ofMillis(5));
    assertThat(a.foreigners()).hasSize(1);

    hosts.get("c").crash(Host.Crash.MACHINE);
    start(4, "c", 2, RING).ping(a.self());
    world.runFor(ofMillis(5));

    assertThat(a.foreigners()).isEmpty();
  }

  @Test
  void replyToAnEarlierProcessEndsNoCallOfALaterOne() {
    a.call(b, new Work(ofMillis(100), false), results::add, results::add);
    hosts.get("a").crash(Host.Crash.MACHINE);
    start(1, "a", 2, RING).call(b, new Work(ofMillis(500), false), results::add, results::add);
    world.runFor(ofMillis(400));
    assertThat(results).isEmpty();
    world.runFor(ofMillis(200));
    assertThat(results).containsExactly(new Ack());
  }

  private Message call(Peer to, Work work) {
    results.clear();
    a.call(to, work, ofSeconds(5), results::add, results::add);
    assertThat(results).as("never inline").isEmpty();
    world.runFor(ofSeconds(10));
    assertThat(results).hasSize(1);
    return results.get(0);
  }

  private Rpc start(long id, String address, int generation, RingConfig ringConfig) {
    Host host = world.start(address);
    hosts.put(address, host);
    Rpc rpc =
        new Rpc(
            new Peer(new NodeId(id), address, generation),
            Settings.builder().build(),
            host.ports(
                new Disk(world, Duration.ZERO).open(host), (event, who) -> events.add(event)));
    rpc.belongTo(ringConfig);
    rpc.startServing();
    rpc.serve(
        DispatchTable.<RpcTest>of(Work.class)
            .on(
                Work.class,
                (test, from, work, reply) -> {
                  served++;
                  host.after(work.takes(), () -> reply.accept(answer));
                })
            .build(),
        this);
    return rpc;
  }
}
