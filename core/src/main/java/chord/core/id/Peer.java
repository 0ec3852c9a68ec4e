package chord.core.id;

import java.util.List;

/**
 * A node, with a hint of where to find it. Only the id says who it is.
 *
 * @param generation how often the node has started; of two hints, the later generation's is better
 */
public record Peer(NodeId id, String address, int generation) {
  public boolean is(Peer other) {
    return id.equals(other.id);
  }

  /** Goes by index, since each round asks this many times, and an iterator would be allocated. */
  public boolean isAmong(List<Peer> peers) {
    for (int i = 0; i < peers.size(); i++) {
      if (is(peers.get(i))) {
        return true;
      }
    }
    return false;
  }

  @Override
  public String toString() {
    return address + " (" + id.toString().substring(0, 8) + ")";
  }
}
