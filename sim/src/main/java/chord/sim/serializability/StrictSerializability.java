package chord.sim.serializability;

import chord.sim.serializability.DependencyGraph.Reason;
import chord.sim.serializability.ListTransaction.Outcome;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Looks for proof that no serial order of a history's transactions, agreeing with real time,
 * explains what they read. It draws only conclusions that are certain, so it never accuses a valid
 * history, and may miss an anomaly that no read or version shows.
 *
 * <p>A transaction of unknown outcome has happened if one that has happened read its write. It then
 * counts in full, with no end. The others are left out.
 */
public final class StrictSerializability {
  private final List<ListTransaction> history;
  private final Map<String, KeyHistory> keys = new TreeMap<>();
  private final BitSet happened = new BitSet();
  private final Deque<Integer> unread = new ArrayDeque<>();

  private StrictSerializability(List<ListTransaction> history) {
    this.history = history;
  }

  /** The first list that no writes can have made, or else a shortest cycle of dependencies. */
  public static Optional<Anomaly> check(List<ListTransaction> history) {
    StrictSerializability check = new StrictSerializability(history);
    check.addWrites();
    return check.addReads().or(() -> check.graph().findCycle());
  }

  private void addWrites() {
    for (int i = 0; i < history.size(); i++) {
      ListTransaction transaction = history.get(i);
      for (Access access : transaction.accesses()) {
        if (!access.isRead()) {
          keyOf(access).add(new Write(i, transaction, access));
        }
      }
      if (transaction.outcome() == Outcome.COMMITTED) {
        markHappened(i);
      }
    }
  }

  private Optional<Anomaly> addReads() {
    while (!unread.isEmpty()) {
      int reader = unread.poll();
      ListTransaction transaction = history.get(reader);
      for (Access read : transaction.accesses().stream().filter(Access::isRead).toList()) {
        Optional<Anomaly> anomaly = keyOf(read).read(reader, transaction, read, this::markHappened);
        if (anomaly.isPresent()) {
          return anomaly.map(found -> found.seenBy(transaction));
        }
      }
    }
    return Optional.empty();
  }

  private DependencyGraph graph() {
    DependencyGraph graph = new DependencyGraph(history);
    keys.values().forEach(key -> key.addEdges(graph, happened));
    int[] all = happened.stream().toArray();
    for (int earlier : all) {
      for (int later : all) {
        if (history.get(earlier).endsBefore(history.get(later))) {
          graph.add(earlier, later, Reason.REAL_TIME, "");
        }
      }
    }
    return graph;
  }

  private void markHappened(int transaction) {
    if (!happened.get(transaction)) {
      happened.set(transaction);
      unread.add(transaction);
    }
  }

  private KeyHistory keyOf(Access access) {
    return keys.computeIfAbsent(access.key(), KeyHistory::new);
  }
}
