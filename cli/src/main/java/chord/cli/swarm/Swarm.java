package chord.cli.swarm;

import static java.util.stream.Collectors.joining;

import chord.cli.common.CommandException;
import chord.cli.common.Console;
import chord.cli.common.Exit;
import chord.cli.common.TextColumns;
import chord.cli.ring.LeaveCommand;
import chord.cli.text.Wording;
import chord.client.ChordClient;
import chord.client.Outcome;
import chord.proto.HostPort;
import chord.proto.v1.DescribeResponse;
import chord.proto.v1.Member;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Starts a local ring's processes, watches them, and stops them. */
final class Swarm implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration EXPLAIN_EVERY = Duration.ofSeconds(15);
  private static final Duration STOP_GRACE = Duration.ofSeconds(10);
  private static final Duration LEAVE_STALL = Duration.ofSeconds(60);

  private final Console console;
  private final SwarmAccess access;
  private final List<String> program;
  private final List<NodeProcess> nodes = new CopyOnWriteArrayList<>();
  private final CountDownLatch stopped = new CountDownLatch(1);
  private volatile SwarmPlan plan;

  /** {@code program} is the command that runs {@code chord}, without arguments. */
  Swarm(Console console, SwarmPlan plan, SwarmAccess access, List<String> program) {
    this.console = console;
    this.plan = plan;
    this.access = access;
    this.program = program;
  }

  /** Returns after {@link #stop}, or when the last node has ended. */
  void run() throws IOException, InterruptedException {
    start();
    if (!await(() -> notReady(nodes.subList(0, 1)))) {
      return;
    }
    remember(plan.founded(plan.started()));
    if (!await(() -> notReady(nodes)) || !awaitHealth()) {
      return;
    }
    while (nodes.size() > plan.wanted()) {
      retireLastNode();
      if (!awaitHealth()) {
        return;
      }
    }
    greet();
    watch();
  }

  /** Ends every node. Returns false if that had been done before. */
  synchronized boolean stop() {
    boolean first = stopped.getCount() > 0;
    stopped.countDown();
    // Asked nicely, nodes in memory would try to hand their copies to each other.
    boolean gently = plan.data() != null;
    if (gently) {
      nodes.forEach(NodeProcess::askToStop);
    }
    long deadline = System.nanoTime() + (gently ? STOP_GRACE.toNanos() : 0);
    nodes.forEach(node -> node.endBy(deadline));
    return first;
  }

  @Override
  public void close() {
    stop();
  }

  private synchronized void start() throws IOException {
    for (HostPort address : plan.addresses()) {
      requireFree(address, "--port");
      for (var port : access.protocolPorts(address, plan).entrySet()) {
        requireFree(port.getValue(), port.getKey());
      }
    }
    plan.save();
    console.warn("starting " + Wording.count(plan.started(), "node"));
    for (HostPort address : plan.addresses()) {
      List<String> command = new ArrayList<>(program);
      command.addAll(plan.startArguments(address));
      command.addAll(access.portArguments(address, plan));
      command.addAll(access.tlsArguments());
      if (stopped.getCount() > 0) {
        nodes.add(new NodeProcess(address, command, console));
      }
    }
  }

  private static void requireFree(HostPort address, String option) throws IOException {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(address.host(), address.port()));
    } catch (BindException e) {
      throw CommandException.badInput(
          "cannot listen on " + address + ": " + e.getMessage(),
          "Stop what is using the port, perhaps another swarm, or choose others with "
              + option
              + ".");
    }
  }

  private void remember(SwarmPlan changed) throws IOException {
    changed.save();
    plan = changed;
  }

  /** Polls until nothing is in the way. Returns false if the swarm was stopped meanwhile. */
  private boolean await(Supplier<Optional<String>> obstacle) throws InterruptedException {
    long explainAt = System.nanoTime() + EXPLAIN_EVERY.toNanos();
    for (Optional<String> found = obstacle.get(); found.isPresent(); found = obstacle.get()) {
      List<NodeProcess> ended = ended();
      if (!pause()) {
        return false;
      }
      if (!ended.isEmpty()) {
        int code = ended.get(0).exitCode();
        throw new CommandException(
            code == Exit.BAD_INPUT.code ? Exit.BAD_INPUT : Exit.UNAVAILABLE,
            "node " + ended.get(0).address() + " exited with code " + code + " while starting",
            "Its log is above. The other nodes have been stopped.");
      }
      if (System.nanoTime() - explainAt > 0) {
        explainAt += EXPLAIN_EVERY.toNanos();
        console.warn("still waiting: " + found.get());
      }
    }
    return true;
  }

  /** Returns false once stopped. Ctrl-C also reaches the nodes, whose exit is then expected. */
  private boolean pause() throws InterruptedException {
    return !stopped.await(POLL.toMillis(), TimeUnit.MILLISECONDS);
  }

  private List<NodeProcess> ended() {
    return nodes.stream().filter(node -> !node.isAlive()).toList();
  }

  private static Optional<String> notReady(List<NodeProcess> some) {
    return some.stream()
        .filter(node -> !node.isReady())
        .findFirst()
        .map(node -> node.address() + " is not serving yet");
  }

  private boolean awaitHealth() throws InterruptedException {
    try (ChordClient client = ChordClient.connect(access.settings(plan.addresses()))) {
      return await(() -> notHealthy(client.describe()));
    }
  }

  private Optional<String> notHealthy(Outcome<DescribeResponse> survey) {
    if (survey instanceof Outcome.Failure<DescribeResponse> failure) {
      return Optional.of(failure.reason());
    }
    DescribeResponse ring = survey.orThrow();
    if (!ring.getHealthy()) {
      return Optional.of(ring.getProblemsList().stream().limit(3).collect(joining("; ")));
    }
    List<String> members = ring.getNodesList().stream().map(Member::getAddress).toList();
    return plan.addresses().stream()
        .filter(address -> !members.contains(address.toString()))
        .findFirst()
        .map(address -> address + " is not in the ring yet");
  }

  private void retireLastNode() throws IOException, InterruptedException {
    NodeProcess node = nodes.get(nodes.size() - 1);
    console.warn("shrinking the ring: " + node.address() + " hands its copies over");
    try (ChordClient client = ChordClient.connect(access.settings(List.of(node.address())))) {
      LeaveCommand.drive(client, node.address(), LEAVE_STALL, console);
    }
    remember(plan.founded(plan.started() - 1));
    node.endBy(System.nanoTime() + STOP_GRACE.toNanos());
    nodes.remove(node);
  }

  private void greet() {
    TextColumns members = new TextColumns().row("NODE", "PID");
    nodes.forEach(node -> members.row(node.address(), node.pid()));
    members.print(console);
    HostPort first = nodes.get(0).address();
    HostPort last = nodes.get(nodes.size() - 1).address();
    String peer = first.port() == HostPort.DEFAULT_PORT ? "" : " --peer " + first;
    List<String> lines = new ArrayList<>(List.of("", "In another terminal, try:"));
    lines.add(toType("put greeting hello" + peer));
    lines.add(toType("get greeting --peer " + last));
    lines.add(toType("lookup greeting" + peer));
    lines.add(toType("ring" + peer));
    nodes.get(0).page().ifPresent(page -> lines.add("Or watch the ring at " + page));
    lines.addAll(access.hints());
    lines.add("");
    lines.add(
        "ready: "
            + Wording.count(nodes.size(), "node")
            + ", data in "
            + (plan.data() == null ? "memory" : plan.data())
            + "; Ctrl-C stops the swarm");
    lines.forEach(console::println);
  }

  private void watch() throws InterruptedException {
    while (!nodes.isEmpty()) {
      List<NodeProcess> ended = ended();
      if (!pause()) {
        return;
      }
      for (NodeProcess node : ended) {
        nodes.remove(node);
        console.warn(
            "node %s (pid %s) exited with code %s. To start it again:"
                .formatted(node.address(), node.pid(), node.exitCode()));
        List<String> again = new ArrayList<>(plan.rejoinArguments(node.address()));
        again.addAll(access.portArguments(node.address(), plan));
        console.warn(toType(again.stream().map(Swarm::quote).collect(joining(" "))));
      }
    }
    throw new CommandException(Exit.UNAVAILABLE, "every node of the swarm has exited", "");
  }

  /** A command for the user to copy, which starts with the launcher as the user called it. */
  private String toType(String arguments) {
    String launcher = quote(System.getProperty("chord.launcher", "./chord"));
    return Stream.concat(
            Stream.of(launcher, arguments), access.tlsArguments().stream().map(Swarm::quote))
        .collect(joining(" ", "  ", ""));
  }

  private static String quote(String word) {
    return word.matches("[\\w.,:/-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
