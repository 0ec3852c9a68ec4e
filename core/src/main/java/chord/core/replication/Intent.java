package chord.core.replication;

import org.jspecify.annotations.Nullable;

/**
 * A transaction's lock on a key, with the write that follows if the attempt commits. It is part of
 * the key's record, so failover, moves and repairs carry it along.
 *
 * @param version that of the write; null if the key is only read
 * @param value null if the key is deleted, or only read
 */
public record Intent(Attempt attempt, @Nullable Stamp version, @Nullable Value value) {
  public static Intent toRead(Attempt attempt) {
    return new Intent(attempt, null, null);
  }

  /** The bytes that it adds to a record. */
  public int bytes() {
    return KeyRecord.weight(attempt.decision(), value);
  }

  Intent withoutBytes() {
    return value == null ? this : new Intent(attempt, version, value.withoutBytes());
  }
}
