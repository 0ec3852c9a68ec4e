package chord.sim.cluster;

import static chord.core.shared.SharedRecord.USERS;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.port.Event;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.ReplicaMessage;
import chord.core.replication.Stamp;
import chord.core.shared.EditResult;
import chord.core.shared.SharedCopy;
import chord.core.shared.SharedMessage;
import chord.core.shared.SharedRecord;
import chord.sim.world.Disk;
import chord.sim.world.Host.Crash;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class SharedRecordsTest {
  /** The content need not be a list of users, which a node must survive too. */
  private static final SharedRecord RECORD = USERS;

  private static final Settings RELAY = Settings.builder().positions(0).build();

  private final TestRing ring = TestRing.of(1, 5);

  @Test
  void editsThatRaceAreAllAppliedAndReachEveryNode() {
    List<EditResult> results = new ArrayList<>();
    ring.cluster.machines().forEach(machine -> startEdit(machine, append("x"), results));
    ring.await(() -> results.size() == 5);
    ring.world.runFor(ring.settings.probeTimeout().dividedBy(10));

    assertThat(results).containsOnly(new EditResult.Changed());
    assertEveryNodeHas("xxxxx");
  }

  @Test
  void leaderThatRereadsTheRecordsAfterATakeoverTakesNoRoomFromClients() {
    Machine leader =
        ring.cluster.machines().stream()
            .filter(machine -> machine.owns(RECORD.key().point()))
            .findFirst()
            .orElseThrow();
    List<Integer> requestsMeanwhile = new ArrayList<>();
    ring.world
        .network()
        .addObserver(
            (from, to, sent) -> {
              if (sent.message() instanceof ReplicaMessage.Read read
                  && read.key().equals(RECORD.key())) {
                ring.cluster
                    .serving()
                    .forEach(
                        machine ->
                            requestsMeanwhile.add(machine.node().report().load().requests()));
              }
            });

    leader.crash(Crash.PROCESS);
    ring.await(() -> !requestsMeanwhile.isEmpty());

    assertThat(requestsMeanwhile).containsOnly(0);
  }

  @Test
  void editThatChangesNothingOrIsTooLargeWritesNothing() {
    Bytes huge = Bytes.wrap(new byte[SharedRecord.MAX_BYTES + 1]);

    assertThat(edit(ring.machine(0), present -> present)).isEqualTo(new EditResult.Unchanged());
    assertThat(edit(ring.machine(0), present -> huge)).isInstanceOf(EditResult.Refused.class);
    assertThat(holders()).isEmpty();
  }

  @Test
  void nodeThatJoinsOrRestartsHasTheRecordBeforeItServes() {
    Machine restarted = ring.machine(4);
    restarted.crash(Crash.PROCESS);
    edit(ring.machine(0), append("a"));
    dropAnnouncements();

    ring.restart(restarted);
    assertThat(read(restarted)).isEqualTo("a");
    for (int positions : List.of(0, 4)) {
      Machine joiner = ring.cluster.add();
      joiner.start(Settings.builder().positions(positions).build(), List.of("n0"));
      ring.await(() -> joiner.node() != null);
      assertThat(read(joiner)).isEqualTo("a");
    }
  }

  @Test
  void nodeThatRestartsWithNobodyInReachHasItsOwnCopy() {
    edit(ring.machine(0), append("a"));
    ring.world.runFor(ofSeconds(1));
    ring.cluster.machines().forEach(machine -> machine.crash(Crash.PROCESS));

    ring.restart(ring.machine(3));

    assertThat(read(ring.machine(3))).isEqualTo("a");
  }

  @Test
  void nodeWhosePeersAreAllGoneFetchesTheRecordFromASeedBeforeItServes() {
    Machine relay = addRelay();
    relay.crash(Crash.PROCESS);
    List<Machine> remembered = ring.cluster.serving();
    ring.cluster.add().start(ring.settings, List.of("n0"));
    ring.await(() -> ring.machine(6).node() != null);
    edit(ring.machine(6), append("a"));
    remembered.forEach(machine -> machine.crash(Crash.PROCESS));
    dropAnnouncements();

    relay.start(RELAY, List.of("n6"));
    ring.await(() -> relay.node() != null);

    assertThat(read(relay)).isEqualTo("a");
  }

  @Test
  void editCountsThoughTheKeyWasRestoredToBeforeANodesCopy() {
    List<Machine> members = ring.cluster.serving();
    Machine relay = addRelay();
    ring.cluster.machines().forEach(machine -> machine.crash(Crash.PROCESS));
    List<Disk> snapshots = members.stream().map(machine -> machine.disk().snapshot()).toList();
    for (String text : List.of("a", "b")) {
      restartAll(members, relay);
      edit(relay, append(text));
      ring.world.runFor(ofSeconds(1));
      ring.cluster.machines().forEach(machine -> machine.crash(Crash.PROCESS));
    }
    members.forEach(machine -> machine.restore(snapshots.get(members.indexOf(machine))));
    restartAll(members, relay);

    assertThat(edit(relay, append("c"))).isEqualTo(new EditResult.Changed());
    ring.world.runFor(ofSeconds(1));

    assertEveryNodeHas("abc");
  }

  @Test
  void missedChangeArrivesWithinSecondsAlsoAtARelay() {
    addRelay();
    dropAnnouncements();
    edit(ring.machine(0), append("a"));
    ring.world.runFor(ofSeconds(1));
    assertThat(read(ring.machine(5))).isEmpty();

    ring.world.network().setRewriter((from, to, envelope) -> envelope);
    ring.world.runFor(ofSeconds(4));

    assertEveryNodeHas("a");
  }

  @Test
  void changeSpreadsThoughItsEditorCrashedBeforeTheAnswer() {
    Machine editor =
        ring.cluster.machines().stream()
            .filter(machine -> !machine.owns(RECORD.key().point()))
            .findFirst()
            .orElseThrow();
    List<EditResult> results = new ArrayList<>();
    startEdit(editor, append("a"), results);
    ring.await(() -> !holders().isEmpty());
    editor.crash(Crash.PROCESS);
    ring.world.runFor(ofSeconds(5));

    assertThat(results).isEmpty();
    assertEveryNodeHas("a");
  }

  @Test
  void losingEveryHolderOfTheKeyStopsOnlyChangesAndRecoveryLosesNothing() {
    edit(ring.machine(0), append("a"));
    ring.world.runFor(ofSeconds(1));
    Disasters disasters = new Disasters(ring);
    List<Machine> lost = disasters.lose(holders());

    assertThat(edit(ring.machine(0), append("b"))).isInstanceOf(EditResult.Refused.class);
    disasters.recover(lost);
    ring.heal();
    assertEveryNodeHas("a");
    edit(ring.machine(0), append("c"));
    ring.world.runFor(ofSeconds(1));

    assertEveryNodeHas("ac");
  }

  @Test
  void storeThatWasSetAsideGivesItsCopyToTheNextOne() {
    edit(ring.machine(0), append("a"));
    ring.world.runFor(ofSeconds(1));
    ring.cluster.machines().forEach(machine -> machine.crash(Crash.PROCESS));
    ring.machine(3).setStoreAside();

    ring.restart(ring.machine(3));

    assertThat(ring.cluster.count(Event.FOUNDED)).isOne();
    assertThat(read(ring.machine(3))).isEqualTo("a");
  }

  @Test
  void idleNodeSendsOneSmallMessageInTwoSeconds() {
    edit(ring.machine(0), append("a"));
    ring.world.runFor(ofSeconds(5));

    assertThat(ring.countSent(SharedMessage.class, ofSeconds(20))).isEqualTo(5 * 10);
  }

  @Test
  void contentShowsInNoListingAndNoText() {
    edit(ring.machine(0), append("secret"));

    for (Key from = Key.firstAt(Point.ZERO); from != null; ) {
      var page = (CommandOutcome.Listing) ring.run(new Command.ListFrom(from, Bytes.EMPTY));
      assertThat(page.records()).isEmpty();
      from = page.next();
    }
    SharedCopy copy = new SharedCopy(RECORD, new Stamp(1), Bytes.utf8("secret"));
    assertThat(new SharedMessage.Newer(List.of(copy), true).toString()).doesNotContain("secret");
    assertThat(ring.run(new Command.Get(RECORD.key())).toString()).doesNotContain("secret");
  }

  private Machine addRelay() {
    Machine relay = ring.cluster.add();
    relay.start(RELAY, List.of("n0"));
    ring.heal();
    return relay;
  }

  private void restartAll(List<Machine> members, Machine relay) {
    members.forEach(ring::restart);
    relay.start(RELAY, List.of("n0"));
    ring.heal();
  }

  private static UnaryOperator<Bytes> append(String text) {
    return present -> Bytes.utf8(present + text);
  }

  private static void startEdit(Machine at, UnaryOperator<Bytes> edit, List<EditResult> results) {
    at.call(node -> node.shared().edit(RECORD, edit, TestRing.TIMEOUT, results::add));
  }

  private EditResult edit(Machine at, UnaryOperator<Bytes> edit) {
    List<EditResult> result = new ArrayList<>();
    startEdit(at, edit, result);
    ring.await(() -> !result.isEmpty());
    return result.get(0);
  }

  private static String read(Machine machine) {
    return machine.node().shared().read(RECORD).toString();
  }

  private void assertEveryNodeHas(String content) {
    assertThat(ring.cluster.serving()).extracting(SharedRecordsTest::read).containsOnly(content);
  }

  private List<Machine> holders() {
    return ring.cluster.machines().stream()
        .filter(machine -> machine.records().stream().anyMatch(r -> r.key().equals(RECORD.key())))
        .toList();
  }

  private void dropAnnouncements() {
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                envelope.message() instanceof SharedMessage.Announce ? null : envelope);
  }
}
