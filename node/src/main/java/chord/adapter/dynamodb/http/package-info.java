/**
 * The DynamoDB port's HTTP. A {@code Connection} carries one {@code Exchange} at a time. The body
 * is parsed as it arrives, so that a large one holds the loop up no longer than a small one.
 */
@NullMarked
package chord.adapter.dynamodb.http;

import org.jspecify.annotations.NullMarked;
