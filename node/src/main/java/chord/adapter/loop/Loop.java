package chord.adapter.loop;

import chord.core.port.Scheduler;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One Netty event loop that runs the core, the gRPC server and every channel to a peer, so that a
 * request crosses no thread but the store's. Nothing on it may block.
 *
 * <p>Netty and gRPC would log an exception from a task and carry on. One that escapes the core is a
 * bug that leaves its state unknown, so it goes to {@code onFatal} instead.
 */
public final class Loop implements Scheduler, AutoCloseable {
  private static final boolean EPOLL = Epoll.isAvailable();
  private static final long CLOSE_SECONDS = 2;

  /** Data that waits in the kernel cannot be overtaken by a probe, so little should wait there. */
  private static final long KERNEL_BACKLOG_BYTES = 64 << 10;

  /** Any more wait in the client, so one connection cannot take all the room for calls. */
  private static final int CALLS_PER_CONNECTION = 4096;

  private final Timeouts timeouts =
      new Timeouts((due, task) -> schedule(due - System.nanoTime(), task));
  private final NettyLoop loop;
  private final Consumer<Throwable> onFatal;
  private final SwallowedErrors swallowed;

  /**
   * The tasks that the loop has given itself. They share one of Netty's, which costs far more, and
   * one reading of the clock.
   */
  private List<Runnable> ready = new ArrayList<>();

  private boolean inTask;
  private long taskNanos;
  private long taskMillis;

  /** The handler is called on the loop. */
  public Loop(String threadName, Consumer<Throwable> onFatal) {
    this.swallowed = new SwallowedErrors(onFatal);
    this.loop =
        new NettyLoop(
            task -> new FastThreadLocalThread(task, threadName),
            EPOLL ? EpollIoHandler.newFactory() : NioIoHandler.newFactory(),
            task -> task instanceof Guarded ? task : () -> runWatched(task));
    this.onFatal = onFatal;
  }

  /**
   * Has the server accept, read and call its services here. {@code onAccept} sees each connection
   * first.
   */
  public void configure(NettyServerBuilder server, Consumer<Channel> onAccept) {
    server
        .bossEventLoopGroup(loop)
        .workerEventLoopGroup(loop)
        .channelFactory(() -> newListener(onAccept))
        .addStreamTracerFactory(swallowed)
        .maxConcurrentCallsPerConnection(CALLS_PER_CONNECTION)
        .directExecutor();
  }

  /** A plain Netty server that will accept and read on this loop. */
  public ServerBootstrap newServer() {
    return new ServerBootstrap()
        .group(loop)
        .channel(EPOLL ? EpollServerSocketChannel.class : NioServerSocketChannel.class);
  }

  /** Has a server on any loop listen, and returns its port. Not to be called on that loop. */
  public static int bind(
      ServerBootstrap server, InetSocketAddress address, Consumer<Channel> onAccept)
      throws IOException {
    server.childHandler(
        new ChannelInitializer<>() {
          @Override
          protected void initChannel(Channel connection) {
            onAccept.accept(connection);
          }
        });
    ChannelFuture bound = server.bind(address).awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException(bound.cause());
    }
    return ((InetSocketAddress) bound.channel().localAddress()).getPort();
  }

  /** Has the channel do its I/O on this loop. */
  public void configure(NettyChannelBuilder channel) {
    channel
        .eventLoopGroup(loop)
        .channelType(EPOLL ? EpollSocketChannel.class : NioSocketChannel.class)
        .directExecutor();
    if (EPOLL) {
      channel.withOption(EpollChannelOption.TCP_NOTSENT_LOWAT, KERNEL_BACKLOG_BYTES);
    }
  }

  /** Stands still with {@link #nanoTime}, or a long task would look like a jump of this clock. */
  @Override
  public long wallMillis() {
    return isCurrent() && inTask ? taskMillis : System.currentTimeMillis();
  }

  /** Stands still during a task, as in the simulator, since the core asks many times in each. */
  @Override
  public long nanoTime() {
    return isCurrent() && inTask ? taskNanos : System.nanoTime();
  }

  /** May be called from any thread. A closed loop drops the task. */
  @Override
  public void execute(Runnable task) {
    if (!isCurrent()) {
      enqueue(task);
      return;
    }
    if (ready.isEmpty()) {
      enqueue(this::runReady);
    }
    ready.add(task);
  }

  private void enqueue(Runnable task) {
    try {
      loop.execute(new Guarded(this, task));
    } catch (RejectedExecutionException closed) {
      // The store and gRPC may still report from their own threads; nobody is left to hear it.
    }
  }

  private void runReady() {
    List<Runnable> due = ready;
    ready = new ArrayList<>();
    for (Runnable task : due) {
      runGuarded(task);
    }
  }

  /**
   * Runs the task once the loop has no other task left, before it reads again. It is meant for a
   * flush, whose cost is then shared by all the work that was ready.
   */
  public void whenIdle(Runnable task) {
    if (isCurrent()) {
      loop.defer(new Guarded(this, task));
    } else {
      execute(() -> loop.defer(new Guarded(this, task)));
    }
  }

  /**
   * Runs the task once the frames of {@link #whenIdle} have left. It is meant for waking a thread,
   * which may take the loop's core.
   */
  public void afterFlushes(Runnable task) {
    whenIdle(() -> whenIdle(task));
  }

  /** A timer that is set on the loop must also be cancelled there. */
  @Override
  public Timer after(Duration delay, Runnable task) {
    boolean isTimeout = delay.toSeconds() > 0 && delay.toHours() == 0;
    return isTimeout && isCurrent()
        ? timeouts.at(nanoTime() + delay.toNanos(), task)
        : schedule(delay.toNanos(), task);
  }

  private Timer schedule(long nanos, Runnable task) {
    // Netty takes a cancelled task out of its queue, so cancelled timers do not pile up.
    Future<?> timer = loop.schedule(() -> runGuarded(task), nanos, TimeUnit.NANOSECONDS);
    return () -> timer.cancel(false);
  }

  /** Whether the caller is on the loop's thread. */
  public boolean isCurrent() {
    return loop.inEventLoop();
  }

  /** Runs the task at once. For a gRPC callback, already on the loop, that enters the core. */
  public void runGuarded(Runnable task) {
    try {
      runAsOneTask(task);
    } catch (Throwable bug) {
      onFatal.accept(bug);
    }
  }

  /** Runs the work at once, on the loop. All its parts share one reading of the clocks. */
  public void runAsOneTask(Runnable work) {
    boolean nested = inTask;
    if (!nested) {
      taskNanos = System.nanoTime();
      taskMillis = System.currentTimeMillis();
      inTask = true;
    }
    try {
      work.run();
    } finally {
      inTask = nested;
    }
  }

  /** For a task that gRPC or Netty has given the loop, such as a write. */
  private void runWatched(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error thrown) {
      swallowed.inspect(thrown);
      throw thrown;
    }
  }

  /** Reports a bug that was caught outside a task of this loop. */
  public void fail(Throwable bug) {
    onFatal.accept(bug);
  }

  /** Takes a failure that a library has reported. It is fatal if an {@link Error} caused it. */
  public void inspect(@Nullable Throwable failure) {
    swallowed.inspect(failure);
  }

  /** Closes every socket on the loop and ends its thread. Waits for that, unless on the loop. */
  @Override
  public void close() {
    var ended = loop.shutdownGracefully(0, CLOSE_SECONDS, TimeUnit.SECONDS);
    if (!isCurrent()) {
      ended.awaitUninterruptibly(CLOSE_SECONDS, TimeUnit.SECONDS);
    }
  }

  private ServerChannel newListener(Consumer<Channel> onAccept) {
    ServerChannel listener = EPOLL ? new EpollServerSocketChannel() : new NioServerSocketChannel();
    listener
        .pipeline()
        .addFirst(
            new ChannelInboundHandlerAdapter() {
              @Override
              public void channelRead(ChannelHandlerContext context, Object accepted) {
                Channel connection = (Channel) accepted;
                connection.pipeline().addFirst(swallowed.newHandler());
                runGuarded(() -> onAccept.accept(connection));
                context.fireChannelRead(connection);
              }
            });
    return listener;
  }

  private record Guarded(Loop loop, Runnable task) implements Runnable {
    @Override
    public void run() {
      loop.runGuarded(task);
    }
  }
}
