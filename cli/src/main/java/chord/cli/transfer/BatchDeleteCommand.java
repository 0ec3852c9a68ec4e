package chord.cli.transfer;

import chord.cli.table.NamedTableCommand;
import chord.cli.table.Schema;
import chord.cli.text.Json;
import chord.cli.text.Wording;
import chord.client.AsyncTables;
import chord.client.ChordClient;
import chord.client.Outcome;
import chord.proto.v1.BatchDeleteItemsRequest;
import chord.proto.v1.BatchPutResponse;
import chord.proto.v1.PrimaryKey;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "batch-delete",
    description = "Delete the items with these keys, each on its own.",
    footer = {
      "",
      "For example:",
      "  chord table scan chat --where 'room = lobby' | chord table batch-delete chat"
    })
public final class BatchDeleteCommand extends NamedTableCommand {
  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description =
          "A JSON object on each line, of which only the key attributes count. Default: standard input.")
  @Nullable Path file;

  @Override
  public void run(ChordClient client) throws InterruptedException {
    Schema schema = schema(client);
    Importer.Result result =
        new Importer<>(new Deletes(client.async().tables(), schema), "key", this)
            .copy(file, in -> new ItemKeys(in, schema));
    print(
        Json.object().put("keys", result.imported()),
        "deleted any items under " + Wording.count(result.imported(), "key"));
    result.notes().forEach(console::warn);
  }

  private record Deletes(AsyncTables tables, Schema schema) implements Importer.Target<PrimaryKey> {
    @Override
    public Importer.Verb verb() {
      return Importer.Verb.DELETE;
    }

    @Override
    public Object keyOf(PrimaryKey key) {
      return key;
    }

    /** A full batch of the largest keys still fits a message. */
    @Override
    public double shareOfBatch(PrimaryKey key) {
      return 0;
    }

    @Override
    public CompletableFuture<Outcome<BatchPutResponse>> write(List<PrimaryKey> keys) {
      return tables.batchDelete(
          BatchDeleteItemsRequest.newBuilder().setTable(schema.name()).addAllKeys(keys).build());
    }
  }
}
