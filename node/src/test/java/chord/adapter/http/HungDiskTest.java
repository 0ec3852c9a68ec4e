package chord.adapter.http;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.node.NodeLoad;
import chord.core.node.NodeMessage.Report;
import chord.core.node.Vitals;
import chord.core.replication.NodeStatus;
import chord.core.watch.WatchLoad;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class HungDiskTest {
  @Test
  void nodeWithAHungDiskIsNeitherHealthyNorReady() {
    assertThat(Site.liveness(vitals(true)).status()).isEqualTo(503);
    assertThat(Site.obstacle(vitals(true))).contains("the disk has hung: it finishes no write");
    assertThat(Site.liveness(vitals(false)).status()).isEqualTo(200);
  }

  private static Optional<Vitals> vitals(boolean diskStalled) {
    NodeLoad load = new NodeLoad(0, 0, 0, 0, 0, 0, 0, diskStalled, 0, 0, 0, 0);
    Peer peer = new Peer(new NodeId(1), "a:1", 1);
    Report report =
        new Report(
            peer,
            NodeStatus.ACTIVE,
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            3,
            0,
            load);
    return Optional.of(
        new Vitals(report, null, false, 0, List.of(), 0, WatchLoad.NONE, 0, 3, false));
  }
}
