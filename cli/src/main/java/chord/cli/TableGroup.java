package chord.cli;

import chord.cli.table.DefinitionCommands;
import chord.cli.table.ItemCommands;
import chord.cli.table.LabelCommand;
import chord.cli.table.QueryCommand;
import chord.cli.table.ScanCommand;
import chord.cli.table.TtlCommand;
import chord.cli.table.WatchItemsCommand;
import chord.cli.transfer.BatchDeleteCommand;
import chord.cli.transfer.BatchGetCommand;
import chord.cli.transfer.TableImportCommand;
import picocli.CommandLine.Command;

/** {@code chord table}, which only holds its subcommands. */
@Command(
    name = "table",
    description = "Keep items in tables, with sort keys and secondary indexes.",
    synopsisSubcommandLabel = "COMMAND",
    commandListHeading = "%nCommands:%n",
    subcommands = {
      DefinitionCommands.Create.class,
      DefinitionCommands.ListAll.class,
      DefinitionCommands.Describe.class,
      DefinitionCommands.Drop.class,
      ItemCommands.Put.class,
      ItemCommands.Get.class,
      ItemCommands.Update.class,
      ItemCommands.Delete.class,
      BatchGetCommand.class,
      BatchDeleteCommand.class,
      QueryCommand.class,
      ScanCommand.class,
      WatchItemsCommand.class,
      TableImportCommand.class,
      DefinitionCommands.AddIndex.class,
      DefinitionCommands.DropIndex.class,
      TtlCommand.class,
      LabelCommand.class
    },
    footer = {
      "",
      "For example:",
      "  chord table create chat --partition-key user --sort-key time:number",
      "  chord table put chat '{\"user\": \"ada\", \"time\": 1, \"text\": \"hello\"}'",
      "  chord table query chat ada --desc --limit 20"
    })
final class TableGroup {}
