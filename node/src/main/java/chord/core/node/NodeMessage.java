package chord.core.node;

import chord.core.id.Peer;
import chord.core.id.RangeMap.Run;
import chord.core.port.Message;
import chord.core.replication.Group;
import chord.core.replication.Standing;
import chord.core.replication.leader.Leader.Led;
import chord.core.ring.Table;
import java.util.List;

/** The messages of a survey. */
public sealed interface NodeMessage extends Message {
  /** Asks for a {@link Report}. */
  record Inspect() implements NodeMessage {}

  /**
   * One node's state.
   *
   * @param tables one for each position; none while the node is off the ring
   * @param held the ranges whose groups, as installed here, include this node
   */
  record Report(
      Peer peer,
      Standing standing,
      List<Table> tables,
      List<Led> led,
      List<Run<Group>> held,
      List<String> warnings)
      implements NodeMessage {}
}
