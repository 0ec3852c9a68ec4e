package chord.sim.cli;

import static chord.sim.cli.BadInputException.require;
import static chord.sim.cli.Output.word;

import java.util.Arrays;
import java.util.List;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** The overlays that {@code lookups} can run, each with the options that not all of them take. */
enum OverlayKind {
  CHORD("--positions --successors --routing --table-size --finger-candidates --warm-up"),
  KADEMLIA("--bucket-size --alpha --upkeep-every"),
  PASTRY("--digit-bits --leaf-set --neighbourhood-set --proximity --upkeep-every"),
  TAPESTRY("--digit-bits --slot-size --proximity --upkeep-every"),
  CAN("--dimensions --even-splits --proximity --upkeep-every");

  private final String options;

  OverlayKind(String options) {
    this.options = options;
  }

  /** Refuses an option that only other overlays take. */
  void requireOwnOptions(ParseResult given) {
    for (OptionSpec option : given.matchedOptions()) {
      String name = option.longestName();
      List<String> takers =
          Arrays.stream(values()).filter(kind -> kind.takes(name)).map(Output::word).toList();
      require(
          takers.isEmpty() || takes(name),
          "%s does not apply to %s. Leave it out, or use --overlay %s."
              .formatted(name, word(this), String.join(" or ", takers)));
    }
  }

  private boolean takes(String option) {
    return List.of(options.split(" ")).contains(option);
  }
}
