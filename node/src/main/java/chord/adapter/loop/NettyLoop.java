package chord.adapter.loop;

import io.netty.channel.IoHandlerFactory;
import io.netty.channel.SingleThreadIoEventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.function.UnaryOperator;

/**
 * The Netty event loop under a {@link Loop}. When it has no task left, it runs the deferred ones,
 * then polls for as long as its {@link PollBudget} allows, and only then sleeps.
 */
final class NettyLoop extends SingleThreadIoEventLoop {
  private final UnaryOperator<Runnable> watch;
  private final PollBudget budget = new PollBudget();
  private final Yields yields = new Yields();
  private List<Runnable> deferred = new ArrayList<>();
  private boolean polling;
  private boolean foundNothing = true;
  private long workingSince;

  /** Every task passes through {@code watch}, also those of gRPC and of Netty itself. */
  NettyLoop(ThreadFactory thread, IoHandlerFactory io, UnaryOperator<Runnable> watch) {
    super(null, thread, io);
    this.watch = watch;
  }

  @Override
  public void execute(Runnable task) {
    super.execute(watch.apply(task));
  }

  /** Runs the task, which must not throw, once no other is left. Belongs to the loop. */
  void defer(Runnable task) {
    deferred.add(task);
  }

  /** Netty does not sleep while this is true. */
  @Override
  protected boolean hasTasks() {
    return super.hasTasks() || !deferred.isEmpty() || polling;
  }

  /** Netty calls this to begin each turn, and then runs tasks until none is left. */
  @Override
  protected int runIo() {
    if (deferred.isEmpty()) {
      return super.hasTasks() ? super.runIo() : awaitWork();
    }
    List<Runnable> due = deferred;
    deferred = new ArrayList<>();
    due.forEach(Runnable::run);
    return 0;
  }

  /** One poll, or one sleep. A poll is a turn of its own, so that timers run between polls. */
  private int awaitWork() {
    if (!foundNothing) {
      budget.noteWork(System.nanoTime() - workingSince);
    }
    polling = !yields.arePaused() && budget.takePoll();
    if (polling && foundNothing) {
      yields.yieldUnlessPaused();
    }
    workingSince = System.nanoTime();
    int events = super.runIo();
    if (!polling) {
      // Netty reads in the same call, so the first reads after a sleep count as part of it.
      long slept = System.nanoTime() - workingSince;
      budget.noteSleep(slept);
      workingSince += slept;
    }
    polling = false;
    foundNothing = events == 0 && !hasTasks();
    return events;
  }
}
