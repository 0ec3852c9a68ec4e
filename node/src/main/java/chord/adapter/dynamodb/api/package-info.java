/** What every operation of DynamoDB's API works with: its request, its errors, and the tables. */
@NullMarked
package chord.adapter.dynamodb.api;

import org.jspecify.annotations.NullMarked;
