package chord.cli.ring;

import static java.util.stream.Collectors.joining;

import chord.cli.common.ClientCommand;
import chord.cli.common.CommandException;
import chord.cli.common.Exit;
import chord.cli.common.PollingDeadline;
import chord.cli.common.ProgressLine;
import chord.cli.common.TextColumns;
import chord.cli.text.Json;
import chord.cli.text.Wording;
import chord.client.ChordClient;
import chord.client.Outcome;
import chord.proto.v1.DescribeResponse;
import chord.proto.v1.NodeName;
import chord.proto.v1.RangeTotal;
import chord.proto.v1.RecoverRequest;
import chord.proto.v1.RecoverResponse;
import chord.proto.v1.RecoveredRange;
import chord.tls.Role;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "recover",
    description = {
      "Declare nodes lost for good, and revive the keys that lost their majority.",
      "Those keys may lose writes, and transactions may be torn.",
      "It says what is at stake, and asks first."
    })
public final class RecoverCommand extends ClientCommand {
  private static final Duration TIME_TO_SERVE = Duration.ofMinutes(1);

  @Option(
      names = "--lost",
      paramLabel = "NODE",
      split = ",",
      required = true,
      description = "The ids or addresses of the lost nodes, as `chord ring` shows them.")
  List<String> lost = List.of();

  @Option(names = "--yes", description = "Do not ask.")
  boolean yes;

  @Override
  public Role role() {
    return Role.NODE;
  }

  @Override
  public void run(ChordClient client) throws InterruptedException {
    NodeNames names = new NodeNames(client.describe().orThrow());
    RecoverRequest dryRun =
        RecoverRequest.newBuilder()
            .addAllLost(lost.stream().map(names::normalise).toList())
            .build();
    RecoverResponse plan = client.recover(dryRun).orThrow();
    if (!yes) {
      confirm(plan);
    }
    RecoverResponse done = carryOut(client, plan);
    boolean serving = awaitService(client);
    print(() -> toJson(done).put("recovered", true), () -> printRanges(done));
    if (!serving) {
      throw new CommandException(
          Exit.UNAVAILABLE,
          "the recovery is done, but some ranges do not serve yet",
          "See what is wrong with `chord ring`.");
    }
  }

  private void confirm(RecoverResponse plan) {
    if (!console.canAsk()) {
      print(
          () -> toJson(plan).put("recovered", false), () -> stakes(plan).forEach(console::println));
      throw CommandException.badInput(
          "nothing was changed, since there is no terminal to ask on", "Add --yes to go ahead.");
    }
    stakes(plan).forEach(console::warn);
    if (!console.ask("Type yes to go ahead: ").equalsIgnoreCase("yes")) {
      throw CommandException.badInput("nothing was changed", "");
    }
  }

  /** Names the nodes by id, so that it acts on the very ones that were shown. */
  private RecoverResponse carryOut(ChordClient client, RecoverResponse plan) {
    RecoverRequest.Builder request = RecoverRequest.newBuilder().setConfirmed(true);
    plan.getLostList().forEach(node -> request.addLost(node.getId()));
    try (ProgressLine progress = new ProgressLine(console)) {
      progress.show("recovering; this takes as long as copying the ranges does");
      Outcome<RecoverResponse> outcome = client.recover(request.build());
      if (outcome instanceof Outcome.Unknown<RecoverResponse> unknown) {
        throw new CommandException(
            Exit.UNKNOWN,
            "the recovery was interrupted: " + unknown.reason(),
            "What it did stands. Run the same command again to finish it.");
      }
      return outcome.orThrow();
    }
  }

  private boolean awaitService(ChordClient client) throws InterruptedException {
    PollingDeadline deadline = new PollingDeadline(TIME_TO_SERVE.plus(timeout));
    do {
      if (client.describe() instanceof Outcome.Ok<DescribeResponse> ring
          && ring.value().getAvailable()) {
        return true;
      }
    } while (deadline.pause());
    return false;
  }

  private static List<String> stakes(RecoverResponse plan) {
    List<String> lines = new ArrayList<>();
    lines.add("To be declared lost: " + nodes(plan.getLostList()) + ".");
    lines.add("- They are barred for good. Their data directories can never rejoin this ring.");
    if (plan.getWithSurvivors().getRanges() > 0) {
      lines.add("- " + size(plan.getWithSurvivors()) + " will go on from the copies that survive.");
      lines.add("  Acknowledged writes there may be lost, and deleted keys may return.");
    }
    if (plan.getWithoutSurvivors().getRanges() > 0) {
      lines.add(
          "- "
              + size(plan.getWithoutSurvivors())
              + " will start again "
              + startingPoint(plan)
              + ".");
      lines.add(
          plan.getSetAsideCount() == 0
              ? "  No copy survives, so every key there is lost."
              : "  No copy survives, so any key there may be lost or stale.");
    }
    if (plan.getRangesCount() > 0 && plan.getSetAsideCount() > 0) {
      lines.add(
          "- Each key gets its newest record, counting the stores set aside at "
              + String.join(", ", plan.getSetAsideList())
              + ".");
    }
    if (plan.getRangesCount() > 0) {
      lines.add("- A transaction may be torn: some of its writes may stay and others be lost.");
      lines.add("- Every index will be rebuilt, and refuses queries until it is ready.");
    }
    lines.add(
        plan.getRangesCount() == 0
            ? "No range has lost its majority, so no data is at stake and no recovery is needed."
            : "If their data still exists, start them instead: that loses nothing.");
    return lines;
  }

  private void printRanges(RecoverResponse done) {
    if (done.getRangesCount() > 0) {
      TextColumns table = new TextColumns().row("FIRST POINT", "LAST POINT", "RECOVERED FROM");
      for (RecoveredRange range : done.getRangesList()) {
        String from = String.join(", ", range.getSurvivorsList());
        String otherwise = done.getSetAsideCount() == 0 ? "nothing: empty" : "stores set aside";
        table.row(range.getFirst(), range.getLast(), from.isEmpty() ? otherwise : from);
      }
      table.print(console);
      console.println("");
    }
    console.println("Barred for good: " + nodes(done.getLostList()) + ".");
    console.println("Recovered from surviving copies: " + size(done.getWithSurvivors()) + ".");
    console.println(
        "Started again " + startingPoint(done) + ": " + size(done.getWithoutSurvivors()) + ".");
    if (done.getRangesCount() > 0 && done.getSetAsideCount() > 0) {
      console.println(
          "Keys whose only records are in damaged parts of the stores set aside are lost or stale; compare with a backup.");
    }
  }

  private static String startingPoint(RecoverResponse response) {
    return response.getSetAsideCount() == 0 ? "empty" : "from the stores set aside";
  }

  private static String nodes(List<NodeName> nodes) {
    return nodes.stream().map(n -> n.getAddress() + " (" + n.getId() + ")").collect(joining(", "));
  }

  private static String size(RangeTotal total) {
    return Wording.format(
        "%s (%.1f%% of the key space)",
        Wording.count(total.getRanges(), "range"), 100 * total.getShare());
  }

  private static ObjectNode toJson(RecoverResponse response) {
    ObjectNode json = Json.object();
    Json.putNodes(json, "lost", response.getLostList());
    putTotal(json, "with_survivors", response.getWithSurvivors());
    putTotal(json, "without_survivors", response.getWithoutSurvivors());
    Json.putTexts(json, "set_aside", response.getSetAsideList());
    ArrayNode ranges = json.putArray("ranges");
    for (RecoveredRange range : response.getRangesList()) {
      ObjectNode one =
          ranges.addObject().put("first", range.getFirst()).put("last", range.getLast());
      Json.putTexts(one, "survivors", range.getSurvivorsList());
    }
    return json;
  }

  private static void putTotal(ObjectNode json, String name, RangeTotal total) {
    json.putObject(name).put("ranges", total.getRanges()).put("share", total.getShare());
  }
}
