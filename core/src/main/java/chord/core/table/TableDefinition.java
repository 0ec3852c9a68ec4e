package chord.core.table;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table as users see it.
 *
 * @param ttlAttribute holds each item's {@link ItemDeadline}; null if no item is to expire
 * @param updatingTtl whether some items may not yet follow the last change of the ttl attribute
 * @param dropping whether a drop has begun that some nodes may not have heard of yet
 * @param indexes in the order they were added
 * @param createdAt in milliseconds since 1970; 0 if the table is from before that was recorded
 * @param labels in the order of their names
 */
public record TableDefinition(
    String name,
    KeySchema key,
    @Nullable String ttlAttribute,
    boolean updatingTtl,
    boolean dropping,
    List<IndexDefinition> indexes,
    long createdAt,
    Map<String, String> labels) {}
