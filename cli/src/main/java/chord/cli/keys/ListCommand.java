package chord.cli.keys;

import chord.cli.common.ArgumentBytes;
import chord.cli.common.ClientCommand;
import chord.cli.common.CommandException;
import chord.cli.text.Json;
import chord.cli.text.Wording;
import chord.client.ChordClient;
import chord.client.Outcome;
import chord.proto.Limits;
import chord.proto.v1.ListKeysRequest;
import chord.proto.v1.ListKeysResponse;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "list", description = "Print keys without values, in the order of their bytes.")
public final class ListCommand extends ClientCommand {
  @Option(names = "--prefix", paramLabel = "P", description = "Only the keys that start with P.")
  String prefix = "";

  @Option(names = "--limit", paramLabel = "N", description = "Stop after N keys.")
  @Nullable Long limit;

  @Option(names = "--count", description = "Print only how many keys there are.")
  boolean count;

  @Mixin ArgumentBytes bytes = new ArgumentBytes();

  private long listed;

  @Override
  public void run(ChordClient client) {
    long most = limit == null ? Long.MAX_VALUE : limit;
    CommandException.require(
        most >= 1, "--limit must be at least 1", "Leave it out to list all keys.");
    ListKeysRequest.Builder request =
        ListKeysRequest.newBuilder().setPrefix(bytes.of("--prefix", prefix));
    do {
      request.setLimit((int) Math.min(Limits.MAX_BATCH_ENTRIES, most - listed));
      ListKeysResponse page = read(client, request.build());
      listed += page.getKeysCount();
      if (!count) {
        console.write(ByteString.copyFrom(page.getKeysList().stream().map(this::line).toList()));
      }
      request.setStartAfter(page.getNextStartAfter());
    } while (listed < most && !request.getStartAfter().isEmpty());
    if (count && json) {
      console.printJson(Json.object().put("count", listed));
    } else if (count) {
      console.println(Long.toString(listed));
    }
  }

  private ListKeysResponse read(ChordClient client, ListKeysRequest request) {
    Outcome<ListKeysResponse> outcome = client.listKeys(request);
    if (outcome instanceof Outcome.Failure<?> failure && listed > 0 && !count) {
      throw CommandException.of(failure)
          .withAdvice(
              "The output is incomplete: it ends after " + Wording.count(listed, "key") + ".");
    }
    return outcome.orThrow();
  }

  private ByteString line(ByteString key) {
    if (!json) {
      return ByteString.copyFromUtf8(Wording.escaped(key) + "\n");
    }
    ObjectNode line = Json.object();
    Json.putBytes(line, "key", key);
    return Json.line(line);
  }
}
