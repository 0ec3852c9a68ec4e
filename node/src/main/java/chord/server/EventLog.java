package chord.server;

import static java.util.stream.Collectors.joining;

import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.port.Scheduler;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import org.slf4j.Logger;

/**
 * Logs one line for each event that an operator cares about. Events on ranges come in bursts, so
 * they are counted and summed up; their details, and events on single keys, show at debug level.
 */
final class EventLog implements Events {
  private static final Duration SUMMARY_AFTER = Duration.ofSeconds(3);

  private final Logger log;
  private final Scheduler loop;
  private final Map<Event, Integer> counts = new EnumMap<>(Event.class);
  private boolean warnedOfClock;

  EventLog(Logger log, Scheduler loop) {
    this.log = log;
    this.loop = loop;
  }

  @Override
  public void report(Event event, Object subject) {
    switch (event) {
      case FOUNDED -> log.info("founded a new ring");
      case JOINED -> log.info("serving in {}", subject);
      case SLOW_START ->
          log.info(
              "the ring is busy, so this node takes its {} in steps; `chord ring` shows it as joining until then",
              subject);
      case WAITING_TO_JOIN -> log.info("waiting for node {} to finish joining", subject);
      case REPLICAS_CHANGED -> log.info("the number of copies is now {}", subject);
      case WAITING_FOR_SEEDS -> log.warn("{}; still trying", text(subject));
      case PEER_SILENT -> log.warn("{} does not answer", text(subject));
      case PEER_STOPPED -> log.info("{} is stopping", text(subject));
      case PEER_BACK -> log.info("{} answers again", text(subject));
      case FOREIGN_RING -> log.warn("{}; check --join and --data", text(subject));
      case SECOND_RING -> log.error("{}", text(subject));
      case STORE_KEPT ->
          log.warn(
              "keeping the directory set-aside, since the ring has been recovered; delete it once no key is missing");
      case STORE_MISSED ->
          log.error(
              "some keys have no majority of their copies; `chord ring` says which nodes to start, or how to `chord recover` from the store that was set aside");
      case STORE_DISCARDED ->
          log.info("the ring has all its copies again; deleted the store that was set aside");
      case CLOCK_WRONG, CLOCK_DISPUTED -> {
        warnedOfClock = true;
        log.warn("check this machine's time: {}", subject);
      }
      case CLOCK_AGREES -> {
        if (warnedOfClock) {
          log.info("this node's clock agrees with the ring's again");
        }
        warnedOfClock = false;
      }
      case FLUSH ->
          log.info("carried out the flush_all for {}", Instant.ofEpochMilli((Long) subject));
      case FLUSH_RETRY -> log.warn("a delayed flush_all will be tried again: {}", text(subject));
      case INDEX_READY -> log.info("{} is ready", text(subject));
      case RECLAIM -> log.info("freed the space of the dropped {}", text(subject));
      case BAR -> log.warn("declared lost, and barred for good: {}", subject);
      case RESCUE -> log.warn("recovered {}; it may have lost writes", text(subject));
      case OUTCAST ->
          log.error(
              "this node was declared lost and serves no more; start it with an empty data directory");
      case MAJORITY_STOPS ->
          log.warn(
              "stopping leaves {} ranges without a majority; their keys are unavailable until a member is back",
              subject);
      case RING_MERGE, TAKEOVER, JOINT_TAKEOVER, DEPOSED, MOVE, ABANDONED_MOVE -> {
        debug(event, subject);
        if (counts.isEmpty()) {
          loop.after(SUMMARY_AFTER, this::summarise);
        }
        counts.merge(event == Event.JOINT_TAKEOVER ? Event.TAKEOVER : event, 1, Integer::sum);
      }
      default -> debug(event, subject);
    }
  }

  private void debug(Event event, Object subject) {
    if (log.isDebugEnabled()) {
      log.debug("{} {}", event, text(subject));
    }
  }

  private void summarise() {
    log.info(
        counts.entrySet().stream()
            .map(count -> label(count.getKey()) + ": " + count.getValue())
            .collect(joining(", ")));
    counts.clear();
  }

  private static String label(Event event) {
    return switch (event) {
      case RING_MERGE -> "ring links mended";
      case TAKEOVER -> "ranges taken over";
      case DEPOSED -> "ranges lost to another leader";
      case MOVE -> "copies moved";
      case ABANDONED_MOVE -> "moves abandoned";
      default -> throw new IllegalArgumentException("not counted: " + event);
    };
  }

  /** Addresses come from the network, and must neither add lines nor drive a terminal. */
  private static String text(Object subject) {
    return subject.toString().replaceAll("\\p{Cc}", " ");
  }
}
