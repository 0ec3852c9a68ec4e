/**
 * DynamoDB's expression languages and legacy parameters, read into the tables' own conditions,
 * changes and paths. Nothing is evaluated here. {@link
 * chord.adapter.dynamodb.expression.Expressions} is the way in.
 *
 * <p>An expression is split into tokens, parsed into a syntax tree, and then checked and
 * translated. Of several faults, the one that DynamoDB would name is reported.
 */
@NullMarked
package chord.adapter.dynamodb.expression;

import org.jspecify.annotations.NullMarked;
