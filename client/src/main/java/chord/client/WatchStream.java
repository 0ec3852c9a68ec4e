package chord.client;

import static java.util.Objects.requireNonNull;

import chord.proto.Limits;
import chord.proto.v1.WatchNotice;
import chord.proto.v1.WatchRequest;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Carries all of a client's watches on one stream to one given peer. It moves them to the next peer
 * when that stream breaks or falls silent, or when its node stays out of touch with the ring. It
 * has one timer, and holds no connection while there is no watch.
 */
final class WatchStream extends ClientLoop.TimedCall implements WatchCall.Listener {
  static final String CLOSED = "the client is closed";

  private static final long TICK_NANOS = Duration.ofSeconds(1).toNanos();
  private static final long FIRST_PAUSE_NANOS = Duration.ofMillis(20).toNanos();

  /** A node sends something each second. Ticks are counted, so a pause of this process is one. */
  private static final int SILENT_TICKS = 3;

  /** How long to stay with a node on which every watch is out of touch, or on which some are. */
  private static final int CUT_OFF_TICKS = 4;

  private static final int PARTLY_CUT_OFF_TICKS = 30;
  private static final int REOPEN_TICKS = 3;

  private final NodeChannels peers;
  private final ClientLoop loop;
  private final Map<ClientWatch, Long> ids = new LinkedHashMap<>();
  private final Map<Long, ClientWatch> byId = new HashMap<>();
  private final Set<ClientWatch> outOfTouch = new LinkedHashSet<>();

  /** Those that the node had no room for, or could not start. */
  private final Set<ClientWatch> refused = new LinkedHashSet<>();

  private @Nullable WatchCall call;
  private boolean choosingRing;
  private int peer = -1;
  private long lastId;
  private long wakeAt;
  private long pauseNanos = FIRST_PAUSE_NANOS;
  private int silentTicks;
  private int cutOffTicks;
  private int ticks;

  WatchStream(NodeChannels peers, ClientLoop loop) {
    this.peers = peers;
    this.loop = loop;
  }

  void add(ClientWatch watch) {
    if (loop.isClosed()) {
      watch.end(new Outcome.Unavailable<>(CLOSED, false));
    } else if (ids.size() >= Limits.MAX_WATCHES) {
      watch.refuse(Limits.TOO_MANY_WATCHES);
    } else {
      ids.put(watch, ++lastId);
      byId.put(lastId, watch);
      if (call != null) {
        open(call, watch);
      } else if (ids.size() == 1) {
        connect();
      }
    }
  }

  void remove(ClientWatch watch) {
    Long id = ids.remove(watch);
    if (id == null) {
      return;
    }
    byId.remove(id);
    outOfTouch.remove(watch);
    refused.remove(watch);
    if (call != null) {
      call.send(WatchRequest.newBuilder().setId(id).setCancel(true).build());
    }
  }

  void onPauseChanged(ClientWatch watch) {
    Long id = ids.get(watch);
    if (id != null && call != null) {
      call.send(WatchRequest.newBuilder().setId(id).setPaused(watch.isPaused()).build());
      recount(watch);
    }
  }

  @Override
  long wakeAt() {
    return wakeAt;
  }

  @Override
  void wake() {
    if (loop.isClosed()) {
      List.copyOf(ids.keySet())
          .forEach(watch -> end(watch, new Outcome.Unavailable<>(CLOSED, false)));
    }
    if (ids.isEmpty()) {
      disconnect();
      loop.forget(this);
    } else if (call == null) {
      connect();
    } else {
      wakeAfter(TICK_NANOS);
      tick(call);
    }
  }

  @Override
  public void onResponse(List<WatchNotice> notices) {
    silentTicks = 0;
    for (WatchNotice notice : notices) {
      ClientWatch watch = byId.get(notice.getId());
      if (watch != null && notice.hasEnded()) {
        onEnded(watch, CallResult.ofFailure(notice.getEnded()));
      } else if (watch != null) {
        if (watch.isOutOfTouch() && (notice.hasKey() || notice.hasItem())) {
          cutOffTicks = 0; // It is catching up, which can take long.
        }
        watch.onNotice(notice);
        recount(watch);
      }
    }
  }

  @Override
  public void onBroken(String reason) {
    disconnect();
    wakeAfter(pauseNanos);
    pauseNanos = Math.min(2 * pauseNanos, TICK_NANOS);
    for (ClientWatch watch : List.copyOf(ids.keySet())) {
      watch.onOutOfTouch(reason);
      recount(watch);
    }
  }

  @Override
  public void onDenied(Outcome.Failure<?> why) {
    disconnect();
    List.copyOf(ids.keySet()).forEach(watch -> end(watch, why));
  }

  private void onEnded(ClientWatch watch, CallResult<Void> result) {
    if (result instanceof CallResult.Miss<Void> miss) {
      refused.add(watch);
      watch.onOutOfTouch(miss.reason());
      recount(watch);
    } else {
      end(watch, (Outcome.Failure<?>) ((CallResult.Verdict<Void>) result).outcome());
    }
  }

  private void end(ClientWatch watch, Outcome.Failure<?> why) {
    remove(watch);
    watch.end(why);
  }

  /** A paused watch cannot catch up, which is not the node's fault. */
  private void recount(ClientWatch watch) {
    if (watch.isOutOfTouch() && !watch.isPaused()) {
      outOfTouch.add(watch);
    } else {
      outOfTouch.remove(watch);
    }
  }

  private void tick(WatchCall current) {
    cutOffTicks = outOfTouch.isEmpty() ? 0 : cutOffTicks + 1;
    int patience = outOfTouch.size() == ids.size() ? CUT_OFF_TICKS : PARTLY_CUT_OFF_TICKS;
    if (++silentTicks > SILENT_TICKS) {
      onBroken(current.address() + ": no answer in time");
    } else if (cutOffTicks > patience && peers.given().size() > 1) {
      onBroken(current.address() + ": the node is out of touch with the ring");
    } else if (++ticks % REOPEN_TICKS == 0) {
      pauseNanos = FIRST_PAUSE_NANOS;
      refused.forEach(watch -> open(current, watch));
      refused.clear();
    }
  }

  private void connect() {
    wakeAfter(TICK_NANOS);
    if (peers.ring().isMade()) {
      List<NodeChannel> given = peers.given();
      peer = peer < 0 ? given.indexOf(peers.inOrder(null, false).element()) : peer + 1;
      peer %= given.size();
      WatchCall fresh = new WatchCall(given.get(peer).address(), peers, loop, this);
      call = fresh;
      silentTicks = 0;
      cutOffTicks = 0;
      refused.clear();
      ids.keySet().forEach(watch -> open(fresh, watch));
    } else if (!choosingRing) {
      choosingRing = true;
      peers.ring().make(ClientRequest.Kind.REPEATABLE, this::onRingChosen);
    }
  }

  private void onRingChosen(Outcome<String> ring) {
    choosingRing = false;
    if (loop.isClosed() || ids.isEmpty() || call != null) {
      return;
    }
    if (ring instanceof Outcome.Invalid<String> denied) {
      onDenied(denied);
    } else if (ring instanceof Outcome.Failure<String> none) {
      onBroken(none.reason());
    } else {
      connect();
    }
  }

  private void open(WatchCall on, ClientWatch watch) {
    long id = requireNonNull(ids.get(watch));
    on.send(watch.open(id));
    if (watch.isPaused()) {
      on.send(WatchRequest.newBuilder().setId(id).setPaused(true).build());
    }
  }

  private void disconnect() {
    if (call != null) {
      call.close();
      call = null;
    }
  }

  private void wakeAfter(long nanos) {
    wakeAt = System.nanoTime() + nanos;
    loop.watch(this);
  }
}
