/** The values of items in DynamoDB's JSON, where each is wrapped in its type. */
@NullMarked
package chord.adapter.dynamodb.value;

import org.jspecify.annotations.NullMarked;
