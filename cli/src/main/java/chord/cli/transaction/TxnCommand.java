package chord.cli.transaction;

import chord.cli.common.ArgumentBytes;
import chord.cli.common.ClientCommand;
import chord.cli.common.CommandException;
import chord.cli.common.Exit;
import chord.cli.text.ItemJson;
import chord.cli.text.Json;
import chord.client.ChordClient;
import chord.client.Outcome;
import chord.proto.Operations;
import chord.proto.Refusal;
import chord.proto.v1.OperationResult;
import chord.proto.v1.ReturnItems;
import chord.proto.v1.TransactRequest;
import chord.proto.v1.TransactResponse;
import chord.proto.v1.TransactionOperation;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "txn",
    description = {
      "Carry out up to 100 operations at one instant, all or none.",
      "It reads JSON Lines, one operation a line, and prints a result for each."
    },
    footer =
        """
        %nOn a key:
          {"op": "put", "key": "a", "value": "1", "ttl": "60s"}
          {"op": "incr", "key": "b", "by": -5}
          {"op": "get", "key": "c"}                    also delete and check
        On an item:
          {"op": "put", "table": "t", "item": {"id": "x"}}
          {"op": "get", "table": "t", "key": ["y"]}    also delete and check
          {"op": "update", "table": "t", "key": ["z"], "add": {"n": 1}}
            also "set": {"address.city": "Oslo"} and "remove": ["tags[0]"]
        Any line may have "if_version": "42", "if_absent": true or "if_exists": true,
        and an item's also "if": "n >= 5", as in `chord table update --help`.""")
public final class TxnCommand extends ClientCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description = "The operations. Default: standard input.")
  @Nullable Path file;

  @Option(
      names = "--token",
      paramLabel = "T",
      description =
          "Name the transaction. For ten minutes, a repeat under this name changes nothing and"
              + " gets the first result.")
  @Nullable String token;

  @Override
  public void run(ChordClient client) {
    if (token != null) {
      CommandException.require(!token.isEmpty(), "--token is empty", nothingWritten());
      ArgumentBytes.requireIntact("--token", token, nothingWritten());
    }
    TransactionFile input = read(client);
    TransactRequest request = input.request();
    // The token is made here, so that the user can be told it.
    String name =
        token == null && Operations.writes(request)
            ? Operations.randomToken().toStringUtf8()
            : token;
    if (name != null) {
      request = request.toBuilder().setToken(ByteString.copyFromUtf8(name)).build();
    }
    Outcome<TransactResponse> outcome = client.transact(request);
    if (outcome instanceof Outcome.Failure<?> failure) {
      throw explain(failure, input, name);
    }
    ObjectNode answer = Json.object();
    ArrayNode results = answer.putArray("results");
    for (int i = 0; i < request.getOperationsCount(); i++) {
      TransactionOperation operation = request.getOperations(i);
      OperationResult result = outcome.orThrow().getResults(i);
      results.add(withOldItem(result(operation, result), operation, result));
    }
    console.printJson(answer);
  }

  private TransactionFile read(ChordClient client) {
    try (InputStream in = console.open(file)) {
      return TransactionFile.read(in, client.tables(), nothingWritten());
    } catch (IOException e) {
      throw CommandException.cannot("read the operations", e);
    } catch (Outcome.FailedException e) {
      throw refused(e.failure());
    }
  }

  private CommandException explain(
      Outcome.Failure<?> failure, TransactionFile input, @Nullable String name) {
    if (failure instanceof Outcome.Mismatch<?> mismatch) {
      if (json) {
        ObjectNode report = mismatchJson(mismatch.present());
        mismatch.operation().ifPresent(index -> report.put("line", input.lineOf(index)));
        console.printJson(report);
      }
      String reason = atLine(mismatch.reason(), mismatch.operation(), input);
      return new CommandException(Exit.MISMATCH, reason, "Nothing was changed.");
    } else if (failure instanceof Outcome.Invalid<?> invalid) {
      String reason = atLine(invalid.reason(), invalid.operation(), input);
      return CommandException.badInput(reason, nothingWritten());
    } else if (failure instanceof Outcome.Unknown) {
      return CommandException.of(failure)
          .withAdvice(
              "All of it happened, or none. To settle that, repeat it within ten minutes with "
                  + (token == null ? "--token " + name : "the same --token."));
    }
    return refused(failure);
  }

  /** Under a given token an earlier run may have committed, whatever became of this one. */
  private CommandException refused(Outcome.Failure<?> failure) {
    CommandException plain = CommandException.of(failure);
    return token != null && failure instanceof Outcome.Unavailable<?> down && down.peerAnswered()
        ? plain.withAdvice("This run wrote nothing. Try again with the same --token.")
        : plain;
  }

  private String nothingWritten() {
    return token == null ? "Nothing was written." : "Nothing was written by this run.";
  }

  /** Names the line in place of the operation's index. */
  private static String atLine(String reason, OptionalInt operation, TransactionFile input) {
    if (operation.isEmpty()) {
      return reason;
    }
    String prefix = Refusal.aboutOperation(operation.getAsInt(), "");
    return TransactionFile.aboutLine(
        input.lineOf(operation.getAsInt()),
        reason.startsWith(prefix) ? reason.substring(prefix.length()) : reason);
  }

  /** The ring does not send back what a put wrote, so that is taken from the put. */
  private static ObjectNode result(TransactionOperation operation, OperationResult result) {
    ObjectNode json = Json.object();
    if (!result.getExists()) {
      return json.putNull(Operations.isOnItem(operation) ? "item" : "value").putNull("version");
    } else if (operation.hasPutItem()) {
      json.set("item", ItemJson.write(operation.getPutItem().getItemMap()));
    } else if (result.hasItem()) {
      json.set("item", ItemJson.write(result.getItem()));
    } else if (result.getLeftOut()) {
      json.put("left_out", true);
    } else {
      Json.putBytes(
          json, "value", operation.hasPut() ? operation.getPut().getValue() : result.getValue());
      Json.putDeadline(json, result.getExpiresAtMillis());
    }
    return Json.putVersion(json, result.getVersion());
  }

  private static ObjectNode withOldItem(
      ObjectNode json, TransactionOperation operation, OperationResult result) {
    if (result.hasOldItem()) {
      return json.set("old", ItemJson.write(result.getOldItem().getValuesMap()));
    } else if (result.getOldLeftOut()) {
      return json.put("old_left_out", true);
    }
    return operation.getReturnItems() == ReturnItems.RETURN_ITEMS_DEFAULT
        ? json
        : json.putNull("old");
  }
}
