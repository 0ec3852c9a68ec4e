package chord.adapter.dynamodb.item;

import chord.adapter.dynamodb.api.Operation;
import java.util.Map;

/** The operations on items. */
public final class ItemOperations {
  private ItemOperations() {}

  /** By DynamoDB's names for them. */
  public static Map<String, Operation> all() {
    return Map.of(
        "GetItem", GetItem::run,
        "PutItem", SingleWrite::put,
        "UpdateItem", SingleWrite::update,
        "DeleteItem", SingleWrite::delete,
        "Query", Query::run,
        "Scan", Scan::run,
        "BatchGetItem", BatchGet::run,
        "BatchWriteItem", BatchWrite::run,
        "TransactGetItems", TransactGet::run,
        "TransactWriteItems", TransactWrite::run);
  }
}
