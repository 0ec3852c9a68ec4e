package chord.core.replication;

import org.jspecify.annotations.Nullable;

/**
 * One write, as replicas keep it.
 *
 * @param stamp orders the key's records; a leader may write the same record again under a new one
 * @param version the stamp that the user's write got, which never changes
 * @param value null in a tombstone
 * @param writtenAt for a memcached item, the latest that the ring's time can have been when it got
 *     its version, in milliseconds since 1970; otherwise {@link #UNTIMED}
 * @param intent while there is one, the value holds only if its attempt has not committed
 */
public record KeyRecord(
    Key key,
    Stamp stamp,
    Stamp version,
    @Nullable Value value,
    long writtenAt,
    @Nullable Intent intent) {
  public static final long UNTIMED = 0;

  private static final int OVERHEAD = 64;

  public KeyRecord(Key key, Stamp stamp, Stamp version, @Nullable Value value) {
    this(key, stamp, version, value, UNTIMED);
  }

  public KeyRecord(Key key, Stamp stamp, Stamp version, @Nullable Value value, long writtenAt) {
    this(key, stamp, version, value, writtenAt, null);
  }

  /** A new write, whose stamp is also its version. */
  public static KeyRecord of(Key key, Stamp stamp, @Nullable Value value) {
    return new KeyRecord(key, stamp, stamp, value);
  }

  public boolean isTombstone() {
    return value == null;
  }

  /** Whether it is a tombstone that no transaction can bring back to life. */
  public boolean isGarbage() {
    return value == null && intent == null;
  }

  /** Whether a transaction has work left on it: it has an intent, or is a decision that may. */
  public boolean isUnfinished() {
    return intent != null
        || (key.space() == Key.DECISIONS && value != null && value.expiresAt() == Value.FOREVER);
  }

  /** Whether a leader must come back to it: it is a tombstone, has a deadline, or is unfinished. */
  public boolean needsUpkeep() {
    return value == null || value.expiresAt() != Value.FOREVER || isUnfinished();
  }

  public KeyRecord with(@Nullable Intent other) {
    return new KeyRecord(key, stamp, version, value, writtenAt, other);
  }

  /** The record without its intent, which is applied if its attempt has committed. */
  public KeyRecord resolved(boolean committed) {
    if (intent == null) {
      return this;
    }
    return committed && intent.version() != null
        ? new KeyRecord(key, stamp, intent.version(), intent.value())
        : with(null);
  }

  /** The same with an empty value, for messages that need only its stamps and its deadline. */
  public KeyRecord withoutBytes() {
    return new KeyRecord(
        key,
        stamp,
        version,
        value == null ? null : value.withoutBytes(),
        UNTIMED,
        intent == null ? null : intent.withoutBytes());
  }

  /** The size of its value and its intent. */
  public int valueBytes() {
    return (value == null ? 0 : value.bytes().size()) + (intent == null ? 0 : intent.bytes());
  }

  public KeyRecord restamped(Stamp fresh) {
    return new KeyRecord(key, fresh, version, value, writtenAt, intent);
  }

  /** Roughly its size in a message or a queue. */
  public int weight() {
    return weight(key, null) + valueBytes();
  }

  public static int weight(Key key, @Nullable Value value) {
    return OVERHEAD
        + key.name().size()
        + key.sortKey().size()
        + (value == null ? 0 : value.bytes().size());
  }
}
