package chord.sim.replay;

import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.port.Envelope;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.ReplicaMessage.Install;
import chord.core.rpc.RpcMessage.Ack;
import chord.sim.replay.Recording.Copies;
import chord.sim.scenario.Stage;
import chord.sim.world.Network;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Records which nodes hold each range: the newest group that any replica has stored. It learns of
 * that from the acknowledgements of installs, which is far cheaper than reading every disk.
 */
final class CopyLog implements Network.Observer {
  final FactLog<Copies> copies = new FactLog<>();

  private final Roster roster;
  private final List<Point> keys;
  private final RangeMap<Group> groups;
  private final Map<Call, Install> unanswered = new HashMap<>();
  private boolean changed = true;

  CopyLog(Stage stage, Roster roster) {
    this.roster = roster;
    this.keys = stage.keys().stream().map(Key::point).sorted().toList();
    this.groups = stage.cluster().newestGroups();
  }

  @Override
  public void onSend(String from, String to, Envelope envelope) {
    if (envelope.message() instanceof Install install) {
      unanswered.put(Call.of(from, to, envelope), install);
    } else if (envelope.isReply()) {
      Install install = unanswered.remove(Call.of(from, to, envelope));
      if (install != null && envelope.message() instanceof Ack) {
        groups.update(install.range(), install.group()::orNewer);
        changed = true;
      }
    }
  }

  void look(long now) {
    if (changed) {
      changed = false;
      copies.update(0, groups.runs().stream().map(this::copiesOf).toList(), now);
    }
  }

  private Copies copiesOf(RangeMap.Run<Group> run) {
    Range range = run.range();
    return new Copies(
        (float) range.first().fraction(),
        (float) range.last().fraction(),
        keysBefore(range.last()) - keysBefore(range.first()),
        nodes(run.value().old()),
        nodes(run.value().newcomers()));
  }

  /** A range ends at a node's position, which no key's point equals. */
  private int keysBefore(Point point) {
    return -Collections.binarySearch(keys, point) - 1;
  }

  private List<Integer> nodes(List<Peer> peers) {
    return peers.stream().map(peer -> roster.node(peer.address())).sorted().toList();
  }
}
