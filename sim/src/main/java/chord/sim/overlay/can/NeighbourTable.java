package chord.sim.overlay.can;

import chord.sim.overlay.Endpoint;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A node's coordinate routing table: what it last heard of each neighbour. */
final class NeighbourTable {
  /**
   * @param confirmed whether the claim is the neighbour's own word. No other is passed on, so that
   *     the news of a dead node dies out
   * @param around the neighbour's own neighbours, who will contend for its zones if it dies
   */
  record Entry(Claim claim, boolean confirmed, List<Claim> around, long heardAt) {}

  private final Endpoint clock;
  private final Map<CanNode, Entry> entries = new LinkedHashMap<>();

  NeighbourTable(Endpoint clock) {
    this.clock = clock;
  }

  void confirm(Claim claim, List<Claim> around) {
    entries.put(claim.node(), new Entry(claim, true, around, clock.nanoTime()));
  }

  void addHearsay(Claim claim) {
    entries.put(claim.node(), new Entry(claim, false, List.of(), clock.nanoTime()));
  }

  @Nullable Entry remove(CanNode node) {
    return entries.remove(node);
  }

  void retain(Predicate<Claim> isNeighbour) {
    entries.values().removeIf(entry -> !isNeighbour.test(entry.claim()));
  }

  boolean contains(CanNode node) {
    return entries.containsKey(node);
  }

  /** The version that the node itself has last told, or zero. */
  int versionOf(CanNode node) {
    Entry entry = entries.get(node);
    return entry != null && entry.confirmed() ? entry.claim().version() : 0;
  }

  Iterable<Entry> entries() {
    return entries.values();
  }

  List<Claim> claims() {
    return entries.values().stream().map(Entry::claim).toList();
  }

  List<Claim> confirmedClaims() {
    return entries.values().stream().filter(Entry::confirmed).map(Entry::claim).toList();
  }

  List<Zone> zones() {
    return entries.values().stream().flatMap(entry -> entry.claim().zones().stream()).toList();
  }

  /** Those not heard from for this long, not counting the time before {@code since}. */
  List<CanNode> silent(Duration time, long since) {
    return entries.values().stream()
        .filter(entry -> clock.nanoTime() - Math.max(since, entry.heardAt()) > time.toNanos())
        .map(entry -> entry.claim().node())
        .toList();
  }
}
