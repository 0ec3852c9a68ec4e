package chord.cli.ring;

import static chord.cli.common.CommandException.require;
import static java.util.stream.Collectors.joining;

import chord.cli.common.ClientCommand;
import chord.cli.common.CommandException;
import chord.cli.common.Exit;
import chord.cli.common.PollingDeadline;
import chord.cli.common.TextColumns;
import chord.cli.text.Json;
import chord.cli.text.Wording;
import chord.client.ChordClient;
import chord.client.Outcome;
import chord.proto.v1.DescribeResponse;
import chord.proto.v1.Member;
import chord.proto.v1.NodeName;
import chord.proto.v1.Tolerance;
import chord.proto.v1.TopResponse;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "ring", description = "Show the members and health of the whole ring.")
public final class RingCommand extends ClientCommand {
  @Option(
      names = "--wait",
      paramLabel = "TIME",
      description = "Wait this long for the peer to listen and the ring to be healthy.")
  Duration wait = Duration.ZERO;

  @Option(
      names = "--expect-nodes",
      paramLabel = "N",
      description = "Healthy only with exactly N live nodes.")
  @Nullable Integer expectedNodes;

  @Override
  public void run(ChordClient client) throws InterruptedException {
    require(expectedNodes == null || expectedNodes >= 1, "--expect-nodes must be at least 1", "");
    Outcome<DescribeResponse> outcome = survey(client);
    if (outcome instanceof Outcome.Unavailable<?> refused && refused.peerAnswered()) {
      throw CommandException.of(refused)
          .withAdvice("Ask another node with --peer, or see this node's log. " + waitAdvice());
    }
    DescribeResponse ring = outcome.orThrow();
    print(
        () -> toJson(ring),
        () -> {
          printTable(ring);
          // Just after a join, a count that lags would pass for lost keys.
          if (ring.getHealthy() && client.top(1) instanceof Outcome.Ok<TopResponse> top) {
            TopCommand.lagNotes(top.value()).forEach(console::warn);
          }
        });
    if (!ring.getHealthy()) {
      throw new CommandException(Exit.UNAVAILABLE, "the ring is not healthy", advice(ring));
    }
  }

  private String waitAdvice() {
    return wait.isZero()
        ? "To give the ring time, add --wait 60s."
        : "It may need a longer --wait.";
  }

  private String advice(DescribeResponse ring) {
    if (!ring.getMajorityLost()) {
      boolean lacksNodes =
          ring.getSilentCount() > 0
              || (expectedNodes != null && expectedNodes > ring.getNodesCount());
      return (lacksNodes ? "Start any node that is down. " : "") + waitAdvice();
    }
    String ids = ring.getSilentList().stream().map(NodeName::getId).collect(joining(","));
    String recover = "`chord recover --lost " + (ids.isEmpty() ? "NODE" : ids) + "`";
    return ring.getSilentCount() > 0
            && ring.getSilentList().stream().allMatch(down -> isReplaced(down, ring))
        ? "New nodes have the addresses of those that are down. If those lost their data or set it aside, run "
            + recover
            + ", which also reads stores that were set aside."
        : "Start the nodes that are down. Only if their data is gone for good: " + recover + ".";
  }

  private static boolean isReplaced(NodeName down, DescribeResponse ring) {
    return ring.getNodesList().stream().anyMatch(up -> up.getAddress().equals(down.getAddress()));
  }

  private Outcome<DescribeResponse> survey(ChordClient client) throws InterruptedException {
    PollingDeadline deadline = new PollingDeadline(wait);
    Outcome<DescribeResponse> outcome;
    do {
      outcome = client.describe();
      if (outcome instanceof Outcome.Ok<DescribeResponse> ok) {
        DescribeResponse ring = withExpectation(ok.value());
        outcome = new Outcome.Ok<>(ring);
        if (ring.getHealthy()) {
          break;
        }
      }
    } while (deadline.pause());
    return outcome;
  }

  private DescribeResponse withExpectation(DescribeResponse ring) {
    if (expectedNodes == null || expectedNodes == ring.getNodesCount()) {
      return ring;
    }
    return ring.toBuilder()
        .setHealthy(false)
        .addProblems(
            "expected " + Wording.count(expectedNodes, "node") + ", found " + ring.getNodesCount())
        .build();
  }

  private void printTable(DescribeResponse ring) {
    TextColumns table =
        new TextColumns()
            .row(
                "ADDRESS",
                "ID",
                "POSITIONS",
                "SHARE",
                "STATE",
                "ZONE",
                "MACHINE",
                "KEYS",
                "SIZE",
                "HINTS");
    ring.getNodesList().stream()
        .sorted(Comparator.comparing(Member::getAddress))
        .forEach(
            node ->
                table.row(
                    node.getAddress(),
                    node.getId(),
                    node.getPositions(),
                    Wording.format("%5.1f%%", 100 * node.getShare()),
                    state(node),
                    orDash(node.getZone()),
                    node.getMachine(),
                    Wording.number(node.getKeys()),
                    Wording.size(node.getBytes()),
                    Wording.number(node.getHints())));
    ring.getSilentList()
        .forEach(
            node ->
                table.row(
                    node.getAddress(),
                    node.getId(),
                    "-",
                    "     -",
                    "down",
                    orDash(node.getZone()),
                    node.getMachine(),
                    "-",
                    "-",
                    "-"));
    table.print(console);
    console.println("");
    console.println(
        (ring.getHealthy() ? "Healthy: " : "Not healthy: ")
            + Wording.count(ring.getNodesCount(), "live node")
            + ".");
    console.println(tolerance(ring));
    ring.getProblemsList().forEach(problem -> console.println("problem: " + problem));
    ring.getWarningsList().forEach(warning -> console.println("warning: " + warning));
  }

  private static String state(Member node) {
    if (node.getJoining()) {
      return "joining";
    } else if (node.getLeaving()) {
      return "leaving";
    }
    return node.getPositions() == 0 ? "relay" : "up";
  }

  private static String tolerance(DescribeResponse ring) {
    long storing = ring.getNodesList().stream().filter(node -> node.getPositions() > 0).count();
    int copies = (int) Math.min(ring.getReplicas(), storing);
    Tolerance canLose = ring.getCanLose();
    return "With "
        + copies
        + (copies < ring.getReplicas() ? " of " + ring.getReplicas() : "")
        + (ring.getReplicas() == 1 ? " copy" : " copies")
        + " of each key, the ring can now lose "
        + canLose.getSummary()
        + (canLose.getAnyZone() && !canLose.getAnyMachine()
            ? ", but not a machine that several zones share."
            : ".");
  }

  private static String orDash(String text) {
    return text.isEmpty() ? "-" : text;
  }

  private static ObjectNode toJson(DescribeResponse ring) {
    ObjectNode json =
        Json.object().put("healthy", ring.getHealthy()).put("replicas", ring.getReplicas());
    ArrayNode nodes = json.putArray("nodes");
    for (Member node : ring.getNodesList()) {
      nodes
          .addObject()
          .put("id", node.getId())
          .put("address", node.getAddress())
          .put("zone", Json.orNull(node.getZone()))
          .put("machine", node.getMachine())
          .put("positions", node.getPositions())
          .put("share", node.getShare())
          .put("keys", node.getKeys())
          .put("bytes", node.getBytes())
          .put("hints", node.getHints())
          .put("hint_bytes", node.getHintBytes())
          .put("joining", node.getJoining())
          .put("leaving", node.getLeaving());
    }
    Json.putNodes(json, "down", ring.getSilentList());
    json.put("majority_lost", ring.getMajorityLost());
    json.put("can_lose", ring.getCanLose().getSummary());
    Json.putTexts(json, "problems", ring.getProblemsList());
    return Json.putTexts(json, "warnings", ring.getWarningsList());
  }
}
