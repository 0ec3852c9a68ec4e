package chord.cli.keys;

import chord.cli.common.ArgumentBytes;
import chord.cli.common.ClientCommand;
import chord.cli.common.WatchPrinter;
import chord.cli.text.Json;
import chord.client.ChordClient;
import chord.client.WatchEvent;
import chord.proto.v1.LookupRequest;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "watch",
    description = "Print a key's value, and then each change, as JSON Lines until stopped.")
public final class WatchCommand extends ClientCommand {
  @Parameters(paramLabel = "KEY", description = "The key to follow.")
  String key = "";

  @Mixin ArgumentBytes bytes = new ArgumentBytes();

  @Override
  public void run(ChordClient client) throws InterruptedException {
    ByteString name = bytes.of("KEY", key);
    // A watch would keep trying a wrong address, where a call fails at once and says why.
    client.lookup(LookupRequest.newBuilder().setKey(name).build()).orThrow();
    new WatchPrinter(console, timeout, event -> line((WatchEvent.KeyChanged) event))
        .follow(client.watch(name));
  }

  private static ObjectNode line(WatchEvent.KeyChanged change) {
    ObjectNode line = Json.object();
    Json.putBytes(line, "key", change.key());
    if (change.found() == null) {
      line.putNull("value");
    } else {
      Json.putBytes(line, "value", change.found().getValue());
      Json.putDeadline(line, change.found().getExpiresAtMillis());
    }
    return Json.putVersion(line, change.version());
  }
}
