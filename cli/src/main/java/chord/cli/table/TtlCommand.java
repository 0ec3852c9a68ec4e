package chord.cli.table;

import chord.cli.common.CommandException;
import chord.cli.common.Exit;
import chord.client.ChordClient;
import chord.client.Outcome;
import chord.proto.v1.SetTtlAttributeRequest;
import chord.proto.v1.TableDescription;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "ttl",
    description = {
      "Turn a table's expiry on or off, also for the items that it has.",
      "Turning it on deletes the items whose time has passed."
    },
    footer = {
      "",
      "For example:",
      "  chord table ttl sessions expires",
      "  chord table ttl sessions --off"
    })
public final class TtlCommand extends NamedTableCommand {
  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "ATTR",
      description =
          "Have each item expire at the time in this attribute, a number of seconds since 1970.")
  String attribute = "";

  @Option(names = "--off", description = "Have no item expire.")
  boolean off;

  @Option(
      names = "--wait",
      description = "Return only once every item follows, however long that takes.")
  boolean waitUntilDone;

  /** It may be written as a key is, lest "expires:number" name an attribute that no item has. */
  static String attributeName(String text) {
    return text.replaceFirst("(?<=.):number$", "");
  }

  @Override
  public void run(ChordClient client) throws InterruptedException {
    CommandException.require(off == attribute.isEmpty(), "give either ATTR or --off", "");
    String wanted = attributeName(attribute);
    Outcome<TableDescription> outcome =
        client
            .tables()
            .setTtlAttribute(
                SetTtlAttributeRequest.newBuilder()
                    .setTable(table)
                    .setTtlAttribute(wanted)
                    .build());
    if (outcome instanceof Outcome.Unknown<?> unknown && !waitUntilDone) {
      throw CommandException.of(unknown).withAdvice("Run it again with --wait.");
    }
    Schema now =
        outcome instanceof Outcome.Unknown ? schema(client) : new Schema(outcome.orThrow());
    if (waitUntilDone) {
      now =
          follow(
              client,
              now,
              "The change has begun.",
              schema ->
                  Optional.of(SchemaView.expiry(schema))
                      .filter(text -> schema.table().getUpdatingTtl()));
    }
    if (!now.ttlAttribute().equals(wanted)) {
      throw new CommandException(
          Exit.UNKNOWN,
          "the change was lost or undone: " + SchemaView.expiry(now),
          "Run it again.");
    }
    print(SchemaView.json(now), SchemaView.expiry(now));
  }
}
