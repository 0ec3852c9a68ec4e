package chord.core.replication;

import chord.core.id.Peer;
import chord.core.id.Range;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A range that has lost its majority for good.
 *
 * @param group the newest that any remaining node knows of; null if none knows any
 * @param survivors its members that remain. With none, the range can only start again empty.
 */
public record Stuck(Range range, @Nullable Group group, List<Peer> survivors) {
  @Override
  public String toString() {
    return range + (survivors.isEmpty() ? ", empty" : ", from " + survivors);
  }
}
