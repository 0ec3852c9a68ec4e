package chord.core.replication;

import org.jspecify.annotations.Nullable;

/** What must be true of a key for an update to go ahead. */
public sealed interface Condition {
  Condition ALWAYS = new Always();

  /** The version is that of the key's value, or null if it has none. */
  boolean holdsFor(@Nullable Stamp version);

  /** No condition, and so no need to read first. */
  record Always() implements Condition {
    @Override
    public boolean holdsFor(@Nullable Stamp version) {
      return true;
    }
  }

  /** The key has no value. */
  record IfAbsent() implements Condition {
    @Override
    public boolean holdsFor(@Nullable Stamp version) {
      return version == null;
    }
  }

  /** The key has a value, of this version. */
  record IfVersion(Stamp expected) implements Condition {
    @Override
    public boolean holdsFor(@Nullable Stamp version) {
      return expected.equals(version);
    }
  }
}
