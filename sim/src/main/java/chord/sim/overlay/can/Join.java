package chord.sim.overlay.can;

import static chord.sim.overlay.Traffic.Purpose.UPKEEP;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/**
 * A newcomer's way in (section 2.2 of the paper). It routes to a random point, whose occupant hands
 * it half of the zone and names its neighbours. Both then tell those neighbours.
 */
record Join(CanNode newcomer, boolean evenSplits, Supplier<CanNode> members, Runnable joined) {
  private static final Duration RETRY = Duration.ofSeconds(1);

  void start() {
    long point = newcomer.endpoint.random().nextLong();
    newcomer.findOwner(members.get(), point, owner -> ask(owner, point, evenSplits), this::retry);
  }

  /** The node with the largest volume: the occupant, unless a neighbour has more. */
  static CanNode largest(Claim own, List<Claim> neighbours) {
    Claim largest = neighbours.stream().max(Comparator.comparingDouble(Claim::volume)).orElse(own);
    return (largest.volume() > own.volume() ? largest : own).node();
  }

  private void retry() {
    newcomer.endpoint.after(RETRY, this::start);
  }

  private void ask(CanNode occupant, long point, boolean mayRefer) {
    newcomer.endpoint.sendAcked(
        occupant.endpoint, UPKEEP, 1, () -> answer(occupant, point, mayRefer), this::retry);
  }

  /** Runs at the occupant. */
  private void answer(CanNode occupant, long point, boolean mayRefer) {
    List<Claim> around = new ArrayList<>(occupant.neighbours().claims());
    CanNode chosen = mayRefer ? largest(occupant.claim(), around) : occupant;
    if (occupant.claim().zones().isEmpty()) {
      reply(occupant, 0, this::retry);
    } else if (!chosen.equals(occupant)) {
      reply(occupant, 1, () -> ask(chosen, point, false));
    } else {
      List<Zone> half = List.of(occupant.split(newcomer, point));
      around.add(occupant.claim());
      reply(
          occupant,
          1 + Claim.ids(around),
          () -> {
            newcomer.grow(half, around);
            joined.run();
          });
      occupant.neighbours().addHearsay(new Claim(newcomer, half, 0));
      occupant.announce();
    }
  }

  private void reply(CanNode occupant, int ids, Runnable onArrival) {
    occupant.endpoint.send(newcomer.endpoint, UPKEEP, ids, onArrival);
  }
}
