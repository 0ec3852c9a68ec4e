package chord.cli.table;

import chord.cli.common.CommandException;
import chord.cli.text.Wording;
import chord.client.ChordClient;
import chord.proto.v1.ChangeLabelsRequest;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "label",
    description = "Set and remove a table's labels, all at once. Describe shows them.",
    footer = {"", "For example:", "  chord table label chat owner=ada stage=test --remove team"})
public final class LabelCommand extends NamedTableCommand {
  @Parameters(index = "1..*", paramLabel = "LABEL=TEXT", description = "A label to set.")
  Map<String, String> set = Map.of();

  @Option(
      names = "--remove",
      paramLabel = "LABEL",
      description = "A label to remove. May be repeated.")
  List<String> remove = List.of();

  @Override
  public void run(ChordClient client) {
    CommandException.require(
        !set.isEmpty() || !remove.isEmpty(),
        "give LABEL=TEXT or --remove LABEL",
        "To see the labels, use `chord table describe " + table + "`.");
    ChangeLabelsRequest.Builder request = ChangeLabelsRequest.newBuilder().setTable(table);
    request.getLabelsBuilder().putAllSet(set).addAllRemove(remove);
    Schema now =
        new Schema(DefinitionCommands.changed(client.tables().changeLabels(request.build())));
    print(
        SchemaView.json(now),
        "table " + table + " has " + Wording.count(now.table().getLabelsCount(), "label"));
  }
}
