package chord.sim.replay;

import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.port.Envelope;
import chord.core.port.Event;
import chord.core.ring.state.LookupResult;
import chord.sim.cluster.Machine;
import chord.sim.replay.Recording.Note;
import chord.sim.scenario.Scenario.Cue;
import chord.sim.scenario.ScenarioRun;
import chord.sim.scenario.Stage;
import chord.sim.world.World;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Records a scenario while it plays. It runs the world in short pieces, looks at the nodes between
 * them, and overhears the network. It sends and schedules nothing, so the run is the same as
 * without it.
 */
public final class Recorder implements ScenarioRun.Spectator {
  private final Stage stage;
  private final World world;
  private final long start;
  private final Duration resolution;
  private final int mostFacts;
  private final Roster roster = new Roster();
  private final RingLog ring;
  private final CopyLog copies;
  private final LookupLog lookups;
  private final Deque<Cue> cuesToCome;
  private final Set<String> recentEvents = new LinkedHashSet<>();
  private final List<Note> notes = new ArrayList<>();
  private long lastLook;

  /** Takes its first look at once, so the scenario must be just about to play. */
  public Recorder(Stage stage) {
    this(stage, ReplayLimits.FACTS);
  }

  Recorder(Stage stage, int mostFacts) {
    this.stage = stage;
    this.world = stage.cluster().world();
    this.start = world.nanoTime();
    this.resolution = ReplayLimits.resolution(stage.scenario());
    this.mostFacts = mostFacts;
    this.ring = new RingLog(stage, roster);
    this.copies = new CopyLog(stage, roster);
    this.lookups = new LookupLog(stage.scenario(), roster, this::millis);
    this.cuesToCome = new ArrayDeque<>(stage.scenario().cues());
    world.network().addObserver(this::onSend);
    stage.cluster().addListener(this::onEvent);
    ring.look(0);
    copies.look(0);
  }

  @Override
  public void runFor(Duration time) {
    long end = world.nanoTime() + time.toNanos();
    while (world.nanoTime() < end && !isFull()) {
      world.runFor(Duration.ofNanos(Math.min(resolution.toNanos(), end - world.nanoTime())));
      look();
    }
    if (world.nanoTime() < end) {
      world.runFor(Duration.ofNanos(end - world.nanoTime()));
    }
  }

  @Override
  public Consumer<LookupResult> onLookup(Machine origin, Point target) {
    return isFull() ? result -> {} : lookups.follow(origin, target);
  }

  /** Call it once the scenario has played. */
  public Recording recording() {
    long duration = stage.scenario().duration().toMillis();
    long end = isFull() ? lastLook : duration;
    return new Recording(
        duration,
        end,
        resolution.toMillis(),
        stage.scenario().replicas(),
        roster.names(),
        roster.places(),
        ring.states.upTo(end),
        ring.pointers.upTo(end),
        copies.copies.upTo(end),
        lookups.upTo(end),
        notes);
  }

  private void look() {
    lastLook = millis();
    ring.look(lastLook);
    copies.look(lastLook);
    long elapsed = world.nanoTime() - start;
    while (!cuesToCome.isEmpty() && cuesToCome.element().time().toNanos() <= elapsed) {
      notes.add(new Note(lastLook, cuesToCome.remove().label(), true));
    }
    recentEvents.forEach(text -> notes.add(new Note(lastLook, text, false)));
    recentEvents.clear();
  }

  private void onSend(String from, String to, Envelope envelope) {
    if (!isFull()) {
      copies.onSend(from, to, envelope);
      lookups.onSend(from, to, envelope);
    }
  }

  /** Notes the events that explain a change of pointers. */
  private void onEvent(Machine machine, Event event, Object subject) {
    if (isFull()) {
      return;
    }
    if (event == Event.PEER_SILENT && subject instanceof Peer peer) {
      recentEvents.add(
          machine + " gets no answer from " + peer.address() + ", and takes it for dead");
    } else if (event == Event.PEER_BACK && subject instanceof Peer peer) {
      recentEvents.add(machine + " hears from " + peer.address() + " again");
    } else if (event == Event.RING_MERGE && subject instanceof Position other) {
      recentEvents.add(machine + " learns of " + other.peer().address() + ", which it had skipped");
    }
  }

  private boolean isFull() {
    return ring.states.size() + ring.pointers.size() + copies.copies.size() + notes.size()
        >= mostFacts;
  }

  private long millis() {
    return (world.nanoTime() - start) / 1_000_000;
  }
}
