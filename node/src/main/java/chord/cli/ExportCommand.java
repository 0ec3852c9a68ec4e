package chord.cli;

import chord.client.ChordClient;
import chord.client.Outcome;
import chord.proto.v1.ScanRequest;
import chord.proto.v1.ScanResponse;
import com.google.protobuf.ByteString;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "export", description = "Print every key as JSON Lines, for import to read.")
final class ExportCommand extends ClientCommand {
  @Option(names = "--prefix", paramLabel = "P", description = "Only the keys that start with P.")
  String prefix = "";

  @Mixin ArgumentBytes bytes = new ArgumentBytes();

  ExportCommand(Console console) {
    super(console);
  }

  @Override
  void run(ChordClient client) {
    ScanRequest.Builder request = ScanRequest.newBuilder().setPrefix(bytes.of("--prefix", prefix));
    long exported = 0;
    try (Progress progress = new Progress(console)) {
      do {
        Outcome<ScanResponse> outcome = client.scan(request.build());
        if (exported > 0 && outcome instanceof Outcome.Failure<ScanResponse> failure) {
          throw CommandException.of(failure)
              .withAdvice(
                  "The output is incomplete: it ends after "
                      + Words.count(exported, "key")
                      + ". Export again once `chord ring` is healthy.");
        }
        ScanResponse page = outcome.orThrow();
        console.write(
            ByteString.copyFrom(page.getEntriesList().stream().map(EntryLine::write).toList()));
        exported += page.getEntriesCount();
        if (!console.outIsTerminal()) {
          progress.show("exported " + Words.count(exported, "key"));
        }
        request.setCursor(page.getNextCursor());
      } while (!request.getCursor().isEmpty());
    }
  }
}
