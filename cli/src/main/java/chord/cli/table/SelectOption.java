package chord.cli.table;

import chord.proto.v1.AttributePath;
import java.util.List;
import picocli.CommandLine.Option;

/** The parts of each item that a read prints. */
final class SelectOption {
  @Option(
      names = "--select",
      paramLabel = "PATH",
      description = "Print only this part of an item. May be repeated.")
  List<String> paths = List.of();

  List<AttributePath> projection() {
    return paths.stream().map(path -> Expression.lonePath("--select", path)).toList();
  }
}
