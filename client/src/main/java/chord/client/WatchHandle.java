package chord.client;

/** The way to end a watch. */
public interface WatchHandle extends AutoCloseable {
  /** Ends the watch, whose last event is {@link WatchEvent.Ended}. Safe from any thread. */
  @Override
  void close();
}
