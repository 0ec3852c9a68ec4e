package chord.cli;

import chord.client.ChordClient;
import chord.client.Outcome;
import chord.proto.Limits;
import chord.proto.v1.BatchPutRequest;
import chord.proto.v1.BatchPutResponse;
import chord.proto.v1.Entry;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = {
      "Write keys from JSON Lines.",
      "Each line is {\"key\": ..., \"value\": ...}, and the last line for a key wins."
    })
final class ImportCommand extends ClientCommand {
  @Parameters(arity = "0..1", paramLabel = "FILE", description = "Default: standard input.")
  @Nullable Path file;

  ImportCommand(Console console) {
    super(console);
  }

  @Override
  void run(ChordClient client) throws InterruptedException {
    new Importer<>(new Keys(client), this).run(file, lines -> Source.of(lines, EntryLine::read));
  }

  private record Keys(ChordClient client) implements Importer.Target<Entry> {
    @Override
    public String noun() {
      return "line";
    }

    @Override
    public Object keyOf(Entry entry) {
      return entry.getKey();
    }

    @Override
    public double shareOfBatch(Entry entry) {
      return (double) Limits.batchBytes(entry) / Limits.MAX_BATCH_BYTES;
    }

    @Override
    public CompletableFuture<Outcome<BatchPutResponse>> write(List<Entry> entries) {
      return client.async().batchPut(BatchPutRequest.newBuilder().addAllEntries(entries).build());
    }
  }
}
