package chord.sim.chaos.workload;

import chord.core.replication.CommandOutcome;
import chord.core.table.ItemKey;
import org.jspecify.annotations.Nullable;

/**
 * A state that a watch has just shown. To its key's history it is a strong read that ends now.
 *
 * @param item null for a plain key
 * @param outcome {@code Found}, with an item in its stored form, or {@code NotFound}
 * @param start the earliest that the state may have held: not before the watch was opened, nor
 *     before it was written, nor before the state that the watch showed last
 */
public record Sighting(@Nullable ItemKey item, CommandOutcome outcome, long start) {}
