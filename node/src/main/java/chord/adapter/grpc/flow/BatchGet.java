package chord.adapter.grpc.flow;

import chord.core.replication.Recipient;
import chord.proto.Limits;
import chord.proto.Refusal;
import chord.proto.v1.Failure;
import com.google.protobuf.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One batch of gets. Nobody knows the size of a value before it is fetched, so only a few keys are
 * read at a time, and no more once the response is full.
 */
public final class BatchGet<R extends Message> {
  /** Makes one of the gets. Its result is null if the node was too busy for it. */
  public interface Reader<R> {
    void read(int index, Duration timeout, Recipient recipient, Consumer<@Nullable R> done);
  }

  private static final int WINDOW = 32;

  /** The largest value fits, and the framing of every result still stays within a message. */
  private static final int MAX_BYTES = Limits.MAX_BATCH_BYTES;

  /** A response of this size is not kept waiting for more while the node is short of room. */
  private static final int LARGE_BYTES = 64 << 10;

  private static final Duration WATCH_EVERY = Duration.ofMillis(20);

  private final Gateway gateway;
  private final Reader<R> reader;
  private final Consumer<List<R>> respond;
  private final Consumer<Failure> refuse;
  private final CallBudget callBudget = CallBudget.current();
  private final long deadline = System.nanoTime() + Gateway.timeLeft().toNanos();
  private final List<R> results;
  private int started;
  private int finished;
  private int bytes;
  private boolean full;
  private boolean watching;
  private boolean answered;

  /** The bytes of the large values that are being fetched. */
  private long promised;

  /** Serves the current call. A get that is not made has the result {@code deferred}. */
  public BatchGet(
      Gateway gateway,
      int gets,
      R deferred,
      Reader<R> reader,
      Consumer<List<R>> respond,
      Consumer<Failure> refuse) {
    this.gateway = gateway;
    this.reader = reader;
    this.respond = respond;
    this.refuse = refuse;
    this.results = new ArrayList<>(Collections.nCopies(gets, deferred));
  }

  public void run() {
    while (!full && started < results.size() && started - finished < WINDOW) {
      int index = started++;
      Slot slot = new Slot();
      reader.read(
          index,
          Duration.ofNanos(Math.max(0, deadline - System.nanoTime())),
          slot,
          result -> {
            finished++;
            boolean reserved = slot.release();
            if (answered) {
              return;
            }
            if (result == null) {
              full = true;
            } else {
              keep(index, result, reserved);
            }
            run();
          });
    }
    if (finished == started) {
      answer();
    } else if (bytes >= LARGE_BYTES && !watching) {
      watching = true;
      watch();
    }
  }

  /** Batches that held their results while they waited for room could block each other. */
  private void watch() {
    if (!answered && callBudget.isShortOfRoom()) {
      answer();
    } else if (!answered) {
      gateway.after(WATCH_EVERY, this::watch);
    }
  }

  private void answer() {
    answered = true;
    callBudget.unreserve(bytes); // The response is counted again as it is sent.
    if (bytes == 0 && !results.isEmpty()) {
      refuse.accept(Refusal.overload(CallBudget.TOO_MUCH));
    } else {
      respond.accept(results);
    }
  }

  /** A key for which there is no room stays deferred. */
  private void keep(int index, R result, boolean reserved) {
    int size = result.getSerializedSize();
    // One whose room was reserved passes as a small one does, however short of room the node now
    // is.
    boolean fits = bytes == 0 || bytes + size <= MAX_BYTES;
    if (fits && callBudget.reserve(reserved ? 0 : bytes + size, size)) {
      bytes += size;
      results.set(index, result);
    } else {
      full = true;
    }
  }

  /** One key's place in the response. A large value that would not fit there is never fetched. */
  private final class Slot implements Recipient {
    private int reserved;

    @Override
    public Room reserve(int fetched) {
      release();
      // A key that a transaction is writing has two values, of which only one comes back.
      int size = Math.min(fetched, Limits.MAX_VALUE_BYTES);
      long taken = bytes + promised;
      if (!answered && taken + size <= MAX_BYTES && callBudget.reserve(size, size)) {
        reserved = size;
        promised += size;
        return Room.RESERVED;
      }

      return taken > 0 || callBudget.isOver() ? Room.NEVER : Room.NOT_YET;
    }

    /** Returns whether it had room reserved. */
    boolean release() {
      boolean had = reserved > 0;
      callBudget.unreserve(reserved);
      promised -= reserved;
      reserved = 0;
      return had;
    }
  }
}
