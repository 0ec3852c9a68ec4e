package chord.server;

/** How an {@link Incarnation} ended. */
sealed interface Ending {
  /** It was asked to stop, or has left its ring. */
  record Stopped() implements Ending {}

  record Failed(ServerException failure) implements Ending {}

  /** Its store is rolled back or damaged, and must never vote again. */
  record StoreUnfit(String reason) implements Ending {}
}
