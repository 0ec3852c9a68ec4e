package chord.core.replication;

import chord.core.id.Bytes;
import org.jspecify.annotations.Nullable;

/** What a client asks of the ring. The leader of its point carries it out. */
public sealed interface Command {
  /** The key that it is about, or starts at. */
  Key key();

  /** Whether it may change the key, and so must never be run twice. */
  default boolean isWrite() {
    return this instanceof Update || this instanceof Modify;
  }

  /** Whether its leader gets all of its time. Any other is sent again after a round's time. */
  default boolean isAwaitedToTheEnd() {
    return isWrite();
  }

  /**
   * What its outcome may bring back from the store, and so which {@link ReadBudget} it draws on.
   */
  enum Fetches {
    NOTHING,
    VALUE,
    PAGE,
    /** What other commands fetch for it, so it cannot share a budget with them. */
    RESULTS
  }

  default Fetches fetches() {
    if (this instanceof Modify modify) {
      return modify.edit() instanceof Edit.Touch touch && touch.withBytes()
          ? Fetches.VALUE
          : Fetches.NOTHING;
    } else if (this instanceof Get || this instanceof GetEventual) {
      return Fetches.VALUE;
    }
    return this instanceof ListFrom || this instanceof ListSpan ? Fetches.PAGE : Fetches.NOTHING;
  }

  /**
   * What an {@link Allowance} charges it: the bytes that it carries, and a small answer unless it
   * is an update. Larger answers come out of a {@link ReadBudget}.
   */
  default int weight(int smallRead) {
    if (this instanceof Update update) {
      return KeyRecord.weight(key(), update.value());
    }
    if (this instanceof ListNames list) {
      return list.span().bytes();
    }
    int carried = this instanceof Modify modify ? modify.edit().size() : 0;
    return KeyRecord.weight(key(), null) + carried + smallRead;
  }

  /** A command of a layer above replication. Replication only carries it to the key's leader. */
  non-sealed interface LayerCommand extends Command {}

  /** A linearizable read. Gives {@code Found} or {@code NotFound}. */
  record Get(Key key) implements Command {}

  /** Reads the newest of the copies within reach. Gives {@code Found} or {@code NotFound}. */
  record GetEventual(Key key) implements Command {}

  /** A put, or with no value a delete. Gives {@code Written} or {@code Mismatch}. */
  record Update(Key key, @Nullable Value value, Condition condition) implements Command {}

  /**
   * Reads, edits and writes in one step. Gives what the edit says, or else the first of these that
   * applies: {@code NotFound}, {@code Mismatch}, {@code Unfit}.
   *
   * @param condition tested only if the key has a value
   */
  record Modify(Key key, Edit edit, Condition condition) implements Command {}

  /** Reads one page of plain keys in ring order, each linearizably. Gives {@code Listing}. */
  record ListFrom(Key key, Bytes prefix) implements Command {}

  /**
   * Reads one page of any span, each record linearizably. Gives {@code Listing}.
   *
   * @param eventual takes the newest of the copies within reach instead, and reads only the span's
   *     first point
   */
  record ListSpan(Span span, boolean eventual) implements Command {
    @Override
    public Key key() {
      return span.low();
    }
  }

  /**
   * Reads one page of plain keys by name, each linearizably, in the key's range and in any others
   * that have its leader. Gives {@code Names}.
   */
  record ListNames(Key key, NameSpan span) implements Command {}

  /** Asks which nodes hold the key's copies. Gives {@code Copies}. */
  record FindCopies(Key key) implements Command {}
}
