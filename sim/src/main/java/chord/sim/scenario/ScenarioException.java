package chord.sim.scenario;

/** A scenario cannot be run as it is written. The message is meant for its author. */
public final class ScenarioException extends RuntimeException {
  public ScenarioException(String message) {
    super(message);
  }

  ScenarioException atLine(int line) {
    return new ScenarioException("line " + line + ": " + getMessage());
  }
}
