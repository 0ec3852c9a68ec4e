package chord.cli.transfer;

import chord.cli.common.CommandException;
import chord.cli.common.PollingDeadline;
import chord.cli.table.NamedTableCommand;
import chord.cli.table.Schema;
import chord.cli.table.SelectOption;
import chord.cli.text.ItemJson;
import chord.cli.text.Json;
import chord.cli.text.MalformedException;
import chord.cli.text.Wording;
import chord.client.ChordClient;
import chord.client.Outcome;
import chord.client.Tables;
import chord.proto.v1.BatchGetItemsRequest;
import chord.proto.v1.GetItemResult;
import chord.proto.v1.PrimaryKey;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "batch-get",
    description = {
      "Print the items with these keys as JSON Lines, in the same order.",
      "A key with no item prints nothing, or with --json a null item."
    })
public final class BatchGetCommand extends NamedTableCommand {
  private static final int BATCH_KEYS = 100;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description =
          "A JSON object on each line, of which only the key attributes count. Default: standard input.")
  @Nullable Path file;

  @Mixin SelectOption select = new SelectOption();

  private long asked;
  private long found;

  @Override
  public void run(ChordClient client) throws InterruptedException {
    Schema schema = schema(client);
    BatchGetItemsRequest empty =
        BatchGetItemsRequest.newBuilder()
            .setTable(schema.name())
            .addAllProjection(select.projection())
            .build();
    List<PrimaryKey> batch = new ArrayList<>();
    try (InputStream packed = console.open(file);
        InputStream in = Gzip.unpacked(packed)) {
      ItemKeys keys = new ItemKeys(in, schema);
      try {
        for (PrimaryKey key = keys.next(); key != null; key = keys.next()) {
          batch.add(key);
          if (batch.size() == BATCH_KEYS) {
            printAll(client.tables(), empty, batch);
          }
        }
      } catch (MalformedException e) {
        printAll(client.tables(), empty, batch);
        throw CommandException.badInput(
            "line " + e.line().orElse(keys.lineNumber()) + ": " + e.getMessage(), incomplete());
      }
    } catch (IOException e) {
      throw CommandException.cannot("read the input", e);
    }
    printAll(client.tables(), empty, batch);
    if (!json) {
      console.warn("found " + Wording.count(found, "item") + " for " + Wording.count(asked, "key"));
    }
  }

  /** Empties the list. It asks again from the first key that was deferred or unavailable. */
  private void printAll(Tables tables, BatchGetItemsRequest empty, List<PrimaryKey> keys)
      throws InterruptedException {
    PollingDeadline deadline = new PollingDeadline(timeout);
    int most = keys.size();
    while (!keys.isEmpty()) {
      List<PrimaryKey> next = keys.subList(0, Math.min(most, keys.size()));
      List<GetItemResult> results = read(tables, empty.toBuilder().addAllKeys(next).build());
      List<GetItemResult> answered =
          results.stream().takeWhile(r -> r.hasFound() || r.hasAbsent()).toList();
      answered.forEach(this::print);
      keys.subList(0, answered.size()).clear();
      GetItemResult first = results.get(0);
      if (first.hasInvalid()) {
        throw CommandException.badInput(first.getInvalid(), incomplete());
      } else if (first.hasUnavailable() && !deadline.pause()) {
        throw CommandException.of(new Outcome.Unavailable<>(first.getUnavailable(), true))
            .withAdvice(incomplete());
      } else if (!answered.isEmpty()) {
        deadline.renew();
      }
      // Later keys may have crowded the first out, but a key that is alone is never deferred.
      most = Math.max(1, 2 * answered.size());
    }
  }

  private List<GetItemResult> read(Tables tables, BatchGetItemsRequest request) {
    try {
      return tables.batchGet(request).orThrow().getResultsList();
    } catch (Outcome.FailedException e) {
      throw CommandException.of(e.failure()).withAdvice(incomplete());
    }
  }

  private void print(GetItemResult result) {
    asked++;
    if (result.hasFound()) {
      found++;
      ObjectNode item = ItemJson.write(result.getFound());
      console.printJson(
          json
              ? Json.putVersion(Json.object().set("item", item), result.getFound().getVersion())
              : item);
    } else if (json) {
      console.printJson(Json.object().putNull("item"));
    }
  }

  private String incomplete() {
    return "The output is incomplete: it ends after " + Wording.count(asked, "key") + ".";
  }
}
