package chord.sim.cluster;

import static chord.sim.cluster.ApClient.put;
import static chord.sim.cluster.ApClient.texts;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.ap.ApCommand;
import chord.core.ap.ApCommand.Merge;
import chord.core.ap.ApLimits;
import chord.core.ap.ApOutcome;
import chord.core.ap.ApOutcome.Values;
import chord.core.ap.ApRequest;
import chord.core.ap.Dot;
import chord.core.ap.DotSet;
import chord.core.ap.HintMessage.Hold;
import chord.core.ap.Siblings;
import chord.core.ap.Siblings.Sibling;
import chord.core.ap.SiblingsFormat;
import chord.core.id.Bytes;
import chord.core.id.Location;
import chord.core.port.Envelope;
import chord.core.port.Event;
import chord.core.replication.CommandOutcome;
import chord.core.replication.NodeStatus;
import chord.core.replication.OwnerMessage.Forward;
import chord.core.replication.Recipient;
import chord.core.replication.ReplicaMessage.Present;
import chord.core.replication.Ttl;
import chord.core.replication.Value;
import chord.sim.world.Host;
import chord.sim.world.Network;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Always-writable keys whose leaders are out of reach. */
class HintsTest {
  private static final Duration NOTICED = Duration.ofSeconds(3);

  private TestRing ring;
  private ApClient ap;

  /** The two of five nodes that have no copy of "k", and its owner. */
  private Machine x;

  private Machine y;
  private Machine owner;

  private void start(Settings.Builder settings) {
    ring = new TestRing(2, 3, settings.positions(4).repairAfter(Duration.ofHours(1)));
    ring.grow(5);
    ring.heal();
    ap = new ApClient(ring);
    owner = ap.owner("k");
    ap.put(owner, "k", "base", "");
    ring.heal();
    x = ap.strangers("k").get(0);
    y = ap.strangers("k").get(1);
  }

  private void start() {
    start(Settings.builder());
  }

  private void cutOff(Machine... side) {
    ap.split(List.of(side));
    ring.world.runFor(NOTICED);
  }

  @Test
  void bothSidesOfAPartitionTakeEveryWriteAndReadItBack() {
    start();
    ap.split(List.of(x, y));
    Machine third =
        ring.cluster.serving().stream()
            .filter(each -> !List.of(x, y, owner).contains(each))
            .findFirst()
            .orElseThrow();
    for (int i = 0; i < 30; i++) {
      for (List<Machine> side : List.of(List.of(x, y), List.of(owner, third))) {
        String value = side.get(0).address();
        ap.put(side.get(0), "key" + i, value, "");
        assertThat(ap.took).isLessThan(Duration.ofMillis(300));
        assertThat(ap.values(side.get(1), "key" + i)).containsExactly(value);
      }
    }
    ap.heal();
    for (int i = 0; i < 30; i++) {
      Values read = ap.get(ring.machine(i % 5), "key" + i);
      assertThat(texts(read)).containsExactlyInAnyOrder(x.address(), owner.address());
      assertThat(read.complete()).isTrue();
    }
  }

  @Test
  void writeThroughANodeThatCachedTheWrongOwnerStillReachesTheLeader() {
    start();
    List<ApRequest.Put> puts =
        IntStream.range(0, 40).mapToObj(i -> put("key" + i, "v", "", 2)).toList();
    ap.runAll(x, puts);
    ring.grow(3);
    ring.heal();
    puts.forEach(put -> assertThat(ap.store(x, put).hinted()).isFalse());
  }

  @Test
  void firstWriteAfterAnyNodeFreezesIsQuickAndIsReadThroughAnother() {
    start();
    for (int frozen = 0; frozen < 5; frozen++) {
      for (int entry = 1; entry <= 2; entry++) {
        Host host = requireNonNull(ring.machine(frozen).host());
        Machine through = ring.machine((frozen + entry) % 5);
        String value = frozen + "/" + entry;
        String context = ap.get(owner, "k").context();
        host.pause();

        ap.put(through, "k", value, context);
        assertThat(ap.took).isLessThan(Duration.ofMillis(300));
        assertThat(ap.values(ring.machine((frozen + 3) % 5), "k")).containsExactly(value);
        assertThat(ap.took).isLessThan(Duration.ofMillis(600));

        host.resume();
        ap.heal();
      }
    }
  }

  @Test
  void nodeThatStartsAloneServesItsCopyAndTakesWritesWithoutTheTime() {
    start();
    ring.cluster.machines().forEach(machine -> machine.crash(Host.Crash.MACHINE));
    ring.restart(owner);

    Values read = ap.get(owner, "k");
    assertThat(texts(read)).containsExactly("base");
    assertThat(read.complete()).isFalse();
    assertThat(ap.run(owner, put("k", "two", read.context(), 2)))
        .isInstanceOf(ApOutcome.TooFewNodes.class);
    Value brief = new Value(Bytes.utf8("brief"), 0, Value.NATIVE, Ttl.ofMillis(60_000));
    ap.store(owner, new ApRequest.Put(Bytes.utf8("k"), brief, read.context(), 1));
    assertThat(ap.values(owner, "k")).containsExactly("brief");

    owner.crash(Host.Crash.MACHINE);
    ring.restart(owner);
    assertThat(requireNonNull(owner.node()).report().load().hints()).isOne();
    ring.cluster.machines().stream().filter(each -> !each.equals(owner)).forEach(ring::restart);
    ap.heal();
    assertThat(ap.values(x, "k")).containsExactly("brief");
    ring.world.runFor(Duration.ofSeconds(61));
    assertThat(ap.values(x, "k")).isEmpty();
  }

  @Test
  void readThatCannotJudgeADeadlineIsNotComplete() {
    ring = new TestRing(2, 1, Settings.builder().positions(4));
    ring.grow(2);
    ring.heal();
    ap = new ApClient(ring);
    owner = ap.owner("k");
    ap.put(owner, "k", "lasting", "");
    Value brief = new Value(Bytes.utf8("brief"), 0, Value.NATIVE, Ttl.ofMillis(5000));
    ap.store(owner, new ApRequest.Put(Bytes.utf8("k"), brief, "", 1));
    ring.cluster.machines().forEach(machine -> machine.crash(Host.Crash.PROCESS));
    ring.world.runFor(Duration.ofSeconds(10));
    ring.restart(owner);
    ring.world.runFor(Duration.ofSeconds(10));

    Values read = ap.get(owner, "k");

    assertThat(texts(read)).containsExactlyInAnyOrder("lasting", "brief");
    assertThat(read.complete()).isFalse();
  }

  @Test
  void readSeesAHintThatIsHandedOffWhileItsHolderIsBeingAsked() {
    start();
    Network network = ring.world.network();
    network.setRewriter(
        (from, to, sent) ->
            sent.message() instanceof Forward f && f.command() instanceof Merge ? null : sent);
    assertThat(ap.store(x, put("k", "hinted", "", 1)).hinted()).isTrue();
    // The reader is near the leader, and its questions take long to reach the holders.

    Machine reader =
        Stream.of(x, y).filter(m -> ApClient.hints(m).isEmpty()).findFirst().orElseThrow();
    network.setLatency(
        (from, to, random) ->
            from.equals(reader.address()) && !to.equals(owner.address()) ? 30_000_000 : 100_000);
    List<CommandOutcome> reads = new ArrayList<>();
    network.setRewriter((from, to, sent) -> sent);

    while (!ap.holders().isEmpty()) {
      ApRequest get = new ApRequest.Get(Bytes.utf8("k"));
      reader.call(node -> node.execute(get, TestRing.TIMEOUT, Recipient.ANY, reads::add));
      ring.world.runFor(Duration.ofMillis(5));
    }
    ring.world.runFor(NOTICED);

    assertThat(reads).isNotEmpty().allMatch(read -> texts((Values) read).contains("hinted"));
  }

  @Test
  void writeThatWasMergedAndAlsoHintedDoesNotComeBackAfterADelete() {
    start();
    ap.get(x, "k");
    List<String> side = List.of(x.address(), y.address());
    ring.world.network().partition((from, to) -> !side.contains(from) && side.contains(to));
    assertThat(ap.put(x, "k", "twice", "").hinted()).isTrue();
    cutOff(x, y);

    Values read = ap.get(owner, "k");
    assertThat(texts(read)).contains("twice");
    ap.delete(owner, "k", read.context());
    ring.world.runFor(Duration.ofSeconds(30));
    assertThat(ap.holders()).contains(x, y);
    ap.heal();
    assertThat(ap.values(x, "k")).isEmpty();
  }

  @Test
  void laterWriteSupersedesThroughOneThatIsStillAHint() {
    start();
    String base = ap.get(x, "k").context();
    cutOff(x, y);
    ap.put(x, "k", "second", base);
    ap.put(owner, "k", "third", ap.get(y, "k").context());
    assertThat(ap.values(owner, "k")).containsExactly("third");
    ap.heal();
    assertThat(ap.values(owner, "k")).containsExactly("third");
  }

  @Test
  void hintAndContextDoNotGrowWithUpdates() {
    start();
    String context = ap.get(x, "k").context();
    cutOff(x, y);
    for (int i = 0; i < 300; i++) {
      ap.put(i % 2 == 0 ? x : y, "k", "v" + i, context);
      context = ap.get(x, "k").context();
    }
    assertThat(ApClient.hints(x)).singleElement().satisfies(h -> assertThat(h).hasSizeLessThan(64));
    assertThat(context).hasSizeLessThan(80);
    ap.heal();
    assertThat(ap.values(owner, "k")).containsExactly("v299");
  }

  @Test
  void hintThatDoesNotFitWaitsUntilAClientMerges() {
    start();
    cutOff(x, y);
    List<Value> most =
        IntStream.range(1, ApLimits.SIBLINGS_WITH_HINTS)
            .mapToObj(i -> Value.of(Bytes.utf8("led" + i)))
            .toList();
    String led = ap.store(owner, new ApRequest.Restore(Bytes.utf8("k"), most, "")).context();
    for (int i = 0; i < ApLimits.SIBLINGS; i++) {
      ap.put(x, "k", "held" + i, "");
    }
    assertThat(ap.run(x, put("k", "more", "", 2))).isInstanceOf(ApOutcome.TooManySiblings.class);

    long refusedBefore = ring.cluster.count(Event.TOO_MANY_SIBLINGS);
    ring.world.network().heal();
    ring.world.runFor(Duration.ofSeconds(8));
    assertThat(ring.cluster.count(Event.TOO_MANY_SIBLINGS) - refusedBefore)
        .as("offers that found no room")
        .isBetween(2L, 4L);
    assertThat(ap.holders()).containsExactlyInAnyOrder(x, y);
    assertThat(ap.values(x, "k")).hasSize(ApLimits.SIBLINGS_WITH_HINTS + ApLimits.SIBLINGS);

    ap.put(owner, "k", "merged", led);
    ap.heal();
    assertThat(ap.values(owner, "k")).hasSize(ApLimits.SIBLINGS + 2).contains("base", "merged");
  }

  @Test
  void keyThatIsTooLargeForOneReadIsMergedInTwo() {
    start();
    String base = ap.get(owner, "k").context();
    cutOff(x, y);
    List<Value> led =
        Stream.of("a", "b", "c")
            .map(c -> Value.of(Bytes.utf8(c.repeat(ApLimits.VALUE_BYTES))))
            .toList();
    ap.store(owner, new ApRequest.Restore(Bytes.utf8("k"), led, base));
    ap.put(x, "k", "d".repeat(ApLimits.VALUE_BYTES), "");
    ap.put(x, "k", "e".repeat(ApLimits.VALUE_BYTES), "");
    ring.world.network().heal();
    ring.world.runFor(NOTICED);

    ap.put(x, "k", "first merge", ap.get(x, "k").context());
    Values rest = ap.get(x, "k");
    assertThat(rest.values().size()).isEqualTo(3);
    ap.put(x, "k", "second merge", rest.context());
    ap.heal();
    assertThat(ap.values(owner, "k")).containsExactly("second merge");
  }

  @Test
  void nodeWithNoRoomRefusesNewHintsAndKeepsTheOld() {
    start(Settings.builder().byteLimit(4096));
    cutOff(x);
    List<String> taken = new ArrayList<>();
    CommandOutcome last = ap.run(x, put("key0", "v", "", 1));
    while (last instanceof ApOutcome.Stored) {
      taken.add("key" + taken.size());
      last = ap.run(x, put("key" + taken.size(), "v", "", 1));
      assertThat(taken).hasSizeLessThanOrEqualTo(32);
    }
    assertThat(last).isInstanceOf(ApOutcome.NoRoomForHints.class);
    ap.store(x, put("key0", "v2", ap.get(x, "key0").context(), 1));

    ap.heal();
    assertThat(taken).hasSize(32).allMatch(key -> ap.values(owner, key).size() == 1);
    assertThat(ap.values(owner, "key32")).isEmpty();
  }

  @Test
  void readFindsAHintThatFullStoresPassedOn() {
    start();
    List<Machine> full = new ArrayList<>(ring.cluster.serving());
    full.removeAll(List.of(x, y));
    full.forEach(machine -> machine.disk().setFull(true));
    ap.put(x, "k", "fills them", ap.get(x, "k").context());
    ring.world.runFor(NOTICED);

    assertThat(ap.put(x, "k", "passed on", "").hinted()).isTrue();
    ring.world.runFor(Duration.ofSeconds(15));
    assertThat(ap.values(owner, "k")).containsExactlyInAnyOrder("fills them", "passed on");
  }

  @Test
  void largeWritesThatAFrozenLeaderHoldsOnToAreBounded() {
    start(Settings.builder().byteLimit(100_000));
    ApRequest large = put("k", "v".repeat(40_000), ap.get(x, "k").context(), 2);
    requireNonNull(owner.host()).pause();
    ap.store(x, large);
    ap.store(x, large);
    assertThat(ap.run(x, large)).isInstanceOf(CommandOutcome.Overloaded.class);

    ring.world.runFor(NOTICED);
    ap.store(x, large);
  }

  @Test
  void leavingNodePassesOnAHintThatNoLeaderTakes() {
    start();
    cutOff(x);
    ap.store(x, put("k", "only copy", "", 1));
    dropAll(sent -> sent.message() instanceof Forward f && f.command() instanceof ApCommand);
    ring.world.network().heal();
    ring.world.runFor(NOTICED);

    ring.leave(x);
    assertThat(ap.holders()).hasSize(2);
    dropAll(sent -> false);
    ap.heal();
    assertThat(ap.values(y, "k")).containsExactlyInAnyOrder("base", "only copy");
  }

  /** One node is told to stay, and is given the hint back, before its own handoff has ended. */
  @Test
  void hintThatComesBackToANodeWhichStaysAfterAllIsKept() {
    start();
    cutOff(x);
    ap.store(x, put("k", "only copy", "", 1));
    List<String> pair = List.of(x.address(), y.address());
    AtomicBoolean xSeemsLast = new AtomicBoolean();
    Network.Rewriter onlyThePairHolds =
        (from, to, sent) -> {
          if (sent.message() instanceof Present && to.equals(x.address()) && xSeemsLast.get()) {
            return sent.carrying(new Present(NodeStatus.LEAVING, false, 3));
          } else if (sent.message() instanceof Hold hold && !pair.contains(to)) {
            return from.equals(x.address())
                ? null
                : sent.carrying(new Hold(TestRing.key("refused"), hold.siblings()));
          }
          return sent.message() instanceof Forward f && f.command() instanceof ApCommand
              ? sent.carrying(new Forward(new Merge(f.command().key(), Bytes.EMPTY, true, 0), 0))
              : sent;
        };
    ring.world.network().setRewriter(onlyThePairHolds);
    ring.world.network().heal();
    ring.world.runFor(NOTICED);

    x.leave();
    ring.await(() -> ap.holders().contains(y));
    xSeemsLast.set(true);
    ring.await(() -> !x.isDeparting());
    xSeemsLast.set(false);
    ring.leave(y);
    ring.world.runFor(Duration.ofSeconds(20));
    dropAll(sent -> false);
    ap.heal();
    assertThat(ap.values(x, "k")).containsExactlyInAnyOrder("base", "only copy");
  }

  /** Its cached record lacks a write that the next leader took. */
  @Test
  void deposedLeaderCallsNoWriteSupersededThatItHasMissed() {
    start();
    DotSet first = DotSet.of(List.of(new DotSet.Run(7, 1, 1, 1)));
    assertThat(ring.run(owner, writeOfNode7(2, first))).isInstanceOf(CommandOutcome.Written.class);
    Host host = requireNonNull(owner.host());
    ap.split(List.of(owner));
    host.pause();
    ring.world.runFor(NOTICED);
    assertThat(ring.run(x, writeOfNode7(3, DotSet.EMPTY)))
        .isInstanceOf(CommandOutcome.Written.class);
    host.resume();
    ring.run(owner, writeOfNode7(4, DotSet.EMPTY));

    Values stale = ap.get(owner, "k");
    assertThat(texts(stale)).doesNotContain("write 3");
    ap.heal();
    ap.put(x, "k", "merged", stale.context());
    assertThat(ap.values(x, "k")).containsExactlyInAnyOrder("merged", "write 3");
  }

  /** As a node sends it whose earlier writes have all been answered. */
  private static Merge writeOfNode7(long counter, DotSet seen) {
    Sibling sibling = new Sibling(new Dot(7, counter), Bytes.utf8("write " + counter), 0);
    return new Merge(
        ApClient.key("k"), SiblingsFormat.write(new Siblings(List.of(sibling), seen)), false, 1);
  }

  @Test
  void hintsOfAStoreThatIsSetAsideAreHandedOff() {
    start();
    cutOff(x);
    ap.store(x, put("k", "only copy", "", 1));
    x.crash(Host.Crash.MACHINE);
    x.setStoreAside();
    ring.world.network().heal();
    ring.restart(x);
    ring.world.runFor(NOTICED);
    assertThat(ap.values(owner, "k")).containsExactlyInAnyOrder("base", "only copy");
  }

  @Test
  void relayHoldsNoHint() {
    start();
    Machine relay = ring.cluster.add();
    relay.start(Settings.builder().positions(0).build(), List.of(x.address()));
    ring.await(relay::isServing);
    ring.world.runFor(NOTICED);
    cutOff(relay, x, y);

    assertThat(ap.put(relay, "k", "relayed", "").hinted()).isTrue();
    assertThat(ap.holders()).containsExactlyInAnyOrder(x, y);
    assertThat(ap.values(relay, "k")).containsExactly("relayed");
  }

  @Test
  void holdersAreInDifferentZones() {
    ring = new TestRing(3, 1, Settings.builder().positions(4));
    for (String zone : List.of("a", "a", "a", "b", "b", "b")) {
      List<String> seeds = ring.cluster.addresses();
      Machine machine = ring.cluster.add();
      machine.locate(new Location(zone, "m" + seeds.size()));
      machine.start(ring.settings, seeds);
    }
    ring.heal();
    ap = new ApClient(ring);
    for (int i = 0; i < 8; i++) {
      Machine leader = ap.owner("key" + i);
      Machine through = ring.machine(leader.equals(ring.machine(0)) ? 1 : 0);
      dropAll(sent -> sent.message() instanceof Forward f && f.command() instanceof ApCommand);
      ap.put(through, "key" + i, "v", "");
      assertThat(ap.holders()).extracting(Machine::zoneName).doesNotHaveDuplicates().hasSize(2);
      dropAll(sent -> false);
      ap.heal();
    }
  }

  private void dropAll(Predicate<Envelope> doomed) {
    ring.world.network().setRewriter((from, to, sent) -> doomed.test(sent) ? null : sent);
  }
}
