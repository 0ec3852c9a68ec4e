package chord.adapter.peer;

import chord.core.port.Envelope;
import chord.proto.peer.v1.TransportProto;
import chord.proto.peer.v1.TransportProto.Frame;
import com.google.protobuf.ByteString;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The envelopes that wait for one address, and how they are packed into the frames of one stream.
 *
 * <p>Urgent envelopes and data each keep their order in a lane of their own, with a limit of its
 * own. Urgent ones go first, and data goes a small frame at a time, so a probe neither waits behind
 * a large value nor finds the queue full of them.
 */
final class Outbox {
  /** A value of 64 KiB fits with its key, and need not be cut. */
  static final int FRAME_BYTES = 68 << 10;

  private static final int URGENT_LIMIT = 8 << 20;

  /** Urgent envelopes are never cut. One above this size travels as data, so that frames fit. */
  private static final int MAX_URGENT_BYTES = 1 << 20;

  /** Roughly the heap that a waiting envelope takes beyond its bytes on the wire. */
  private static final int OVERHEAD = 512;

  private record Waiting(Envelope envelope, TransportProto.Envelope encoded) {
    int size() {
      return encoded.getSerializedSize();
    }
  }

  private static final class Lane {
    final Queue<Waiting> queue = new ArrayDeque<>();
    final SendBudget budget;
    long held;

    Lane(SendBudget budget) {
      this.budget = budget;
    }

    boolean offer(Waiting waiting) {
      if (!budget.take(held, waiting.size() + OVERHEAD, waiting.envelope().isReply())) {
        return false;
      }
      held += waiting.size() + OVERHEAD;
      return queue.add(waiting);
    }

    Waiting take() {
      Waiting waiting = queue.remove();
      held -= waiting.size() + OVERHEAD;
      budget.giveBack(waiting.size() + OVERHEAD);
      return waiting;
    }
  }

  private final Lane urgent = new Lane(new SendBudget(URGENT_LIMIT));
  private final Lane data;

  /** The sender that the stream's reader assumes. */
  private @Nullable Sender announced;

  /** What has not yet left of the first envelope of data, if some of it has. */
  private ByteString remainder = ByteString.EMPTY;

  Outbox(SendBudget budget) {
    data = new Lane(budget);
  }

  /** False if there is no room for it. */
  boolean offer(Envelope envelope) {
    Waiting waiting = new Waiting(envelope, EnvelopeCodec.encode(envelope));
    boolean isUrgent = envelope.message().isUrgent() && waiting.size() <= MAX_URGENT_BYTES;
    return waiting.size() <= EnvelopeCodec.MAX_BYTES && (isUrgent ? urgent : data).offer(waiting);
  }

  boolean isEmpty() {
    return urgent.queue.isEmpty() && data.queue.isEmpty();
  }

  /** Takes the next frame from an outbox that is not empty. */
  Frame nextFrame() {
    Frame.Builder frame = Frame.newBuilder();
    Lane lane = urgent.queue.isEmpty() ? data : urgent;
    Waiting first = lane.queue.element();
    if (announced == null || !announced.sent(first.envelope())) {
      announced = Sender.of(first.envelope());
      frame.setSender(EnvelopeCodec.encode(announced));
    }
    if (lane == data && first.size() > FRAME_BYTES) {
      cut(first, frame);
    } else {
      frame.addEnvelopes(lane.take().encoded());
      fill(frame, data, announced, fill(frame, urgent, announced, FRAME_BYTES - first.size()));
    }
    return frame.build();
  }

  /**
   * The envelopes that no frame has completed. One that is partly gone is among them: without its
   * last chunk it can never arrive.
   */
  List<Envelope> unsent() {
    return Stream.concat(urgent.queue.stream(), data.queue.stream())
        .map(Waiting::envelope)
        .toList();
  }

  /** Gives back the room of all that waits. The outbox is of no more use. */
  void discard() {
    data.budget.giveBack(data.held);
  }

  private void cut(Waiting large, Frame.Builder frame) {
    if (remainder.isEmpty()) {
      remainder = SharingOutput.serialize(large.encoded());
    }
    int length = Math.min(FRAME_BYTES, remainder.size());
    frame.setChunk(remainder.substring(0, length));
    remainder = remainder.substring(length);
    if (remainder.isEmpty()) {
      frame.setIsLastChunk(true);
      data.take();
    }
  }

  /** Adds whole envelopes while they fit, and returns the room that is left. */
  private static int fill(Frame.Builder frame, Lane lane, Sender sender, int room) {
    Waiting next = lane.queue.peek();
    while (next != null && next.size() <= room && sender.sent(next.envelope())) {
      frame.addEnvelopes(lane.take().encoded());
      room -= next.size();
      next = lane.queue.peek();
    }
    return room;
  }
}
