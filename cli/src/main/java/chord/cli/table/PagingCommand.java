package chord.cli.table;

import static chord.cli.common.CommandException.require;

import chord.cli.common.CommandException;
import chord.cli.common.ProgressLine;
import chord.cli.text.ItemJson;
import chord.cli.text.Json;
import chord.cli.text.Wording;
import chord.client.ChordClient;
import chord.client.Outcome;
import chord.client.Tables;
import chord.proto.v1.AttributeTest;
import chord.proto.v1.ItemPage;
import chord.proto.v1.StoredItem;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that prints items page by page, and then how many it read to find them. */
abstract class PagingCommand extends NamedTableCommand {
  @Option(
      names = "--where",
      paramLabel = "COND",
      description = "Only the items that pass this. The others are still read. May be repeated.")
  List<String> where = List.of();

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "Stop after N items, and give a cursor. Default: all.")
  @Nullable Integer limit;

  @Option(
      names = "--after",
      paramLabel = "CURSOR",
      description = "Go on from where the same command stopped.")
  String after = "";

  @Mixin SelectOption select = new SelectOption();

  private long returned;
  private long read;
  private boolean begun;

  /** Takes the limit and the cursor as the API has them. */
  abstract Iterable<ItemPage> pages(
      Tables tables, Schema schema, List<AttributeTest> filter, int most, ByteString cursor);

  @Override
  public final void run(ChordClient client) {
    require(limit == null || limit >= 1, "--limit must be at least 1", "Give none for all items.");
    ByteString cursor = decode(after);
    Schema schema = schema(client);
    List<AttributeTest> filter = Expression.tests("--where", where, schema);
    try (ProgressLine progress = new ProgressLine(console)) {
      for (ItemPage page :
          pages(client.tables(), schema, filter, limit == null ? 0 : limit, cursor)) {
        print(page);
        cursor = page.getNextCursor();
        if (!console.outIsTerminal()) {
          progress.show(counts());
        }
      }
    } catch (Outcome.FailedException e) {
      throw explain(e.failure(), cursor);
    }
    finish(cursor.isEmpty() ? null : encode(cursor));
  }

  /** With --json too, so that no more than a page is ever held. */
  private void print(ItemPage page) {
    StringBuilder text = new StringBuilder(json && !begun ? "{\"items\":[" : "");
    for (StoredItem item : page.getItemsList()) {
      text.append(json && returned > 0 ? "," : "").append(ItemJson.write(item));
      text.append(json ? "" : "\n");
      returned++;
    }
    begun = true;
    read += page.getRead();
    console.write(ByteString.copyFromUtf8(text.toString()));
  }

  private void finish(@Nullable String next) {
    if (json) {
      ObjectNode rest = Json.object().put("next", next).put("returned", returned).put("read", read);
      console.println("]," + rest.toString().substring(1));
    } else {
      console.warn(counts() + (next == null ? "" : "; for more, add --after " + next));
    }
  }

  private CommandException explain(Outcome.Failure<?> failure, ByteString cursor) {
    CommandException plain = CommandException.of(failure);
    return begun
        ? plain.withAdvice(
            "The output is incomplete: it ends after %s. To go on, add --after %s"
                .formatted(Wording.count(returned, "item"), encode(cursor)))
        : plain;
  }

  private String counts() {
    return Wording.format("%s returned, %,d read", Wording.count(returned, "item"), read);
  }

  private static String encode(ByteString cursor) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(cursor.toByteArray());
  }

  private static ByteString decode(String cursor) {
    try {
      return ByteString.copyFrom(Base64.getUrlDecoder().decode(cursor.strip()));
    } catch (IllegalArgumentException e) {
      throw CommandException.badInput(
          "--after: " + Wording.quoted(cursor) + " is not a cursor",
          "Give one that the same command printed.");
    }
  }
}
