package chord.adapter.http;

/** Fails the future of a question that the node cannot answer just now. The message says why. */
final class Unanswered extends RuntimeException {
  Unanswered(String reason) {
    super(reason, null, false, false);
  }
}
