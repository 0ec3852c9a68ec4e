package chord.cli;

import chord.client.ChordClient;
import chord.proto.v1.Entry;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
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
    long imported;
    try (InputStream in = console.open(file);
        Progress progress = new Progress(console)) {
      imported = copy(new EntryReader(in), new Importer(client, timeout, progress));
    } catch (IOException e) {
      throw CommandException.cannot("read the input", e);
    }
    if (json) {
      console.printJson(Json.object().put("imported", imported));
    } else {
      console.println("imported " + Words.count(imported, "line"));
    }
  }

  private static long copy(EntryReader reader, Importer importer)
      throws IOException, InterruptedException {
    try {
      for (Entry entry = reader.next(); entry != null; entry = reader.next()) {
        importer.add(entry, reader.lineNumber());
      }
      return importer.finish();
    } catch (EntryLine.MalformedException e) {
      long imported = importer.finish();
      throw CommandException.badInput(
          "line " + reader.lineNumber() + ": " + e.getMessage(),
          (imported == 0
                  ? "Nothing was imported."
                  : "Imported the " + Words.count(imported, "line") + " before it, and no more.")
              + " Fix it and import again.");
    }
  }
}
