package chord.cli.table;

import chord.cli.common.CommandException;
import chord.proto.v1.AttributeChange;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The changes that an update makes. */
final class ChangeOptions {
  @Option(
      names = "--set",
      paramLabel = "PATH=VALUE",
      description = "Put a value there. Like the other changes, it may be repeated.")
  List<String> sets = List.of();

  @Option(
      names = "--compute",
      paramLabel = "PATH=FORMULA",
      description = "Put there a value that is worked out from the item.")
  List<String> computations = List.of();

  @Option(
      names = "--remove",
      paramLabel = "PATH",
      description = "Remove what is there, if anything.")
  List<String> removals = List.of();

  @Option(
      names = "--add",
      paramLabel = "PATH=AMOUNT",
      description =
          "Add to a number, exactly, or a list of members to a set. A missing one is made.")
  List<String> additions = List.of();

  @Option(
      names = "--delete",
      paramLabel = "PATH=MEMBERS",
      description = "Take a list of members out of a set, and remove it if none is left.")
  List<String> deletions = List.of();

  List<String> given() {
    return Stream.of(sets, computations, removals, additions, deletions)
        .flatMap(List::stream)
        .toList();
  }

  void requireAny() {
    CommandException.require(
        !given().isEmpty(),
        "nothing to change",
        "Give --set PATH=VALUE, --compute, --remove, --add or --delete.");
  }

  List<AttributeChange> read(Schema schema) {
    List<AttributeChange> changes = new ArrayList<>();
    sets.forEach(set -> changes.add(Expression.assignment(set, schema)));
    computations.forEach(formula -> changes.add(Expression.computation("--compute", formula)));
    additions.forEach(addition -> changes.add(Expression.addition(addition)));
    deletions.forEach(deletion -> changes.add(Expression.deletion(deletion)));
    removals.forEach(removal -> changes.add(Expression.removal(removal)));
    Expression.requireApart(changes);
    return changes;
  }
}
