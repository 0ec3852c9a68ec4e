package chord.cli.keys;

import chord.cli.common.ArgumentBytes;
import chord.cli.common.ClientCommand;
import chord.cli.common.Converters;
import chord.cli.text.Json;
import chord.client.ChordClient;
import chord.proto.v1.IncrementRequest;
import chord.proto.v1.IncrementResponse;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "incr", description = "Add to a key's number, and print the sum.")
public final class IncrCommand extends ClientCommand {
  @Parameters(index = "0", paramLabel = "KEY", description = "An absent key counts as 0.")
  String key = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "BY",
      converter = Converters.Amount.class,
      description = "A whole number, which may be negative. Default: 1.")
  long by = 1;

  @Option(
      names = "--ttl",
      paramLabel = "TIME",
      description = "If this creates the key, have it expire after this long. Default: never.")
  @Nullable Duration ttl;

  @Mixin ArgumentBytes bytes = new ArgumentBytes();

  @Override
  public void run(ChordClient client) {
    IncrementRequest.Builder request =
        IncrementRequest.newBuilder().setKey(bytes.of("KEY", key)).setBy(by);
    if (ttl != null) {
      request.setTtlMillis(ttl.toMillis());
    }
    IncrementResponse sum = client.increment(request.build()).orThrow();
    // A string, as `get` gives it: many JSON readers would round a number of 64 bits.
    String value = Long.toString(sum.getValue());
    ObjectNode answer = Json.object().put("value", value);
    Json.putDeadline(answer, sum.getExpiresAtMillis());
    print(Json.putVersion(answer, sum.getVersion()), value);
  }
}
