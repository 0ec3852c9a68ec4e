package chord.client;

import static java.util.Objects.requireNonNull;

import chord.proto.Operations;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.DescribeTableRequest;
import chord.proto.v1.ItemName;
import chord.proto.v1.ItemPut;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.TableDescription;
import chord.proto.v1.TransactionOperation;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Tells which key or item an operation of an optimistic transaction is about, so that a write can
 * take over the check of an earlier read. A put names its item only by attributes, so its table is
 * described first, once for all the runs of a function.
 */
final class Targets {
  /** A plain key, or a table with the values of an item's key. */
  record Target(List<Object> parts) {
    boolean isPlain() {
      return parts.size() == 1;
    }
  }

  private final AsyncTables tables;
  private final Map<String, TableDescription> described = new ConcurrentHashMap<>();

  Targets(AsyncTables tables) {
    this.tables = tables;
  }

  /** Completes once {@link #of} can tell the targets of these operations. */
  CompletableFuture<Void> prepare(List<TransactionOperation> operations) {
    return CompletableFuture.allOf(
        operations.stream()
            .filter(TransactionOperation::hasPutItem)
            .map(put -> put.getPutItem().getTable())
            .distinct()
            .filter(table -> !described.containsKey(table))
            .map(this::describe)
            .toArray(CompletableFuture<?>[]::new));
  }

  Target of(TransactionOperation operation) {
    return switch (operation.getActionCase()) {
      case PUT_ITEM -> of(operation.getPutItem());
      case DELETE_ITEM -> of(operation.getDeleteItem());
      case CHECK_ITEM -> of(operation.getCheckItem());
      default -> new Target(List.of(Operations.keyOf(operation)));
    };
  }

  /** For a plain target, the operation need not be prepared. */
  boolean isOn(TransactionOperation operation, Target target) {
    return Operations.isOnItem(operation) != target.isPlain() && of(operation).equals(target);
  }

  private CompletableFuture<?> describe(String table) {
    return tables
        .describe(DescribeTableRequest.newBuilder().setTable(table).build())
        .thenApply(
            outcome ->
                outcome instanceof Outcome.NotFound<?> unknown
                    ? new Outcome.Invalid<TableDescription>(unknown.reason())
                    : outcome)
        .thenAccept(outcome -> described.put(table, ReadFailedException.valueOf(outcome)));
  }

  private Target of(ItemPut put) {
    TableDescription table = requireNonNull(described.get(put.getTable()));
    AttributeValue sort =
        table.hasSortKey() ? valueOf(put, table.getSortKey()) : AttributeValue.getDefaultInstance();
    return item(put.getTable(), valueOf(put, table.getPartitionKey()), sort);
  }

  private static Target of(ItemName name) {
    return item(name.getTable(), name.getKey().getPartition(), name.getKey().getSort());
  }

  private static AttributeValue valueOf(ItemPut put, KeyAttribute key) {
    return put.getItemOrDefault(key.getName(), AttributeValue.getDefaultInstance());
  }

  private static Target item(String table, AttributeValue partition, AttributeValue sort) {
    return new Target(List.of(table, canonical(partition), canonical(sort)));
  }

  /** 1 and 1.0 are one key. What is no number at all is left for the node to refuse. */
  private static Object canonical(AttributeValue value) {
    try {
      return value.hasNumberValue()
          ? new BigDecimal(value.getNumberValue()).stripTrailingZeros()
          : value;
    } catch (NumberFormatException notFinite) {
      return value;
    }
  }
}
