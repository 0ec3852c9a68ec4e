package chord.adapter.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import chord.core.port.Scheduler;
import chord.core.port.SchedulerContract;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LoopTest extends SchedulerContract {
  private final List<Throwable> fatal = new CopyOnWriteArrayList<>();
  private final Loop loop = new Loop("loop-test", fatal::add);

  @AfterEach
  void close() {
    loop.close();
  }

  @Override
  protected Scheduler scheduler() {
    return loop;
  }

  @Override
  protected void runUntil(BooleanSupplier condition) {
    await().pollInterval(Duration.ofMillis(5)).until(condition::getAsBoolean);
  }

  @Test
  void failuresOfTasksAndTimersAreFatal() {
    AssertionError bug = new AssertionError("a bug");
    Runnable failing =
        () -> {
          throw bug;
        };
    loop.execute(failing);
    loop.after(Duration.ofMillis(1), failing);
    loop.whenIdle(failing);
    runUntil(() -> fatal.size() == 3);
    assertThat(fatal).containsOnly(bug);
  }

  @Test
  void idleTaskFollowsTheWorkThatIsReadyAndNeedsNoWakeUp() {
    List<String> ran = new CopyOnWriteArrayList<>();
    loop.execute(
        () -> {
          loop.whenIdle(() -> loop.whenIdle(() -> ran.add("idle again")));
          loop.whenIdle(() -> ran.add("idle"));
          loop.execute(() -> loop.execute(() -> ran.add("work")));
        });
    runUntil(() -> ran.size() == 3);
    assertThat(ran).containsExactly("work", "idle", "idle again");
  }

  @Test
  void idleTaskRunsThoughEveryTurnBringsInput() throws IOException {
    AtomicBoolean ran = new AtomicBoolean();
    try (Socket client = new Socket()) {
      ChannelHandler feedsItself =
          new SimpleChannelInboundHandler<ByteBuf>() {
            @Override
            protected void channelRead0(ChannelHandlerContext context, ByteBuf in)
                throws IOException {
              loop.whenIdle(() -> ran.set(true));
              if (!ran.get()) {
                client.getOutputStream().write(1);
              }
            }
          };
      InetAddress host = InetAddress.getLoopbackAddress();
      int port =
          Loop.bind(
              loop.newServer(),
              new InetSocketAddress(host, 0),
              connection -> connection.pipeline().addLast(feedsItself));
      client.setTcpNoDelay(true);
      client.connect(new InetSocketAddress(host, port));
      client.getOutputStream().write(1);
      runUntil(ran::get);
    }
  }

  /** The ring's clock takes any difference between the two for a jump of the wall clock. */
  @Test
  void bothClocksStandStillDuringATask() {
    List<List<Long>> readings = new CopyOnWriteArrayList<>();
    Runnable read = () -> readings.add(List.of(loop.wallMillis(), loop.nanoTime()));
    loop.execute(
        () -> {
          read.run();
          long began = System.currentTimeMillis();
          while (System.currentTimeMillis() == began) {
            Thread.onSpinWait();
          }
          loop.runGuarded(read);
          loop.execute(read);
        });
    runUntil(() -> readings.size() == 3);

    assertThat(readings.get(1)).isEqualTo(readings.get(0));
    assertThat(readings.get(2)).doesNotContainAnyElementsOf(readings.get(0));
  }

  @Test
  void closedLoopDropsTasks() {
    List<String> ran = new CopyOnWriteArrayList<>();
    loop.close();
    loop.execute(() -> ran.add("late"));
    assertThat(ran).isEmpty();
  }
}
