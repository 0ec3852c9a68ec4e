package chord.cli;

import static org.assertj.core.api.Assertions.assertThat;

import chord.proto.v1.DescribeResponse;
import chord.proto.v1.Finger;
import chord.proto.v1.LeaveResponse;
import chord.proto.v1.Member;
import chord.proto.v1.Neighbor;
import chord.proto.v1.PositionStatus;
import chord.proto.v1.StatusResponse;
import chord.proto.v1.Tolerance;
import io.grpc.Status;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RingCommandsTest extends CommandFixture {
  private static DescribeResponse ringOf(int nodes) {
    DescribeResponse.Builder ring = DescribeResponse.newBuilder().setHealthy(true).setReplicas(3);
    for (int i = 0; i < nodes; i++) {
      ring.addNodes(
          Member.newBuilder()
              .setId("id" + i)
              .setAddress("host:" + i)
              .setZone(i == 0 ? "" : "z" + i)
              .setMachine("host")
              .setPositions(16)
              .setKeys(1000L * i)
              .setBytes(1023L * i)
              .setHints(7L * i)
              .setShare(1.0 / nodes));
    }
    return ring.setCanLose(
            Tolerance.newBuilder().setSummary(nodes < 3 ? "nothing" : "any one node"))
        .build();
  }

  @Test
  void ringListsItsNodesAndSaysWhatItTolerates() {
    peer.ring = () -> ringOf(3).toBuilder().addWarnings("a call from another ring").build();
    assertThat(chord("ring").out())
        .isEqualTo(
            """
            ADDRESS  ID   POSITIONS  SHARE   STATE  ZONE  MACHINE  KEYS   SIZE     HINTS
            host:0   id0  16          33.3%  up     -     host     0      0 B      0
            host:1   id1  16          33.3%  up     z1    host     1,000  1023 B   7
            host:2   id2  16          33.3%  up     z2    host     2,000  2.0 KiB  14

            Healthy: 3 live nodes.
            With 3 copies of each key, the ring can now lose any one node.
            warning: a call from another ring
            """);

    peer.ring = () -> ringOf(2);
    assertThat(chord("ring").out()).contains("2 of 3 copies", "can now lose nothing.");

    Tolerance.Builder zoneOnly = Tolerance.newBuilder().setAnyZone(true).setSummary("any one zone");
    peer.ring = () -> ringOf(3).toBuilder().setCanLose(zoneOnly).build();
    assertThat(chord("ring").out()).contains("any one zone, but not a machine");
  }

  @Test
  void ringNeverAdvisesRunningItself() {
    peer.ring = () -> ringOf(1);
    Run unhealthy = chord("ring", "--expect-nodes", "2");
    peer.describeError = Status.UNAVAILABLE.withDescription("still joining");
    Run refused = chord("ring", "--timeout", "500ms");

    unhealthy.failsWith(4, "add --wait");
    refused.failsWith(4, "still joining", "another node");
    assertThat(unhealthy.err() + refused.err()).doesNotContain("chord ring");
  }

  @Test
  void ringAdvisesStartingNodesOnlyIfSomeAreMissing() {
    peer.ring = () -> ringOf(2).toBuilder().setHealthy(false).addProblems("a move").build();

    assertThat(chord("ring").err()).contains("add --wait").doesNotContain("Start");
    chord("ring", "--expect-nodes", "3").failsWith(4, "Start any node that is down");
  }

  @Test
  void ringWithAnotherNumberOfNodesThanExpectedIsNotHealthy() {
    peer.ring = () -> ringOf(1);

    Run run = chord("ring", "--expect-nodes", "2", "--json");

    run.failsWith(4, "not healthy");
    assertThat(run.bytes().toStringUtf8())
        .isEqualTo(
            """
            {"healthy":false,"replicas":3,"nodes":[{"id":"id0","address":"host:0",\
            "zone":null,"machine":"host","positions":16,\
            "share":1.0,"keys":0,"bytes":0,"hints":0,"hint_bytes":0,"joining":false,"leaving":false}],"down":[],"majority_lost":false,"can_lose":"nothing",\
            "problems":["expected 2 nodes, found 1"],"warnings":[]}
            """);
  }

  @Test
  void ringWaitsForTheExpectedNodes() {
    AtomicInteger nodes = new AtomicInteger();
    peer.ring = () -> ringOf(nodes.incrementAndGet());

    assertThat(chord("ring", "--wait", "60s", "--expect-nodes", "3").out()).contains("3 live");
  }

  @Test
  void lookupPassesItsModeOn() {
    assertThat(chord("lookup", "k", "--mode", "iterative", "--json").out())
        .isEqualTo(
            """
            {"point":"ab","owner":"b:1","hops":1,"path":["a:1"],"replicas":["b:1"]}
            """);
  }

  @Test
  void statusShowsTheSlotsThatEachFingerFills() {
    Neighbor near = Neighbor.newBuilder().setPoint("2".repeat(40)).setAddress("b:1").build();
    Neighbor far = Neighbor.newBuilder().setPoint("9".repeat(40)).setAddress("c:1").build();
    peer.status =
        StatusResponse.newBuilder()
            .addPositions(
                PositionStatus.newBuilder()
                    .setPoint("1".repeat(40))
                    .addSuccessors(near)
                    .addFingers(Finger.newBuilder().setTarget(near))
                    .addFingers(Finger.newBuilder().setFirstSlot(157).setTarget(far)))
            .build();

    assertThat(chord("status").out())
        .endsWith(
            """
            POSITION     PREDECESSOR  SUCCESSORS    SLOTS    FINGERS
            11111111 #0  unknown      22222222 b:1  0-156    22222222 b:1
                                                    157-159  99999999 c:1
            """);
    assertThat(chord("status", "--json").out())
        .contains("\"predecessor\":null", "\"first_slot\":157");
  }

  @Test
  void leaveOutlastsTheTimeoutWhileItMakesProgress() {
    AtomicInteger held = new AtomicInteger(13);
    peer.leave =
        () ->
            LeaveResponse.newBuilder()
                .setRangesHeld(held.decrementAndGet())
                .setDone(held.get() == 0)
                .build();

    assertThat(chord("leave", "--timeout", "2s").out()).contains("has left");
  }

  @Test
  void leaveGivesUpWithoutProgress() {
    peer.leave = () -> LeaveResponse.newBuilder().setRangesHeld(7).build();

    chord("leave", "--timeout", "2s").failsWith(4, "still holds 7 ranges");
  }

  @Test
  void leaveRefusesAChoiceOfPeers() {
    chord("leave", "--peer", peer.address() + ",127.0.0.1:0").failsWith(2, "exactly one peer");
  }
}
