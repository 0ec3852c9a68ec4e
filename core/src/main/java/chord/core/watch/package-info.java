/**
 * Watches: the state of a key, an item or a partition, and then its changes. There is no log.
 *
 * <pre>
 * the client's node                                      the leader
 * Watch ─┐                        orders
 * Watch ─┴─ Subscription ─┬─ Feed ───────▶ OutgoingFeed ── Publisher ◀── established records
 * Watch ─── Subscription ─┘       ◀───────                     └── Deadlines
 *                                 updates
 * </pre>
 *
 * <p>A feed is a pair of ordered channels between two nodes, which either lose nothing or break as
 * a whole. The leader puts both its changes and the pages that it reads for a watch into the feed,
 * and a page stands for the state at its place there. So a watch only has to apply what comes, in
 * order. Whenever it may have missed something, it reads the state again and gives the difference.
 */
@NullMarked
package chord.core.watch;

import org.jspecify.annotations.NullMarked;
