package chord.core.clock;

import chord.core.Settings;
import chord.core.clock.ClockMessage.AskTime;
import chord.core.clock.ClockMessage.Time;
import chord.core.id.Peer;
import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.port.Scheduler;
import chord.core.ring.Ring;
import chord.core.rpc.DispatchTable;
import chord.core.rpc.FailureDetector;
import chord.core.rpc.Rpc;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The time by which deadlines are set and judged: this node's wall clock, corrected by the median
 * of a few other nodes' clocks, so that one wrong clock expires nothing early.
 *
 * <p>A {@link ClockEstimate} comes from one poll, which reads those clocks at once. Samples of
 * different polls are never mixed, so a peer's later jump does not spoil it. Only a jump of this
 * node's own clock does, and every use first checks for one against the monotonic clock.
 */
public final class RingClock {
  /** Whether a deadline has passed. */
  public enum Verdict {
    AHEAD,
    PASSED,
    /** The time is not known yet. A poll has been started, so it is worth asking again soon. */
    UNKNOWN
  }

  /** Why a request that needs the time is refused while {@link #isCutOff}. */
  public static final String CUT_OFF =
      "no other node answers, so this one cannot check its clock to set or judge a deadline";

  private static final long JUMP_MILLIS = 100;
  private static final int PROBE_TIMEOUTS_BETWEEN_POLLS = 10;

  private static final DispatchTable<RingClock> HANDLERS =
      DispatchTable.<RingClock>of(ClockMessage.class).on(AskTime.class, RingClock::answer).build();

  private final Rpc rpc;
  private final Scheduler scheduler;
  private final Events events;
  private final ClockSources sources;
  private final long probeTimeoutNanos;
  private final long shortestPause;
  private final long longestPause;
  private final List<Runnable> waiting = new ArrayList<>();
  private @Nullable ClockEstimate estimate;
  private @Nullable ClockFinding finding;
  private @Nullable Poll poll;
  private Scheduler.@Nullable Timer nextPoll;
  private ClockTrust trust = ClockTrust.UNCONFIRMED;
  private long pause;

  /** Whether a poll since the last start or jump has ended without an estimate. */
  private boolean unchecked;

  /** Both of this node's clocks, at the start of the last poll or at the last jump. */
  private long baseMillis;

  private long baseNanos;

  /**
   * Answers other nodes' polls from now on.
   *
   * @param groupMembers the nodes that this one shares copies with, silent ones too
   * @param holdsEverything whether this node has the only copy of every key
   */
  public RingClock(
      Rpc rpc,
      Ports ports,
      Settings settings,
      Ring ring,
      Supplier<List<Peer>> groupMembers,
      BooleanSupplier holdsEverything) {
    this.rpc = rpc;
    this.scheduler = ports.scheduler();
    this.events = ports.events();
    this.sources = new ClockSources(rpc, ring, groupMembers, holdsEverything);
    this.probeTimeoutNanos = settings.probeTimeout().toNanos();
    this.shortestPause = probeTimeoutNanos / 8;
    this.longestPause = probeTimeoutNanos * PROBE_TIMEOUTS_BETWEEN_POLLS;
    this.pause = shortestPause;
    this.baseMillis = scheduler.wallMillis();
    this.baseNanos = scheduler.nanoTime();
    rpc.serve(HANDLERS, this);
    ring.addListener(this::hurry);
    rpc.failureDetector()
        .addListener(
            new FailureDetector.Listener() {
              @Override
              public void onBack(Peer peer) {
                hurry();
              }
            });
  }

  /** Begins to poll, unless a request has already needed the time. */
  public void start() {
    read();
  }

  /**
   * A deadline has passed only if it has by the earliest that the time can be. A node that finds no
   * clock to compare with goes by its own to keep a key, but never to delete one.
   */
  public Verdict judge(long deadline) {
    long wall = read();
    if (estimate != null) {
      return deadline <= wall + estimate.low() ? Verdict.PASSED : Verdict.AHEAD;
    }
    return unchecked && deadline > wall ? Verdict.AHEAD : Verdict.UNKNOWN;
  }

  /** The latest that the time can be, from which a ttl is counted. Empty while it is not known. */
  public OptionalLong latest() {
    long wall = read();
    return estimate == null ? OptionalLong.empty() : OptionalLong.of(wall + estimate.high());
  }

  /** The earliest that the time can be: deadlines up to it have passed. Empty if not known. */
  public OptionalLong earliest() {
    long wall = read();
    return estimate == null ? OptionalLong.empty() : OptionalLong.of(wall + estimate.low());
  }

  /** The time to show to a client. Empty while it is not known. */
  public OptionalLong now() {
    long wall = read();
    return estimate == null
        ? OptionalLong.empty()
        : OptionalLong.of(wall + (estimate.tied() ? estimate.low() : estimate.high()));
  }

  /** Runs the task once the time is known or a poll has failed; inline if that is so already. */
  public void afterCheck(Runnable task) {
    read();
    if (estimate != null || poll == null) {
      task.run();
    } else {
      waiting.add(task);
    }
  }

  /** Whether the time is not known, and there is nobody to ask. */
  public boolean isCutOff() {
    return estimate == null && unchecked && poll == null && !sources.anyInTouch();
  }

  /** Whether the clocks are tied, so that {@link #latest} is far ahead of {@link #now}. */
  public boolean isDisputed() {
    return estimate != null && estimate.tied();
  }

  /** What an operator should know of this node's clock. */
  public Optional<String> warning() {
    return Optional.of(ClockFinding.of(estimate).warning()).filter(text -> !text.isEmpty());
  }

  /** How far this node's clock is ahead of the others, or if negative behind; NaN if unknown. */
  public double errorSeconds() {
    return estimate == null ? Double.NaN : estimate.errorMillis() / 1000.0;
  }

  /** Returns the wall clock, and starts a poll if there is no estimate to go with it. */
  private long read() {
    long wall = checkedWallMillis();
    if (estimate != null && estimate.clocks() == 1 && sources.anyInTouch()) {
      estimate = null;
    }
    if (estimate != null) {
      return wall;
    }
    startPoll();
    // A node that is alone concludes at once, and the reading must not be older than its estimate.
    return checkedWallMillis();
  }

  /** A gap of several polls counts as a jump too, since both clocks may have jumped together. */
  private long checkedWallMillis() {
    long wall = scheduler.wallMillis();
    long elapsed = scheduler.nanoTime() - baseNanos;
    long jump = wall - baseMillis - elapsed / 1_000_000;
    if (Math.abs(jump) > JUMP_MILLIS || elapsed > 3 * longestPause) {
      baseMillis = wall;
      baseNanos += elapsed;
      estimate = null;
      trust = ClockTrust.UNCONFIRMED;
      unchecked = false;
      pause = shortestPause;
      endPoll();
      events.report(Event.CLOCK_JUMP, Duration.ofMillis(jump));
    }
    return wall;
  }

  private void answer(Peer from, AskTime ask, Consumer<Message> reply) {
    long wall = checkedWallMillis();
    reply.accept(new Time(wall, trust));
    if (ask.first()) {
      hurry();
    }
  }

  /** There may be a new clock to compare with. */
  private void hurry() {
    if ((estimate == null || estimate.isWeak()) && pause > shortestPause) {
      pause = shortestPause;
      if (poll == null) {
        schedulePoll();
      }
    }
  }

  private void schedulePoll() {
    if (nextPoll != null) {
      nextPoll.cancel();
    }
    nextPoll = scheduler.after(Duration.ofNanos(pause), this::startPoll);
  }

  private void startPoll() {
    if (poll == null) {
      baseMillis = checkedWallMillis();
      baseNanos = scheduler.nanoTime();
      // The first polls follow each other closely, as a new connection gives a poor sample.
      pause = Math.min(4 * pause, longestPause);
      poll = new Poll();
      poll.start(sources.choose());
    }
  }

  private void endPoll() {
    poll = null;
    schedulePoll();
    wakeWaiting();
  }

  private void wakeWaiting() {
    waiting.forEach(scheduler::execute);
    waiting.clear();
  }

  /** Keeps the last estimate where the new vote says less: this clock has not jumped since. */
  private void conclude(ClockEstimate vote) {
    boolean hadVerdict = estimate != null && estimate.clocks() > 1 && !estimate.tied();
    if (vote.clocks() == 1) {
      if (!hadVerdict && sources.noneExist()) {
        estimate = vote;
      }
    } else if (!vote.tied()) {
      estimate = vote;
      trust = vote.isOutvoted() ? ClockTrust.UNCONFIRMED : ClockTrust.CONFIRMED;
    } else if (trust != ClockTrust.UNCONFIRMED) {
      estimate = vote;
      trust = ClockTrust.DISPUTED;
    } else if (!hadVerdict) {
      estimate = vote;
    }
    unchecked = estimate == null;
    ClockFinding found = ClockFinding.of(estimate);
    if (!found.equals(finding)) {
      finding = found;
      events.report(found.event(), found.warning());
    }
  }

  /** One reading of the other clocks. A jump of this node's clock abandons it. */
  private final class Poll {
    private final List<ClockSample> samples =
        new ArrayList<>(List.of(new ClockSample(0, 0, trust)));
    private int pending;

    void start(List<Peer> peers) {
      pending = peers.size();
      peers.forEach(
          peer ->
              rpc.call(
                  peer, new AskTime(estimate == null), this::onReply, failure -> onReply(null)));
      countSamples();
    }

    private void onReply(@Nullable Time time) {
      checkedWallMillis();
      if (!equals(poll)) {
        return;
      }
      long roundTrip = scheduler.nanoTime() - baseNanos;
      if (time != null && roundTrip <= probeTimeoutNanos) {
        samples.add(ClockSample.of(time, baseMillis, roundTrip / 1_000_000));
      }
      pending--;
      countSamples();
    }

    /** Requests that wait for the time do not wait for the slowest peer. */
    private void countSamples() {
      ClockEstimate vote = ClockEstimate.of(samples);
      if (pending == 0) {
        conclude(vote);
        endPoll();
      } else if (estimate == null && vote.clocks() > 1 && !vote.tied()) {
        conclude(vote);
        wakeWaiting();
      }
    }
  }
}
