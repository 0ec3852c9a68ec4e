/** DynamoDB's operations on items: single ones, queries and scans, batches and transactions. */
@NullMarked
package chord.adapter.dynamodb.item;

import org.jspecify.annotations.NullMarked;
