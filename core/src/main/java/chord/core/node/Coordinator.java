package chord.core.node;

import chord.core.Settings;
import chord.core.clock.RingClock;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.OwnerMessage.Forward;
import chord.core.replication.OwnerMessage.NotLeader;
import chord.core.replication.ReadBudget;
import chord.core.replication.Recipient;
import chord.core.replication.Recipient.Room;
import chord.core.replication.ReplicaMessage.TooLarge;
import chord.core.replication.Ttl;
import chord.core.ring.Locator;
import chord.core.ring.state.Neighbours;
import chord.core.rpc.Failure;
import chord.core.rpc.Rpc;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries each command to the leader of its key, trying again until its time is up.
 *
 * <p>It tries again only when it knows that the last try had no effect. An update that may have
 * reached a leader is never sent twice and never called failed: its outcome is unknown.
 */
final class Coordinator {
  static final String STOPPING = "the node is stopping";

  private static final int MAX_DOUBLINGS = 4;
  private static final long NEVER = Long.MAX_VALUE;
  private static final String NO_LEADER = "no leader was found for the key in time";

  private final Rpc rpc;
  private final Scheduler scheduler;
  private final Settings settings;
  private final Locator locator;
  private final RingClock clock;
  private final ReadBudget values;
  private final ReadBudget pages;
  private final ReadBudget results;
  private boolean stopping;

  Coordinator(Rpc rpc, Scheduler scheduler, Settings settings, Locator locator, RingClock clock) {
    this.rpc = rpc;
    this.scheduler = scheduler;
    this.settings = settings;
    this.locator = locator;
    this.clock = clock;
    this.values = new ReadBudget(scheduler, settings);
    this.pages = new ReadBudget(scheduler, settings, settings.pageBytes() / 2);
    this.results = new ReadBudget(scheduler, settings);
  }

  void send(Command command, Duration timeout, Recipient recipient, Consumer<CommandOutcome> done) {
    new Delivery(command, timeout, recipient, true, done).start();
  }

  /** Ends as unavailable where {@link #send} would wait and try again. */
  void sendOnce(
      Command command, Duration timeout, Recipient recipient, Consumer<CommandOutcome> done) {
    new Delivery(command, timeout, recipient, false, done).start();
  }

  /** The point's owner, if this node knows one without a lookup. */
  @Nullable Peer knownOwner(Point point) {
    Neighbours known = locator.known(point);
    return known == null ? null : known.position().peer();
  }

  /** From now on, a command that would be tried again fails instead. */
  void stop() {
    stopping = true;
  }

  boolean isStopping() {
    return stopping;
  }

  /** One command on its way. */
  private final class Delivery {
    private final Duration timeout;
    private final boolean mayRetry;
    private final @Nullable ReadReservation reservation;
    private final Consumer<CommandOutcome> done;
    private final long began = scheduler.nanoTime();
    private final Scheduler.Timer deadline;
    private Command command;
    private String obstacle = NO_LEADER;
    private long shortOfQuorumSince = NEVER;
    private int retries;
    private boolean mayHaveWritten;
    private boolean ended;

    Delivery(
        Command command,
        Duration timeout,
        Recipient recipient,
        boolean mayRetry,
        Consumer<CommandOutcome> done) {
      this.command = command;
      this.mayRetry = mayRetry;
      this.timeout = timeout;
      this.reservation =
          switch (command.fetches()) {
            case NOTHING -> null;
            case VALUE -> new ReadReservation(this, values, recipient);
            case PAGE -> new ReadReservation(this, pages, recipient);
            case RESULTS -> new ReadReservation(this, results, recipient);
          };
      this.done = done;
      this.deadline = scheduler.after(timeout, this::onDeadline);
    }

    void start() {
      if (reservation == null) {
        attempt();
      } else {
        reservation.start();
      }
    }

    private void attempt() {
      if (Ttl.isIn(command)) {
        resolveTtl();
        return;
      }
      Point point = command.key().point();
      Peer known = knownOwner(point);
      if (known != null) {
        forward(known, false);
        return;
      }
      locator.locate(
          point,
          found ->
              found.ifPresentOrElse(owner -> forward(owner.position().peer(), false), this::retry));
    }

    /** A ttl is counted from the ring's time, which takes a round trip to learn after a start. */
    private void resolveTtl() {
      OptionalLong now = clock.latest();
      if (now.isPresent()) {
        command = Ttl.resolve(command, now.getAsLong());
        obstacle = NO_LEADER;
        attempt();
      } else {
        obstacle = RingClock.CUT_OFF;
        retry();
      }
    }

    /** After a pause, a retry can be due before the deadline's timer, although both are past. */
    private void forward(Peer leader, boolean redirected) {
      if (ended || scheduler.nanoTime() - began > timeout.toNanos()) {
        return;
      }
      if (rpc.failureDetector().isSilent(leader) || rpc.recoveries().isBanned(leader)) {
        rpc.ping(leader);
        retry();
        return;
      }
      mayHaveWritten = command.isWrite();
      Duration limit = command.isAwaitedToTheEnd() ? timeout : settings.roundTimeout();
      int bytes = reservation == null ? ReadBudget.NO_LIMIT : reservation.held.limit();
      Forward forward = new Forward(command, bytes);
      rpc.call(leader, forward, limit, this::end, reply -> onRefusal(leader, redirected, reply));
    }

    /** The leader has given no outcome: it has refused, or the call has failed. */
    private void onRefusal(Peer leader, boolean redirected, Message reply) {
      if (reply instanceof TooLarge large && reservation != null) {
        mayHaveWritten = false;
        if (!ended) {
          reservation.raiseTo(large.bytes());
        }
        return;
      }
      locator.evict(command.key().point());
      if (mayHaveWritten && reply != Failure.UNSENT && !(reply instanceof NotLeader)) {
        end(new CommandOutcome.Unknown("the key's leader, " + leader + ", did not answer"));
        return;
      }
      mayHaveWritten = false;
      if (reply == Failure.LATE) {
        obstacle = "the key's leader, " + leader + ", did not answer in time";
      }
      if (reply instanceof NotLeader refusal && refusal.leader() != null && !redirected) {
        forward(refusal.leader(), true);
      } else if (reply instanceof NotLeader refusal && !refusal.missing().isEmpty()) {
        onNoQuorum(refusal.missing());
      } else {
        retry();
      }
    }

    /** Waits just long enough to ride out a broken connection or a member that is coming up. */
    private void onNoQuorum(List<Peer> missing) {
      obstacle = "too few of the key's copies answer; missing: " + Peer.names(missing);
      long now = scheduler.nanoTime();
      shortOfQuorumSince = Math.min(shortOfQuorumSince, now);
      if (now - shortOfQuorumSince >= 3 * settings.probeTimeout().toNanos() / 2) {
        end(new CommandOutcome.Unavailable(obstacle));
      } else {
        retry();
      }
    }

    private void retry() {
      if (stopping) {
        end(new CommandOutcome.Unavailable(STOPPING));
      } else if (!mayRetry) {
        end(new CommandOutcome.Unavailable(obstacle));
      } else if (!ended) {
        long factor = 1L << Math.min(retries++, MAX_DOUBLINGS);
        scheduler.after(settings.moment().multipliedBy(factor), this::attempt);
      }
    }

    private void onDeadline() {
      end(
          mayHaveWritten
              ? new CommandOutcome.Unknown("the key's leader did not answer in time")
              : new CommandOutcome.Unavailable(obstacle));
    }

    private void end(CommandOutcome outcome) {
      if (!ended) {
        ended = true;
        deadline.cancel();
        if (reservation != null) {
          reservation.end(outcome);
        }
        done.accept(outcome);
      }
    }
  }

  /**
   * Reserves memory for one read's answer, first in the node's {@link ReadBudget} and then with its
   * {@link Recipient}. The read is sent once there is room, and else ends as overloaded.
   */
  private final class ReadReservation {
    private final Delivery read;
    private final ReadBudget budget;
    private final ReadBudget.Reservation held;
    private final Recipient recipient;

    ReadReservation(Delivery read, ReadBudget budget, Recipient recipient) {
      this.read = read;
      this.budget = budget;
      this.held = budget.open(1);
      this.recipient = recipient;
    }

    /** Only a page waits before its first try: replicas must read all of it to tell its size. */
    void start() {
      if (read.command.fetches() == Command.Fetches.PAGE) {
        held.awaitGuess(timeLeft(), () -> awaitRecipient(held.limit()), this::onNoRoom);
      } else {
        held.guess();
        read.attempt();
      }
    }

    /** Makes room for an answer that was too large for the last try. */
    void raiseTo(int bytes) {
      held.raiseTo(bytes, timeLeft(), () -> awaitRecipient(bytes), this::onNoRoom);
    }

    void end(CommandOutcome outcome) {
      budget.noteAnswer(outcome.fetchedBytes());
      held.release();
    }

    /**
     * The client may have given up while the read waited. If it is only slow, the node's room stays
     * reserved, so that reads go no faster than their answers leave.
     */
    private void awaitRecipient(int bytes) {
      Room room =
          bytes <= settings.smallRead()
              ? Room.RESERVED
              : read.ended ? Room.NEVER : recipient.reserve(bytes);
      if (room == Room.RESERVED) {
        read.attempt();
      } else if (room == Room.NOT_YET && !timeLeft().isZero()) {
        scheduler.after(settings.moment(), () -> awaitRecipient(bytes));
      } else {
        onNoRoom();
      }
    }

    private void onNoRoom() {
      read.end(new CommandOutcome.Overloaded());
    }

    /** Keeps a quarter back, or a long queue would serve only reads that are about to expire. */
    private Duration timeLeft() {
      long waitUntil = read.began + read.timeout.toNanos() / 4 * 3;
      return Duration.ofNanos(Math.max(0, waitUntil - scheduler.nanoTime()));
    }
  }
}
