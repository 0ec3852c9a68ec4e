package chord.core.replication;

import chord.core.id.Bytes;
import org.jspecify.annotations.Nullable;

/** What a client asks of the ring. The leader of its point carries it out. */
public sealed interface Command {
  /** The key that it is about, or starts at. */
  Key key();

  /** A linearizable read. Gives {@code Found} or {@code NotFound}. */
  record Get(Key key) implements Command {}

  /** Reads the newest of the copies within reach. Gives {@code Found} or {@code NotFound}. */
  record GetEventual(Key key) implements Command {}

  /** A put, or with no value a delete. Gives {@code Written} or {@code Mismatch}. */
  record Update(Key key, @Nullable Value value, Condition condition) implements Command {}

  /** Reads one page of plain keys in ring order, each linearizably. Gives {@code Listing}. */
  record ListFrom(Key key, Bytes prefix) implements Command {}

  /** Asks which nodes hold the key's copies. Gives {@code Copies}. */
  record FindCopies(Key key) implements Command {}
}
