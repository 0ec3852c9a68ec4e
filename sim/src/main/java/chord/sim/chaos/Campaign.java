package chord.sim.chaos;

import chord.core.port.Event;
import chord.sim.chaos.ap.ApTally;
import chord.sim.chaos.fault.Break;
import chord.sim.chaos.transactions.Tally;
import chord.sim.history.Operation;
import java.util.EnumMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Many seeds, run on all cores. The totals do not depend on the order in which they finish. */
public final class Campaign {
  /**
   * The totals.
   *
   * @param indexQueries those that were answered while there were faults
   * @param violations how many seeds failed
   * @param lostMajorities the seeds in which some range lost its majority, and had to be recovered
   */
  public record Summary(
      long seeds,
      long operations,
      long indexQueries,
      long violations,
      String traceHash,
      Map<Operation.Result, Long> results,
      Map<Tally, Long> transactions,
      Map<ApTally, Long> alwaysWritable,
      Map<Event, Long> events,
      long lostMajorities,
      List<FailedSeed> failures) {}

  /** A seed that failed, and the command that runs it again. */
  public record FailedSeed(long seed, String replay, List<String> violations) {}

  /** The paths that a campaign must have run if it is to prove much. */
  public static final List<Event> RARE_PATHS =
      List.of(
          Event.RESTAMP,
          Event.CHASE,
          Event.ABANDONED_MOVE,
          Event.JOINT_TAKEOVER,
          Event.PURGE,
          Event.EMPTY_SPAN,
          Event.RING_MERGE,
          Event.SLOW_START,
          Event.DEPOSED,
          Event.REPAIR,
          Event.EXPIRY,
          Event.FLUSH,
          Event.RESCUE,
          Event.STORE_UNFIT,
          Event.STORE_DISCARDED,
          Event.OUTCAST,
          Event.INDEX_READY,
          Event.RECLAIM,
          Event.EXPIRED_ENTRY,
          Event.STALE_ENTRY,
          Event.TRANSACTION_RETRY,
          Event.ORPHANED_INTENT,
          Event.ORPHANED_DECISION,
          Event.HINT_HANDED_OFF,
          Event.HINT_REFUSED,
          Event.TOO_MANY_SIBLINGS);

  private final Map<Event, Long> events = new EnumMap<>(Event.class);
  private final Map<Operation.Result, Long> results = new EnumMap<>(Operation.Result.class);
  private final Map<Tally, Long> transactions = new EnumMap<>(Tally.class);
  private final Map<ApTally, Long> alwaysWritable = new EnumMap<>(ApTally.class);
  private final Map<Long, FailedSeed> failures = new TreeMap<>();
  private long seeds;
  private long lostMajorities;
  private long indexQueries;
  private long traceHash;

  private Campaign() {
    Stream.of(Tally.values()).forEach(tally -> transactions.put(tally, 0L));
    Stream.of(ApTally.values()).forEach(tally -> alwaysWritable.put(tally, 0L));
    Stream.of(Event.values()).forEach(event -> events.put(event, 0L));
    Stream.of(Operation.Result.values()).forEach(result -> results.put(result, 0L));
  }

  /** Runs the seeds from first to last, both included, calling {@code onSeed} after each. */
  public static Summary run(long first, long last, @Nullable Break rule, Runnable onSeed) {
    Campaign campaign = new Campaign();
    LongStream.rangeClosed(first, last)
        .parallel()
        .forEach(
            seed -> {
              campaign.add(ChaosRun.run(seed, rule), rule);
              onSeed.run();
            });
    return campaign.summary();
  }

  private synchronized void add(ChaosRun.Result result, @Nullable Break rule) {
    seeds++;
    lostMajorities += result.lostMajority() ? 1 : 0;
    indexQueries += result.indexQueries();
    traceHash += result.traceHash();
    result.transactions().forEach((tally, count) -> transactions.merge(tally, count, Long::sum));
    result
        .alwaysWritable()
        .forEach((tally, count) -> alwaysWritable.merge(tally, count, Long::sum));
    result.events().forEach((event, count) -> events.merge(event, count, Long::sum));
    result.history().forEach(operation -> results.merge(operation.result(), 1L, Long::sum));
    if (!result.violations().isEmpty()) {
      String broken = rule == null ? "" : " --break " + rule.name().toLowerCase(Locale.ROOT);
      String replay = "./chord-sim chaos --seed " + result.seed() + broken + " --trace";
      failures.put(result.seed(), new FailedSeed(result.seed(), replay, result.violations()));
    }
  }

  private Summary summary() {
    return new Summary(
        seeds,
        results.values().stream().mapToLong(Long::longValue).sum(),
        indexQueries,
        failures.size(),
        HexFormat.of().toHexDigits(traceHash),
        results,
        transactions,
        alwaysWritable,
        events,
        lostMajorities,
        List.copyOf(failures.values()));
  }
}
