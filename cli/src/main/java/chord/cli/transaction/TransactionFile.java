package chord.cli.transaction;

import static chord.cli.text.MalformedException.require;

import chord.adapter.grpc.codec.ItemCodec;
import chord.cli.common.CommandException;
import chord.cli.table.Schema;
import chord.cli.text.Lines;
import chord.cli.text.MalformedException;
import chord.client.Tables;
import chord.core.table.format.ItemFormat;
import chord.proto.Limits;
import chord.proto.Operations;
import chord.proto.v1.TransactRequest;
import chord.proto.v1.TransactionOperation;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A transaction's operations, with the lines that they stood on. */
final class TransactionFile {
  /** More than a token and the framing of the operations add to a message. */
  private static final int ENVELOPE_BYTES = 1024;

  private final TransactRequest.Builder request = TransactRequest.newBuilder();
  private final List<Long> lineNumbers = new ArrayList<>();
  private final Map<String, Schema> schemas = new HashMap<>();
  private long contentBytes;
  private long messageBytes = ENVELOPE_BYTES;

  private TransactionFile() {}

  /** Stops reading at the first line that is malformed or passes a limit, and gives this advice. */
  static TransactionFile read(InputStream in, Tables tables, String advice) throws IOException {
    TransactionFile file = new TransactionFile();
    Lines lines = new Lines(in);
    try {
      for (String line = lines.nextFilled(); line != null; line = lines.nextFilled()) {
        file.add(line, tables);
        file.lineNumbers.add(lines.number());
      }
    } catch (MalformedException | CommandException e) {
      throw CommandException.badInput(
          aboutLine(lines.number(), String.valueOf(e.getMessage())), advice);
    }
    CommandException.require(
        !file.lineNumbers.isEmpty(),
        "there are no operations",
        "Give one a line, as `chord txn --help` shows.");
    return file;
  }

  static String aboutLine(long number, String reason) {
    return "line " + number + ": " + reason;
  }

  TransactRequest request() {
    return request.build();
  }

  long lineOf(int operation) {
    return lineNumbers.get(operation);
  }

  private void add(String line, Tables tables) throws MalformedException {
    require(request.getOperationsCount() < Limits.MAX_OPERATIONS, Operations.TOO_MANY);
    TransactionOperation operation =
        OperationLine.read(
            line, table -> schemas.computeIfAbsent(table, name -> Schema.fetch(tables, name)));
    Optional<String> broken = Operations.check(operation);
    require(broken.isEmpty(), broken.orElse(""));
    contentBytes += contentBytes(operation);
    messageBytes += operation.getSerializedSize();
    require(
        contentBytes <= Limits.MAX_BATCH_BYTES && messageBytes <= Limits.MAX_MESSAGE_BYTES,
        Operations.TOO_LARGE);
    request.addOperations(operation);
  }

  /** No more than the ring counts, which has the last word. */
  private static int contentBytes(TransactionOperation operation) {
    return operation.hasPutItem()
        ? ItemFormat.size(ItemCodec.item(operation.getPutItem().getItemMap()))
        : Operations.keyOf(operation).size() + operation.getPut().getValue().size();
  }
}
