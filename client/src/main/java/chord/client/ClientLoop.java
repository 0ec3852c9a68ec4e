package chord.client;

import chord.proto.HostPort;
import chord.proto.Limits;
import io.grpc.ChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A client's one thread. It does the I/O and owns all the state, so nothing takes a lock.
 *
 * <p>The open calls share one timer, set for the earliest time at which any must act. A call that
 * is answered in time never touches it.
 */
final class ClientLoop {
  /** An open call, which has to act by some time if nothing happens before. */
  abstract static class TimedCall {
    /** Its place among the open calls. A set would have to hash each call, which costs more. */
    private int index = NOT_OPEN;

    abstract long wakeAt();

    abstract void wake();
  }

  private static final int NOT_OPEN = -1;

  private static final boolean EPOLL = Epoll.isAvailable();

  /** Each firing of the timer looks at every open call, so firings keep this far apart. */
  private static final long TICK_NANOS = Duration.ofMillis(1).toNanos();

  /** Long enough for gRPC to finish closing its channels. */
  private static final long QUIET_MILLIS = 100;

  private final EventLoop thread =
      new SingleThreadIoEventLoop(
          null,
          new DefaultThreadFactory("chord-client", true),
          EPOLL ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
  private final List<TimedCall> calls = new ArrayList<>();
  private @Nullable Future<?> timer;
  private long timerAt;
  private volatile boolean closed;

  /** May be called from any thread. False if the loop has ended. */
  boolean execute(Runnable task) {
    try {
      thread.execute(task);
      return true;
    } catch (RejectedExecutionException ended) {
      return false;
    }
  }

  boolean isCurrent() {
    return thread.inEventLoop();
  }

  /** To be called before a wait for anything that this thread must do. */
  void refuseToBlock() {
    if (isCurrent()) {
      throw new IllegalStateException(
          "a blocking call in a future's continuation would never end; use async() there");
    }
  }

  /** A channel whose I/O and callbacks run here. A callback never runs inside a call to gRPC. */
  ManagedChannel connect(HostPort address, ChannelCredentials credentials) {
    return NettyChannelBuilder.forAddress(address.host(), address.port(), credentials)
        .eventLoopGroup(thread)
        .channelType(EPOLL ? EpollSocketChannel.class : NioSocketChannel.class)
        .executor(this::execute)
        .maxInboundMessageSize(Limits.MAX_MESSAGE_BYTES)
        // A retry policy published in DNS must not be able to repeat a write.
        .disableServiceConfigLookUp()
        .build();
  }

  /** Takes note of a call, or of the new time at which it must be woken. */
  void watch(TimedCall call) {
    if (call.index == NOT_OPEN) {
      call.index = calls.size();
      calls.add(call);
    }
    fireBy(call.wakeAt());
  }

  void forget(TimedCall call) {
    if (call.index != NOT_OPEN) {
      TimedCall last = calls.get(calls.size() - 1);
      calls.set(call.index, last);
      last.index = call.index;
      calls.remove(calls.size() - 1);
      call.index = NOT_OPEN;
    }
    endIfDone();
  }

  boolean isClosed() {
    return closed;
  }

  /** Wakes every open call, and ends the thread once the last has ended. */
  void close() {
    closed = true;
    List.copyOf(calls).forEach(TimedCall::wake);
    endIfDone();
  }

  private void fireBy(long wakeAt) {
    if (timer == null || timerAt - wakeAt > TICK_NANOS) {
      if (timer != null) {
        timer.cancel(false);
      }
      timerAt = wakeAt;
      long delay = Math.max(TICK_NANOS, wakeAt - System.nanoTime());
      timer = thread.schedule(this::fire, delay, TimeUnit.NANOSECONDS);
    }
  }

  private void fire() {
    timer = null;
    long now = System.nanoTime();
    calls.stream().filter(call -> call.wakeAt() - now <= 0).toList().forEach(TimedCall::wake);
    calls.forEach(call -> fireBy(call.wakeAt()));
  }

  private void endIfDone() {
    if (closed && calls.isEmpty()) {
      var unused =
          thread.shutdownGracefully(QUIET_MILLIS, 10 * QUIET_MILLIS, TimeUnit.MILLISECONDS);
    }
  }
}
