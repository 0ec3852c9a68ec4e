package chord.core.id;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * A node, with a hint of where to find it. Only the id says who it is.
 *
 * @param generation how often the node has started; of two hints, the later generation's is better
 * @param location where that generation runs
 */
public record Peer(NodeId id, String address, int generation, Location location) {
  /** A node in no zone, whose address names its machine. */
  public Peer(NodeId id, String address, int generation) {
    this(id, address, generation, Location.UNNAMED);
  }

  /** Empty if the node is in no known zone. */
  public String zone() {
    return location.zone();
  }

  /** The name that its operator gave, or else the host of its address. */
  public String machine() {
    if (!location.machine().isEmpty()) {
      return location.machine();
    }
    int colon = address.lastIndexOf(':');
    return (colon < 0 ? address : address.substring(0, colon)).toLowerCase(Locale.ROOT);
  }

  /** Whether the two are in one zone or on one machine. */
  public boolean failsWith(Peer other) {
    return (location.hasZone() && zone().equals(other.zone())) || machine().equals(other.machine());
  }

  /** Where this generation's counters start: above any number that an earlier one has reached. */
  public long firstSerialNumber() {
    return (long) generation << 40;
  }

  @SuppressWarnings("ReferenceEquality") // A short cut, which spares loading both ids.
  public boolean is(Peer other) {
    return this == other || id.equals(other.id);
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

  /** The peers as a message names them. */
  public static String names(List<Peer> peers) {
    return peers.stream().map(Peer::toString).collect(Collectors.joining(", "));
  }

  @Override
  public String toString() {
    return address + " (" + id.toString().substring(0, 8) + ")";
  }
}
