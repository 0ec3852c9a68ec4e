/**
 * DynamoDB's operations on tables themselves. What means nothing to the ring, such as billing and
 * tags, is kept in the table's labels.
 */
@NullMarked
package chord.adapter.dynamodb.table;

import org.jspecify.annotations.NullMarked;
