package chord.core.ring;

import chord.core.id.Peer;
import chord.core.rpc.Contacts;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage.Quiet;
import java.util.stream.Stream;

/**
 * Warns the neighbours of a node that has gone quiet.
 *
 * <p>An arc fails over only when its predecessor, its successor and a quorum of its copies have
 * each found the owner silent. Left to themselves they would find out one after the other, each
 * after a probe timeout of its own. Warned, they wait side by side.
 */
public final class Alarm implements Contacts.Listener {
  private final Rpc rpc;
  private final Ring ring;
  private final Locator locator;

  public Alarm(Rpc rpc, Ring ring, Locator locator) {
    this.rpc = rpc;
    this.ring = ring;
    this.locator = locator;
  }

  @Override
  public void onQuiet(Peer quiet) {
    Stream<Neighbours> ahead =
        ring.tables().stream()
            .filter(table -> table.successor().peer().is(quiet))
            .map(Neighbours::of);
    Stream<Neighbours> owned = locator.lately().filter(arc -> arc.position().peer().is(quiet));
    int copies = rpc.charter().replicas();
    Stream.concat(
            ahead.flatMap(table -> table.successors().stream().limit(copies + 1L)),
            owned.flatMap(
                arc ->
                    Stream.concat(
                        Stream.of(arc.predecessor()), arc.successors().stream().limit(copies))))
        .map(position -> rpc.contacts().freshest(position.peer()))
        .filter(peer -> !peer.is(quiet) && !peer.is(rpc.self()) && !rpc.contacts().isSilent(peer))
        .distinct()
        .toList()
        .forEach(neighbour -> rpc.tell(neighbour, new Quiet(quiet)));
  }
}
