package chord.sim.serializability;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which transactions must come before which. A cycle proves that no order explains them all. Every
 * implied edge is kept, which makes cycles short, and suits up to some thousands of transactions.
 */
final class DependencyGraph {
  /** Why one transaction comes before another. Of several reasons, the first here is reported. */
  enum Reason {
    WW("wrote %s before"),
    WR("wrote the %s that was read by"),
    RW("read %s before it was written by"),
    REAL_TIME("ended before the start of");

    private final String phrase;

    Reason(String phrase) {
      this.phrase = phrase;
    }
  }

  private record Edge(Reason reason, String key) {}

  private static final Edge REAL_TIME = new Edge(Reason.REAL_TIME, "");
  private static final int UNREACHED = -1;

  private final List<ListTransaction> history;
  private final int size;
  private final @Nullable Edge[][] edges;

  /** Transactions are named by their place in the history. It starts with no edges. */
  DependencyGraph(List<ListTransaction> history) {
    this.history = history;
    this.size = history.size();
    this.edges = new Edge[size][size];
  }

  void add(int from, int to, Reason reason, String key) {
    Edge known = edges[from][to];
    if (known == null || reason.compareTo(known.reason()) < 0) {
      edges[from][to] = reason == Reason.REAL_TIME ? REAL_TIME : new Edge(reason, key);
    }
  }

  /** A shortest cycle, if there is any. */
  Optional<Anomaly> findCycle() {
    return unordered()
        .mapToObj(this::shortestCycleThrough)
        .filter(cycle -> !cycle.isEmpty())
        .min(Comparator.comparingInt(List::size))
        .map(this::describe);
  }

  /** What a topological sort leaves over: the transactions on a cycle, or after one. */
  private IntStream unordered() {
    int[] waitingFor = new int[size];
    for (int from = 0; from < size; from++) {
      for (int to = 0; to < size; to++) {
        waitingFor[to] += edges[from][to] == null ? 0 : 1;
      }
    }
    Deque<Integer> free = new ArrayDeque<>();
    IntStream.range(0, size).filter(i -> waitingFor[i] == 0).forEach(free::add);
    while (!free.isEmpty()) {
      int from = free.poll();
      for (int to = 0; to < size; to++) {
        if (edges[from][to] != null && --waitingFor[to] == 0) {
          free.add(to);
        }
      }
    }
    return IntStream.range(0, size).filter(i -> waitingFor[i] > 0);
  }

  /** Searches breadth first. Empty if there is none. */
  private List<Integer> shortestCycleThrough(int first) {
    int[] reachedFrom = new int[size];
    Arrays.fill(reachedFrom, UNREACHED);
    Deque<Integer> queue = new ArrayDeque<>(List.of(first));
    while (!queue.isEmpty() && reachedFrom[first] == UNREACHED) {
      int from = queue.poll();
      for (int to = 0; to < size; to++) {
        if (edges[from][to] != null && reachedFrom[to] == UNREACHED) {
          reachedFrom[to] = from;
          queue.add(to);
        }
      }
    }
    List<Integer> cycle = new ArrayList<>();
    for (int at = reachedFrom[first]; at != UNREACHED && !cycle.contains(first); ) {
      cycle.add(0, at);
      at = reachedFrom[at];
    }
    return cycle;
  }

  private Anomaly describe(List<Integer> cycle) {
    List<Reason> reasons = new ArrayList<>();
    StringBuilder text = new StringBuilder("each of these must come before the next");
    for (int i = 0; i < cycle.size(); i++) {
      int next = (i + 1) % cycle.size();
      Edge edge = requireNonNull(edges[cycle.get(i)][cycle.get(next)]);
      reasons.add(edge.reason());
      text.append("\n  T" + (i + 1) + ", " + history.get(cycle.get(i)))
          .append("\n    " + edge.reason().phrase.formatted(edge.key()) + " T" + (next + 1));
    }
    return new Anomaly(nameOf(reasons), text.toString());
  }

  private static String nameOf(List<Reason> reasons) {
    String name =
        switch (Collections.frequency(reasons, Reason.RW)) {
          case 0 -> reasons.contains(Reason.WR) ? "G1c" : "G0";
          case 1 -> "G-single";
          default -> "G2";
        };
    return reasons.contains(Reason.REAL_TIME) ? name + "-realtime" : name;
  }
}
