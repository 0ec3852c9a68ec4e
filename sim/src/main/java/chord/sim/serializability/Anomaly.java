package chord.sim.serializability;

/**
 * Evidence that a history is not strictly serializable.
 *
 * @param name as Adya and Elle call it, such as {@code G1a} or {@code G-single-realtime}
 * @param evidence a few lines for people
 */
public record Anomaly(String name, String evidence) {
  Anomaly seenBy(ListTransaction reader) {
    return new Anomaly(name, evidence + "\n  seen by " + reader);
  }

  public String describe() {
    return "Not strictly serializable (" + name + "): " + evidence;
  }
}
