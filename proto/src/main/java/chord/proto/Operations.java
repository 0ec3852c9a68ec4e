package chord.proto;

import chord.proto.v1.TransactRequest;
import chord.proto.v1.TransactionOperation;
import chord.proto.v1.WriteCondition;
import com.google.protobuf.ByteString;
import java.util.Optional;
import java.util.UUID;

/** What both ends need to know of a transaction's operations. A check returns the broken rule. */
public final class Operations {
  public static final String TOO_MANY = "a transaction may have at most 100 operations";
  public static final String TOO_LARGE =
      "a transaction may have at most 4 MiB + 1 KiB of keys, values and items";

  /** Begins a token that was drawn at random, and so is never given to other operations. */
  private static final ByteString RANDOM_TOKEN = ByteString.copyFromUtf8("random:");

  private Operations() {}

  public static ByteString randomToken() {
    return RANDOM_TOKEN.concat(ByteString.copyFromUtf8(UUID.randomUUID().toString()));
  }

  /**
   * The bytes whose owner carries the transaction out: its token or its first plain key. Empty if
   * any node may.
   */
  public static ByteString home(TransactRequest request) {
    ByteString token = request.getToken();
    if (token.isEmpty() || token.startsWith(RANDOM_TOKEN)) {
      for (TransactionOperation operation : request.getOperationsList()) {
        if (!isOnItem(operation)) {
          return keyOf(operation);
        }
      }
    }
    return token;
  }

  public static boolean writes(TransactRequest request) {
    for (TransactionOperation operation : request.getOperationsList()) {
      if (!(operation.hasGet()
          || operation.hasCheck()
          || operation.hasGetItem()
          || operation.hasCheckItem())) {
        return true;
      }
    }
    return false;
  }

  public static boolean isOnItem(TransactionOperation operation) {
    return switch (operation.getActionCase()) {
      case PUT_ITEM, DELETE_ITEM, CHECK_ITEM, GET_ITEM, UPDATE_ITEM -> true;
      case PUT, DELETE, CHECK, GET, INCREMENT, ACTION_NOT_SET -> false;
    };
  }

  /** The plain key; empty for an operation on an item. */
  public static ByteString keyOf(TransactionOperation operation) {
    return switch (operation.getActionCase()) {
      case PUT -> operation.getPut().getKey();
      case DELETE -> operation.getDelete();
      case CHECK -> operation.getCheck();
      case GET -> operation.getGet();
      case INCREMENT -> operation.getIncrement().getKey();
      default -> ByteString.EMPTY;
    };
  }

  /** Checks the number of operations and the token. */
  public static Optional<String> check(TransactRequest request) {
    if (request.getOperationsCount() == 0) {
      return Optional.of("a transaction needs at least one operation");
    } else if (request.getOperationsCount() > Limits.MAX_OPERATIONS) {
      return Optional.of(TOO_MANY);
    }
    return request.getToken().size() > Limits.MAX_TOKEN_BYTES
        ? Optional.of("a token must be at most 256 bytes")
        : Optional.empty();
  }

  /** Checks all of an operation but what only its table can judge. */
  public static Optional<String> check(TransactionOperation operation) {
    WriteCondition condition = operation.getCondition();
    if (operation.getActionCase() == TransactionOperation.ActionCase.ACTION_NOT_SET) {
      return Optional.of("no action is set");
    } else if (condition.hasVersion() && condition.hasExists() && !condition.getExists()) {
      return Optional.of("a condition cannot ask for both a version and absence");
    } else if (operation.getReturnItemsValue() != 0
        && !(operation.hasPutItem() || operation.hasUpdateItem() || operation.hasDeleteItem())) {
      return Optional.of("only a put, an update or a delete of an item takes return_items");
    } else if (isOnItem(operation)) {
      return Optional.empty();
    } else if (condition.getTestsCount() > 0) {
      return Optional.of("a plain key has no attributes to test");
    }
    return switch (operation.getActionCase()) {
      case PUT -> Limits.checkPut(operation.getPut());
      case INCREMENT -> Limits.checkIncrement(operation.getIncrement());
      default -> Limits.checkKey(keyOf(operation));
    };
  }
}
