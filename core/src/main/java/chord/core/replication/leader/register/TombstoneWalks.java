package chord.core.replication.leader.register;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.port.Ports;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Span;
import chord.core.replication.leader.quorum.Leadership;
import chord.core.replication.leader.quorum.LedRange;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/**
 * Reads runs of tombstones as they form, so that {@link EmptySpans} has them before the first query
 * comes. A <em>walk</em> reads keys from a deleted one, in growing pages, until it meets a value or
 * a known span. So a run is read about once, and a lone delete costs next to nothing.
 *
 * <p>Walks start both ways from a random sample of deletes, and from each delete that may close the
 * hole between two long spans. One that fails or is dropped only leaves its work to a query.
 *
 * <p>Puts that have read their key and found it absent are sampled too. That finds the span at the
 * end of a partition that grows there, and spares later puts the read.
 */
public final class TombstoneWalks {

  /** A walk's next page starts at this key, and holds this many records. */
  private record Step(Key from, boolean descending, int records) {}

  /** So many keys are sampled among a page of them. */
  private static final int SAMPLES_PER_PAGE = 8;

  private static final int GROWTH = 8;
  private static final int MOST_RUNNING = 8;
  private static final int MOST_WAITING = 64;

  private final Ports ports;
  private final Settings settings;
  private final Leadership leadership;
  private final PageRead pages;
  private final EmptySpans spans;
  private final Deque<Step> waiting = new ArrayDeque<>();
  private int idle;

  private TombstoneWalks(
      Ports ports, Settings settings, Leadership leadership, PageRead pages, EmptySpans spans) {
    this.ports = ports;
    this.settings = settings;
    this.leadership = leadership;
    this.pages = pages;
    this.spans = spans;
    // A replica charges each page to the allowance that clients' requests need too.
    long fitting =
        Math.min(settings.byteLimit() / settings.pageBytes(), settings.requestLimit() / 4);
    this.idle = (int) Math.max(1, Math.min(MOST_RUNNING, fitting));
  }

  /** Follows this leader's deletes from now on. */
  public static void start(
      Ports ports, Settings settings, Leadership leadership, Registers registers, PageRead pages) {
    EmptySpanTracker tracker = registers.emptySpans();
    tracker.onAbsent(
        new TombstoneWalks(ports, settings, leadership, pages, tracker.spans())::onAbsent);
  }

  private void onAbsent(LedRange led, Key key) {
    boolean sampled = ports.random().nextInt(settings.pageRecords()) < SAMPLES_PER_PAGE;
    for (boolean descending : List.of(false, true)) {
      if (sampled || spans.facesAnother(led.wonBallot(), key, descending)) {
        if (waiting.size() == MOST_WAITING) {
          waiting.removeFirst();
        }
        waiting.add(new Step(key, descending, EmptySpans.leastTombstones(settings)));
        ports.scheduler().execute(this::startWaiting);
      }
    }
  }

  private void startWaiting() {
    while (idle > 0 && !waiting.isEmpty()) {
      idle--;
      walk(waiting.removeFirst());
    }
  }

  private void walk(Step step) {
    Key from = step.from();
    LedRange led = leadership.at(from.point());
    if (led == null || from.sortKey().compareTo(EmptySpans.END) >= 0) {
      end();
      return;
    }
    Span partition =
        new Span(
            from.withSortKey(Bytes.EMPTY),
            from.withSortKey(EmptySpans.END),
            from.space(),
            from.name(),
            step.descending(),
            step.records(),
            settings.pageBytes());
    Span span = spans.narrow(led.wonBallot(), partition.from(from)).span();
    boolean overtaken =
        step.descending()
            ? span.high().compareTo(from) < 0
            : span.low().compareTo(from.successor()) > 0;
    if (overtaken || span.low().equals(span.high())) {
      end();
      return;
    }
    Consumer<QuorumPage> goOn =
        page -> {
          Key next = page.next();
          if (next == null || !page.records().stream().allMatch(KeyRecord::isGarbage)) {
            end();
          } else {
            int records = Math.min(GROWTH * step.records(), settings.pageRecords());
            walk(new Step(next, step.descending(), records));
          }
        };
    pages.readKeys(led, span, List.of(), goOn, this::end);
  }

  private void end() {
    idle++;
    ports.scheduler().execute(this::startWaiting);
  }
}
