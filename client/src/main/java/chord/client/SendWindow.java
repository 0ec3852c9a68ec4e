package chord.client;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Bounds the bytes of a client's large requests that are under way. gRPC copies each try of one
 * into its buffers at once, however slowly the node reads. The others wait here in order, with
 * nothing copied and nothing sent.
 */
final class SendWindow {
  static final int BYTES = 32 << 20;

  private final ClientLoop loop;
  private final Set<Waiter> waiting = new LinkedHashSet<>();
  private long taken;

  SendWindow(ClientLoop loop) {
    this.loop = loop;
  }

  /**
   * Runs one of the two callbacks, never inline.
   *
   * @param giveUpAt on the scale of {@link System#nanoTime}
   * @param admitted gets the way to give the room back
   * @param turnedAway runs if the time has come first, or the client is closed
   */
  void enter(int bytes, long giveUpAt, Consumer<Runnable> admitted, Runnable turnedAway) {
    Waiter waiter = new Waiter(bytes, giveUpAt, admitted, turnedAway);
    waiting.add(waiter);
    loop.watch(waiter);
    admit();
  }

  private void admit() {
    while (!waiting.isEmpty()) {
      Waiter first = waiting.iterator().next();
      if (taken > 0 && taken + first.bytes > BYTES) {
        return;
      }
      taken += first.bytes;
      first.end(() -> first.admitted.accept(() -> giveBack(first.bytes)));
    }
  }

  private void giveBack(int bytes) {
    taken -= bytes;
    admit();
  }

  private final class Waiter extends ClientLoop.TimedCall {
    final int bytes;
    final long giveUpAt;
    final Consumer<Runnable> admitted;
    final Runnable turnedAway;

    Waiter(int bytes, long giveUpAt, Consumer<Runnable> admitted, Runnable turnedAway) {
      this.bytes = bytes;
      this.giveUpAt = giveUpAt;
      this.admitted = admitted;
      this.turnedAway = turnedAway;
    }

    @Override
    long wakeAt() {
      return giveUpAt;
    }

    @Override
    void wake() {
      end(turnedAway);
      admit();
    }

    void end(Runnable then) {
      if (waiting.remove(this)) {
        if (!loop.execute(then)) {
          turnedAway.run();
        }
        loop.forget(this);
      }
    }
  }
}
