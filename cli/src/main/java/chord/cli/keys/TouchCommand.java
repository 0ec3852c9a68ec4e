package chord.cli.keys;

import static chord.cli.common.CommandException.require;

import chord.cli.common.ArgumentBytes;
import chord.cli.common.ClientCommand;
import chord.cli.common.Converters;
import chord.cli.text.Json;
import chord.client.ChordClient;
import chord.proto.v1.TouchRequest;
import chord.proto.v1.TouchResponse;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "touch", description = "Change when a key expires, and keep its value and version.")
public final class TouchCommand extends ClientCommand {
  @Parameters(paramLabel = "KEY", description = "The key to touch.")
  String key = "";

  @Option(
      names = "--ttl",
      paramLabel = "TIME",
      description = "Have the key expire this long from now, as in 60s or 7d.")
  @Nullable Duration ttl;

  @Option(names = "--permanent", description = "Have the key never expire.")
  boolean permanent;

  @Option(
      names = "--if-version",
      paramLabel = "V",
      converter = Converters.Version.class,
      description = "Touch only if the key is at this version.")
  @Nullable Long ifVersion;

  @Mixin ArgumentBytes bytes = new ArgumentBytes();

  @Override
  public void run(ChordClient client) {
    require(permanent == (ttl == null), "give either --ttl TIME or --permanent", "");
    TouchRequest.Builder request = TouchRequest.newBuilder().setKey(bytes.of("KEY", key));
    if (ttl == null) {
      request.setPermanent(true);
    } else {
      request.setTtlMillis(ttl.toMillis());
    }
    if (ifVersion != null) {
      request.setIfVersion(ifVersion);
    }
    TouchResponse touched = client.touch(request.build()).orThrow();
    if (json) {
      ObjectNode answer = Json.object();
      Json.putDeadline(answer, touched.getExpiresAtMillis());
      console.printJson(Json.putVersion(answer, touched.getVersion()));
    }
  }
}
