package chord.core.replication;

import org.jspecify.annotations.Nullable;

/** What must be true of a key for an update to go ahead. */
public sealed interface Condition {
  Condition ALWAYS = new Always();

  /** The record is the key's settled one, or null if it has none. */
  boolean holdsFor(@Nullable KeyRecord present);

  /** No condition, and so no need to read first. */
  record Always() implements Condition {
    @Override
    public boolean holdsFor(@Nullable KeyRecord present) {
      return true;
    }
  }

  /** The key has no value. */
  record IfAbsent() implements Condition {
    @Override
    public boolean holdsFor(@Nullable KeyRecord present) {
      return present == null || present.isTombstone();
    }
  }

  /** The key has a value. */
  record IfPresent() implements Condition {
    @Override
    public boolean holdsFor(@Nullable KeyRecord present) {
      return present != null && !present.isTombstone();
    }
  }

  /** The key has a value, of this version. */
  record IfVersion(Stamp expected) implements Condition {
    @Override
    public boolean holdsFor(@Nullable KeyRecord present) {
      return present != null && !present.isTombstone() && expected.equals(present.version());
    }
  }

  /** The key has a value, which this protocol wrote. */
  record IfOrigin(int origin) implements Condition {
    @Override
    public boolean holdsFor(@Nullable KeyRecord present) {
      return present != null && present.value() != null && present.value().origin() == origin;
    }
  }
}
