package chord.core.table.leader;

import chord.core.Settings;
import chord.core.port.Ports;
import chord.core.replication.leader.LeaderApi;
import chord.core.table.format.Definition;
import chord.core.table.format.Keyspace.State;
import chord.core.table.format.TableKeys;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Schedules schema changes, at the leader of the catalog. Tables take turns, each a {@link
 * SchemaChangeRun}. Closing, rewriting and reclaiming queue apart, so that a client who waits for a
 * drop or an index does not wait for space to be freed.
 */
final class SchemaChanges {
  /** Keeps the backoff to about a probe timeout, since a client may be waiting. */
  private static final int MOST_DOUBLINGS = 6;

  private final Ports ports;
  private final Settings settings;
  private final LeaderApi leaderApi;
  private final CommandSender sender;
  private final Definitions definitions;
  private final List<Lane> lanes =
      List.of(
          new Lane(EnumSet.of(State.CLOSING), 8),
          new Lane(EnumSet.of(State.BUILDING, State.REBUILDING, State.UPDATING_TTL), 4),
          new Lane(EnumSet.of(State.RECLAIMING), 2));

  SchemaChanges(
      Ports ports,
      Settings settings,
      LeaderApi leaderApi,
      CommandSender sender,
      Definitions definitions) {
    this.ports = ports;
    this.settings = settings;
    this.leaderApi = leaderApi;
    this.sender = sender;
    this.definitions = definitions;
  }

  /** Queues the table if it has an unfinished change. */
  void notice(Definition definition) {
    lanes.forEach(lane -> lane.notice(definition));
  }

  /** The tables that have a keyspace in one of some states. */
  private final class Lane {
    private final Set<State> states;
    private final int atOnce;
    private final Set<String> waiting = new LinkedHashSet<>();

    /** Those that are running, or backing off after a failure. */
    private final Set<String> busy = new HashSet<>();

    private final Map<String, Integer> failures = new HashMap<>();
    private int running;

    Lane(Set<State> states, int atOnce) {
      this.states = states;
      this.atOnce = atOnce;
    }

    void notice(Definition definition) {
      if (definition.keyspaces().stream().anyMatch(keyspace -> states.contains(keyspace.state()))) {
        waiting.add(definition.name());
        startSome();
      }
    }

    private void startSome() {
      if (!leaderApi.leads(TableKeys.CATALOG.point())) {
        waiting.clear();
        failures.clear();
      }
      List<String> next =
          waiting.stream().filter(table -> !busy.contains(table)).limit(atOnce - running).toList();
      for (String table : next) {
        waiting.remove(table);
        busy.add(table);
        running++;
        new SchemaChangeRun(
                ports,
                settings,
                sender,
                definitions,
                table,
                () -> finish(table),
                () -> retry(table))
            .start(states);
      }
    }

    /** A checkpoint passes through the catalog, which queues the table again if more is to do. */
    private void finish(String table) {
      running--;
      failures.remove(table);
      release(table);
    }

    private void retry(String table) {
      running--;
      waiting.add(table);
      int doublings = Math.min(failures.merge(table, 1, Integer::sum), MOST_DOUBLINGS);
      ports.scheduler().after(Pacing.backoff(settings, doublings), () -> release(table));
      startSome();
    }

    private void release(String table) {
      busy.remove(table);
      startSome();
    }
  }
}
