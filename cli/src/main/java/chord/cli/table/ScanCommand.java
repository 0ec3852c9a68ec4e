package chord.cli.table;

import chord.cli.common.CommandException;
import chord.cli.text.Wording;
import chord.client.Tables;
import chord.proto.v1.ItemPage;
import chord.proto.v1.ScanTableRequest;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "scan",
    description = "Print all of a table's items as JSON Lines, for import to read.",
    footer = Expression.HELP)
public final class ScanCommand extends PagingCommand {
  private static final Pattern SEGMENT = Pattern.compile("(\\d{1,9})/([1-9]\\d{0,8})");

  @Option(
      names = "--segment",
      paramLabel = "I/N",
      description = "Read only part I of N, counted from 0. The parts can be read side by side.")
  String segment = "0/1";

  @Override
  Iterable<ItemPage> pages(Tables tables, Schema.Keys keys, ScanTableRequest common) {
    Matcher part = SEGMENT.matcher(segment);
    CommandException.require(
        part.matches(),
        "--segment: " + Wording.quoted(segment) + " is not I/N",
        "The four parts of a scan are 0/4, 1/4, 2/4 and 3/4.");
    return tables.pages(
        common.toBuilder()
            .setSegment(Integer.parseInt(part.group(1)))
            .setTotalSegments(Integer.parseInt(part.group(2)))
            .build());
  }
}
