package chord.sim.serializability;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One transaction's write of one key, and what the history shows of its place among the others. */
final class Write {
  /** The place of its transaction in the history. */
  final int writer;

  final ListTransaction transaction;
  final Access access;

  @Nullable Long version;

  /** The list that it made, if some read begins with that. */
  @Nullable List<String> made;

  /** The write that it replaced, if its own transaction read that one. */
  @Nullable Write replaced;

  Write(int writer, ListTransaction transaction, Access access) {
    this.writer = writer;
    this.transaction = transaction;
    this.access = access;
    this.version = access.version();
  }

  boolean isDelete() {
    return access.kind() == Access.Kind.DELETE;
  }

  /** Whether it is certain to be the earlier, if both have happened. */
  boolean precedes(Write other) {
    return isOrderedBefore(other) || transaction.endsBefore(other.transaction);
  }

  /** The same by lists and versions alone, without a look at the time. */
  boolean isOrderedBefore(Write other) {
    if (equals(other)) {
      return false;
    }
    return equals(other.replaced)
        || (version != null && other.version != null && version < other.version)
        || (made != null
            && other.made != null
            && made.size() < other.made.size()
            && made.get(0).equals(other.made.get(0)))
        // No list shows a delete, but nothing comes between it and what it replaced.
        || (isDelete() && replaced != null && replaced.precedes(other));
  }
}
