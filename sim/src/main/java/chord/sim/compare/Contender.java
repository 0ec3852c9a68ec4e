package chord.sim.compare;

import chord.core.Settings;
import chord.sim.overlay.Overlay;
import chord.sim.overlay.ProtocolOverlay;
import chord.sim.overlay.can.Can;
import chord.sim.overlay.kademlia.Kademlia;
import chord.sim.overlay.pastry.Pastry;
import chord.sim.overlay.tapestry.Tapestry;
import chord.sim.routing.ChordOverlay;
import chord.sim.routing.RoutingRing;
import chord.sim.world.World;
import java.util.List;
import java.util.function.Function;

/** An overlay with its parameters chosen, which can be made anew in any world. */
record Contender(String name, Function<World, Overlay> create) {
  static final int SUCCESSORS = 8;

  static final Contender CHORD = of(RoutingRing.paperSettings(1, SUCCESSORS));
  static final Contender KADEMLIA = of(Kademlia.Parameters.DEFAULT);
  static final Contender PASTRY = of(Pastry.Parameters.DEFAULT);
  static final Contender TAPESTRY = of(Tapestry.Parameters.DEFAULT);
  static final Contender CAN = of(Can.Parameters.DEFAULT);

  /** Each with the defaults of {@code chord-sim lookups}. */
  static final List<Contender> ALL = List.of(CHORD, KADEMLIA, PASTRY, TAPESTRY, CAN);

  static Contender of(Settings.Builder chord) {
    Settings settings = chord.build();
    return new Contender("chord", world -> new ChordOverlay(new RoutingRing(world, settings)));
  }

  static Contender of(Kademlia.Parameters chosen) {
    return new Contender("kademlia", world -> new ProtocolOverlay<>(world, new Kademlia(chosen)));
  }

  static Contender of(Pastry.Parameters chosen) {
    return new Contender("pastry", world -> new ProtocolOverlay<>(world, new Pastry(chosen)));
  }

  static Contender of(Tapestry.Parameters chosen) {
    return new Contender("tapestry", world -> new ProtocolOverlay<>(world, new Tapestry(chosen)));
  }

  static Contender of(Can.Parameters chosen) {
    return new Contender("can", world -> new ProtocolOverlay<>(world, new Can(chosen)));
  }

  Overlay computed(World world, int nodes) {
    Overlay overlay = create.apply(world);
    overlay.assumeConverged(nodes, () -> {});
    return overlay;
  }
}
