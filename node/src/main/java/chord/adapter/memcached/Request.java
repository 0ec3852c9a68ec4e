package chord.adapter.memcached;

import chord.core.replication.Command;
import chord.core.replication.Outcome;
import java.util.function.Consumer;
import java.util.function.Function;

/** What a client's line asks for. A retrieval of many keys is many requests. */
sealed interface Request {
  /** Whether the next request comes from the same line. */
  default boolean continues() {
    return false;
  }

  /** Needs only an answer. */
  record Say(Reply reply) implements Request {}

  /** An answer, and then the end of the connection. */
  record Quit(Reply reply) implements Request {}

  /**
   * Needs a command carried out.
   *
   * @param fetches whether the reply may carry a stored value, of any size
   */
  record Ask(Command command, Function<Outcome, Reply> wording, boolean fetches, boolean continues)
      implements Request {
    Ask(Command command, Function<Outcome, Reply> wording) {
      this(command, wording, false, false);
    }
  }

  /** Starts when all before it have ended, and holds back all behind it. */
  record Alone(Consumer<Consumer<Reply>> work) implements Request {}
}
