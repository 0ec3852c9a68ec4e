package chord.sim.scenario;

import chord.core.replication.Key;
import chord.core.ring.state.LookupResult;
import java.util.HashMap;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** The requests and lookups that ended, and the calls that were made, in some stretch of time. */
final class IntervalCounts {
  /** To keys of both kinds. */
  final RequestCounts all = new RequestCounts();

  final RequestCounts linearizable = new RequestCounts();
  final RequestCounts alwaysWritable = new RequestCounts();
  private final Histogram hops = new Histogram(3);
  private final long[] calls = new long[MessagePurpose.values().length];
  private final Map<String, Long> dataCalls = new HashMap<>();

  long failedLookups;
  PointerAudit.Counts mostWrong = PointerAudit.Counts.NONE;

  void addRequest(Key key, Ending request) {
    all.add(request);
    (key.space() == Key.ALWAYS_WRITABLE ? alwaysWritable : linearizable).add(request);
  }

  void addLookup(LookupResult lookup) {
    if (lookup instanceof LookupResult.Found found) {
      hops.recordValue(found.hops());
    } else {
      failedLookups++;
    }
  }

  @SuppressWarnings("EnumOrdinal") // This runs for every message.
  void addCall(MessagePurpose kind, String to) {
    calls[kind.ordinal()]++;
    if (kind == MessagePurpose.DATA) {
      dataCalls.merge(to, 1L, Long::sum);
    }
  }

  /** The data calls to the node that got the most. */
  long mostDataCalls() {
    return dataCalls.values().stream().max(Long::compare).orElse(0L);
  }

  @SuppressWarnings("EnumOrdinal")
  long calls(MessagePurpose kind) {
    return calls[kind.ordinal()];
  }

  long lookups() {
    return hops.getTotalCount() + failedLookups;
  }

  double hopsAt(double percentile) {
    return valueAt(hops, percentile);
  }

  double meanHops() {
    return hops.getTotalCount() == 0 ? Double.NaN : hops.getMean();
  }

  static double valueAt(Histogram values, double percentile) {
    return values.getTotalCount() == 0
        ? Double.NaN
        : (double) values.getValueAtPercentile(percentile);
  }
}
