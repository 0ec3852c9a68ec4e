package chord.sim.replay;

import chord.sim.scenario.Pointer;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonFormat.Shape;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run as the page reads it, in recording.js. It is not a series of snapshots but a set of facts,
 * each with the time in which it held, so a quiet ring takes no room however long it runs.
 *
 * <p>Times are milliseconds of the scenario's clock. A node or a position is its index in {@code
 * nodes} or {@code positions}, and a point is a share of the circle. The numerous records are
 * written as arrays.
 *
 * @param end the scenario's duration, unless the recording was full before that
 * @param resolution the time between two looks at the ring
 * @param nodes their names
 */
public record Recording(
    long duration,
    long end,
    long resolution,
    int replicas,
    List<String> nodes,
    List<Place> positions,
    List<Held<NodeState>> states,
    List<Held<Link>> pointers,
    List<Held<Copies>> copies,
    List<Lookup> lookups,
    List<Note> notes) {

  /** Whether there was too much to record it all. */
  public boolean endsEarly() {
    return end < duration;
  }

  /** A fact, true from one time until just before another. */
  @JsonFormat(shape = Shape.ARRAY)
  @JsonPropertyOrder({"since", "until", "fact"})
  record Held<T>(long since, long until, T fact) {}

  record Place(int node, double point) {}

  /** What a machine's process is doing. */
  enum Status {
    JOINING,
    SERVING,
    /** It is leaving or stopping. */
    DEPARTING,
    DEPARTED,
    CRASHED
  }

  record NodeState(int node, Status status, boolean onRing, boolean cutOff) {}

  /** A {@link Pointer}. Its kind is the first letter of that kind's name. */
  @JsonFormat(shape = Shape.ARRAY)
  @JsonPropertyOrder({"kind", "slot", "from", "to", "should"})
  record Link(char kind, int slot, int from, int to, int should) {}

  /**
   * The nodes that hold a range's copies.
   *
   * @param keys how many of the scenario's keys lie in the range
   * @param newcomers during a move, the node that is getting a copy
   */
  @JsonFormat(shape = Shape.ARRAY)
  @JsonPropertyOrder({"first", "last", "keys", "holders", "newcomers"})
  record Copies(
      float first, float last, int keys, List<Integer> holders, List<Integer> newcomers) {}

  /**
   * One of the scenario's lookups.
   *
   * @param origin the position that it starts from
   * @param owner the position that answered; null if the lookup failed
   */
  record Lookup(
      long start, long end, double target, int origin, List<Hop> hops, @Nullable Integer owner) {}

  /**
   * One message that hands a lookup on.
   *
   * @param arrived whether it ever did
   */
  record Hop(long sent, int from, int to, boolean arrived) {}

  /**
   * Something that happened at one time.
   *
   * @param action whether it is one of the scenario's actions, in its author's words
   */
  record Note(long time, String text, boolean action) {}
}
