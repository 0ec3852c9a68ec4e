package chord.client;

import chord.proto.v1.GetResponse;
import chord.proto.v1.PrimaryKey;
import chord.proto.v1.StoredItem;
import com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * What a watch reports: first the present state, then {@link Current}, and then each change.
 *
 * <p>A watch may skip a value. It never goes back, never repeats a version, never shows a value
 * that a get could not have returned, and always reaches the latest.
 */
public sealed interface WatchEvent {
  /**
   * The state of a watched key.
   *
   * @param found null if the key is absent, deleted or expired
   * @param version of the value or the delete; 0 if the key was only found to be absent
   */
  record KeyChanged(ByteString key, @Nullable GetResponse found, long version)
      implements WatchEvent {}

  /**
   * The state of a watched item, or of one item of a watched partition.
   *
   * @param found null if the item is absent, deleted or expired
   * @param version of the item or the delete; 0 if the item was only found to be absent
   */
  record ItemChanged(PrimaryKey key, @Nullable StoredItem found, long version)
      implements WatchEvent {}

  /**
   * The state has been given in full, and changes now come as they happen. It follows the first
   * state, and ends each {@link OutOfTouch}.
   */
  record Current() implements WatchEvent {}

  /** Changes may be going unreported. The watch keeps trying, and then gives the difference. */
  record OutOfTouch(String reason) implements WatchEvent {}

  /**
   * The last event. It is {@link Outcome.Invalid} for a bad key, an unknown or dropped table, or a
   * limit; and {@link Outcome.Unavailable} once the watch or its client has been closed.
   */
  record Ended(Outcome.Failure<?> why) implements WatchEvent {}
}
