package chord.core.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table as users see it.
 *
 * @param ttlAttribute holds each item's {@link ItemDeadline}; null if no item expires
 * @param dropping whether a drop has begun that some nodes may not have heard of yet
 * @param indexes in the order they were added
 */
public record TableDefinition(
    String name,
    KeySchema key,
    @Nullable String ttlAttribute,
    boolean dropping,
    List<IndexDefinition> indexes) {}
