package chord.core.watch;

import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.table.Item;
import chord.core.table.ItemKey;
import chord.core.table.TableOutcome;
import org.jspecify.annotations.Nullable;

/** What a watch tells its {@link Watcher}. */
public sealed interface Notice {
  /** The version of a key that a read found to be absent. */
  Stamp NO_VERSION = new Stamp(0);

  /** The key has this value, or none. */
  record KeyChanged(@Nullable Value value, Stamp version) implements Notice {}

  /** The key has this item, or none. */
  record ItemChanged(ItemKey key, @Nullable Item item, Stamp version) implements Notice {}

  /** The state has been given in full. Follows the first state, and ends {@link OutOfTouch}. */
  record Current() implements Notice {}

  /** Changes may be going unreported. The watch keeps trying. */
  record OutOfTouch(String reason) implements Notice {}

  /** The last notice. Only {@code Refused} is final: after any other, a new watch may succeed. */
  record Ended(TableOutcome why) implements Notice {}
}
