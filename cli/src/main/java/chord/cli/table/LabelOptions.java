package chord.cli.table;

import chord.proto.v1.LabelChange;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** A change to a table's labels. */
final class LabelOptions {
  static final String SET = "Keep this text with the table, under this name. May be repeated.";

  @Option(names = "--label", paramLabel = "NAME=TEXT", description = SET)
  Map<String, String> set = Map.of();

  @Option(
      names = "--remove-label",
      paramLabel = "NAME",
      description = "Remove this label. May be repeated.")
  List<String> remove = List.of();

  LabelChange change() {
    return LabelChange.newBuilder().putAllSet(set).addAllRemove(remove).build();
  }
}
