/**
 * Serves DynamoDB's HTTP API over the tables, on the node's loop. {@code http} reads a request and
 * finds its operation, in {@code table} or {@code item}, which turns it into requests to the core.
 */
@NullMarked
package chord.adapter.dynamodb;

import org.jspecify.annotations.NullMarked;
