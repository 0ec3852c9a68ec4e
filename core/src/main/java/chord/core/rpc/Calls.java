package chord.core.rpc;

import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.port.Request;
import chord.core.port.Scheduler;
import chord.core.rpc.RpcMessage.Ping;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The calls that wait for a reply, and the watchdog that times them for the {@link
 * FailureDetector}.
 *
 * <p>A slow peer is told from a dead one by pings, which overtake queued data. While calls are open
 * the watchdog ticks, and pings any peer that has been quiet for a while. A peer that answers
 * nothing for the probe timeout is silent, and all calls to it fail at once. The watchdog counts
 * its own ticks rather than read the clock, so a pause of this process makes nobody else look dead.
 */
final class Calls {

  /**
   * A request that waits for its reply.
   *
   * @param contact null in a hello or a handshake, which go to an address whoever is known there
   * @param forWork false for a ping that is sent for its own sake
   */
  record Call<R>(
      long id,
      String address,
      @Nullable Contact contact,
      boolean forWork,
      boolean forVote,
      long sentAtTick,
      long lateAtTick,
      Class<R> replyType,
      Consumer<? super R> onReply,
      Consumer<Message> otherwise) {
    private void finish(Message outcome) {
      if (replyType.isInstance(outcome)) {
        onReply.accept(replyType.cast(outcome));
      } else {
        otherwise.accept(outcome);
      }
    }
  }

  private static final int TICKS_PER_TIMEOUT = 8;
  private static final int QUIET_TICKS = TICKS_PER_TIMEOUT / 2;

  /** The transport keeps an idle connection for longer. A new one takes several round trips. */
  private static final Duration SURELY_CONNECTED = Duration.ofMinutes(1);

  private final Rpc rpc;
  private final FailureDetector detector;
  private final Scheduler scheduler;
  private final Duration probeTimeout;

  private final OpenCalls open = new OpenCalls();
  private long lastCall;
  private long tick;
  private boolean ticking;

  /** Until this tick no call is late, and no peer has been quiet for long enough to be pinged. */
  private long nothingDueBefore;

  Calls(Rpc rpc, Scheduler scheduler, Duration probeTimeout) {
    this.rpc = rpc;
    this.detector = rpc.failureDetector();
    this.scheduler = scheduler;
    this.probeTimeout = probeTimeout;

    // Call numbers grow across restarts, so no reply is ever matched to a later process's call.
    this.lastCall = rpc.self().firstSerialNumber();
  }

  int size() {
    return open.size();
  }

  @Nullable Call<?> get(long id) {
    return open.get(id);
  }

  /** Calls the contact at its latest address. */
  <R extends Message> void open(
      Contact contact,
      Request<R> request,
      Duration limit,
      Consumer<? super R> onReply,
      Consumer<Message> otherwise) {
    boolean forWork = !(request instanceof Ping);
    Call<R> call =
        new Call<>(
            ++lastCall,
            contact.peer.address(),
            contact,
            forWork,
            request.isVote(),
            tick,
            lateAtTick(limit),
            ReplyTypes.of(request),
            onReply,
            otherwise);
    start(call, contact.peer.id(), request);
  }

  /** Calls an address. How that ends has no bearing on whether any peer is silent. */
  <R extends Message> void openAt(
      String address,
      @Nullable NodeId to,
      Request<R> request,
      Consumer<? super R> onReply,
      Consumer<Message> otherwise) {
    Call<R> call =
        new Call<>(
            ++lastCall,
            address,
            null,
            true,
            request.isVote(),
            tick,
            lateAtTick(probeTimeout),
            ReplyTypes.of(request),
            onReply,
            otherwise);
    start(call, to, request);
  }

  /** Rounded up, and one more since the next tick may come at once: no call is late too soon. */
  private long lateAtTick(Duration limit) {
    return tick + 1 - Math.floorDiv(-TICKS_PER_TIMEOUT * limit.toNanos(), probeTimeout.toNanos());
  }

  void ping(Contact contact) {
    if (contact.pingedAtTick != tick) {
      contact.pingedAtTick = tick;
      open(contact, new Ping(), probeTimeout, ack -> {}, failure -> {});
    }
  }

  /**
   * Pings a peer that another node has found quiet. Where the connection is sure to be open, that
   * node's wait counts as this one's, less a tick for the two watchdogs being out of step.
   */
  void suspect(Peer peer) {
    Contact contact = rpc.addressBook().of(peer);
    if (contact.suspectedSinceTick != Contact.NEVER
        || contact.isSilent()
        || contact.peer.is(rpc.self())
        || detector.wasHeardWithin(contact, probeTimeout.dividedBy(4))) {
      return;
    }
    boolean connected = detector.wasHeardWithin(contact, SURELY_CONNECTED);
    contact.suspectedSinceTick = connected ? tick - (QUIET_TICKS - 1) : tick;
    Consumer<Message> done = outcome -> contact.suspectedSinceTick = Contact.NEVER;
    open(contact, new Ping(), probeTimeout, done, done);
  }

  void heard(Contact contact) {
    contact.heardAfterCall = lastCall;
    detector.markHeard(contact, tick);
  }

  void end(Call<?> call, Message result) {
    if (open.remove(call)) {
      if (call.contact() != null && !(result instanceof Failure)) {
        rpc.addressBook().onAnswered(call.contact());
      }
      call.finish(result);
    }
  }

  /** Another node is at the call's address, so all calls to the same peer there fail too. */
  void endAsMisdirected(Call<?> call) {
    open.remove(call);
    if (call.contact() != null) {
      giveUpOn(call.address(), call.contact());
    }
    call.finish(Failure.UNSENT);
  }

  /** Fails the calls to an address: all of them, or those for one contact. */
  void giveUpOn(String address, @Nullable Contact only) {
    List<Call<?>> failed =
        Stream.of(open.all())
            .filter(call -> call.address().equals(address))
            .filter(call -> only == null || only.equals(call.contact()))
            .toList();
    for (Contact contact : only == null ? List.copyOf(rpc.addressBook().all()) : List.of(only)) {
      // A node that has moved is not silent just because its old address is.
      if (contact.peer.address().equals(address) && !contact.peer.is(rpc.self())) {
        detector.markSilent(contact);
      }
    }
    failed.forEach(call -> end(call, Failure.SILENT));
  }

  private void start(Call<?> call, @Nullable NodeId to, Message request) {
    if (open.size() == 0) {
      nothingDueBefore = Long.MAX_VALUE;
    }
    open.add(call);
    watchInTime(call);
    keepTicking();
    rpc.send(call.address(), to, call.id(), false, request);
  }

  /**
   * A ping carries on the late call's wait. Otherwise a peer that gets only calls with short limits
   * would never be found silent.
   */
  private void endAsLate(Call<?> call) {
    Contact contact = call.contact();
    if (contact != null
        && call.forWork()
        && contact.heardAtTick <= call.sentAtTick()
        && contact.pingedAtTick != tick) {
      contact.pingedAtTick = tick;
      Call<Message> ping =
          new Call<>(
              ++lastCall,
              call.address(),
              contact,
              true,
              false,
              call.sentAtTick(),
              lateAtTick(probeTimeout),
              Message.class,
              ack -> {},
              failure -> {});
      start(ping, contact.peer.id(), new Ping());
    }
    end(call, Failure.LATE);
  }

  private void keepTicking() {
    if (!ticking && open.size() > 0) {
      ticking = true;
      scheduler.after(Duration.ofNanos(probeTimeout.toNanos() / TICKS_PER_TIMEOUT), this::onTick);
    }
  }

  private void onTick() {
    tick++;
    if (tick >= nothingDueBefore) {
      nothingDueBefore = Long.MAX_VALUE;
      for (Call<?> call : open.all()) {
        if (open.get(call.id()) != null) {
          watch(call);
          watchInTime(call);
        }
      }
    }
    ticking = false;
    keepTicking();
  }

  private void watchInTime(Call<?> call) {
    Contact contact = call.contact();
    long quietAt = contact == null ? Long.MAX_VALUE : unheardSince(call, contact) + QUIET_TICKS - 1;
    nothingDueBefore = Math.min(nothingDueBefore, Math.min(quietAt, call.lateAtTick()));
  }

  private void watch(Call<?> call) {
    Contact contact = isSpentPing(call) ? null : call.contact();
    if (contact != null && tick - unheardSince(call, contact) > TICKS_PER_TIMEOUT) {
      giveUpOn(call.address(), contact);
    } else if (tick >= call.lateAtTick()) {
      endAsLate(call);
    } else if (contact != null && tick - unheardSince(call, contact) >= QUIET_TICKS - 1) {
      ping(contact);
      // A peer that is only slow has had a tick to answer a ping. Only this node's own wait for
      // its own work counts here, or one warning could lead to the next for ever.
      if (tick - waitingSince(call, contact) >= QUIET_TICKS
          && call.forWork()
          && !contact.peer.is(rpc.self())) {
        detector.markQuiet(contact);
      }
    }
  }

  /**
   * Whether the peer has been heard since this ping was sent. If such a ping were still watched, a
   * distant peer's every ping would lead to the next, for ever.
   */
  private static boolean isSpentPing(Call<?> call) {
    Contact contact = call.contact();
    return !call.forWork() && contact != null && call.id() <= contact.heardAfterCall;
  }

  private static long waitingSince(Call<?> call, Contact contact) {
    return Math.max(call.sentAtTick(), contact.heardAtTick);
  }

  private static long unheardSince(Call<?> call, Contact contact) {
    long own = waitingSince(call, contact);
    return contact.suspectedSinceTick == Contact.NEVER
        ? own
        : Math.min(own, contact.suspectedSinceTick);
  }
}
