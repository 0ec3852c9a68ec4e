/**
 * Measures a node with Micrometer. {@link chord.adapter.metrics.Metrics} listens at the ports and
 * at the gRPC server, so the core knows nothing of it. docs/monitoring.md lists every metric.
 */
@NullMarked
package chord.adapter.metrics;

import org.jspecify.annotations.NullMarked;
