package chord.cli.table;

import chord.proto.v1.AttributePath;
import java.util.List;
import picocli.CommandLine.Option;

/** The parts of each item that a read prints. */
public final class SelectOption {
  @Option(
      names = "--select",
      paramLabel = "PATH[,PATH...]",
      description = "Print only these parts of an item. May be repeated.")
  List<String> paths = List.of();

  public List<AttributePath> projection() {
    return paths.stream().map(Expression::selection).flatMap(List::stream).toList();
  }
}
