package chord.adapter.peer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import chord.core.id.Mark;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.port.Envelope;
import chord.core.port.Message;
import chord.core.replication.ReplicaMessage;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.rpc.RpcMessage;
import chord.proto.Limits;
import chord.proto.peer.v1.TransportProto.Frame;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OutboxTest {
  private static final Peer PEER = new Peer(new NodeId(1), "a:1", 0);

  private final SendBudget budget = new SendBudget(128 << 20);
  private final Outbox outbox = new Outbox(budget);
  private final EnvelopeReader reader = new EnvelopeReader();
  private long calls;

  @Test
  void smallEnvelopesShareAFrameAndTheSenderIsSentOnce() {
    offer(null, Samples.write(100));
    offer(null, new RpcMessage.Ping());
    assertThat(outbox.nextFrame().getEnvelopesCount()).isEqualTo(2);
    offer(null, Samples.write(100));
    assertThat(outbox.nextFrame().hasSender()).isFalse();
  }

  @Test
  void probePassesAValueThatHasBegunToLeave() {
    Envelope large = offer(null, Samples.write(Limits.MAX_VALUE_BYTES));
    Envelope small = offer(null, Samples.write(1));
    assertThat(reader.read(outbox.nextFrame())).isEmpty();
    Envelope ping = offer(new UUID(1, 2), new RpcMessage.Ping());
    assertThat(reader.read(outbox.nextFrame())).containsExactly(ping);
    assertThat(drain()).containsExactly(large, small);
  }

  @Test
  void dataOfAnySizeAndSenderKeepsItsOrder() {
    Random random = new Random(1);
    List<Envelope> sent = new ArrayList<>();
    for (int size = Outbox.FRAME_BYTES - 120; size < Outbox.FRAME_BYTES; size++) {
      sent.add(offer(null, Samples.write(size)));
      sent.add(offer(new UUID(0, random.nextInt(2)), Samples.write(1 << random.nextInt(19))));
    }
    assertThat(drain()).isEqualTo(sent);
  }

  @Test
  void writeOfSmallAndLargeRecordsArrivesWhole() {
    List<Write.Entry> entries =
        Stream.of(10, 9_000, 100_000, 5_000, 20, 200_000, 30)
            .flatMap(size -> ((Write) Samples.write(size)).entries().stream())
            .toList();
    Envelope mixed = offer(null, new Write(entries));
    assertThat(drain()).containsExactly(mixed);
  }

  @Test
  void envelopeIsUnsentUntilItsLastChunkIsTaken() {
    Envelope large = offer(null, Samples.write(3 * Outbox.FRAME_BYTES));
    do {
      assertThat(outbox.unsent()).containsExactly(large);
    } while (reader.read(outbox.nextFrame()).isEmpty());
    assertThat(outbox.unsent()).isEmpty();
  }

  @Test
  void fullOutboxRefusesDataButTakesProbes() {
    Envelope large = envelope(null, Samples.write(Limits.MAX_VALUE_BYTES));
    Envelope tiny = envelope(null, new ReplicaMessage.RollCall());
    assertThat(offerUntilFull(large)).isEqualTo(16);
    offerUntilFull(tiny);
    offer(null, new RpcMessage.Ping());
    while (!reader.read(outbox.nextFrame()).contains(large)) {
      assertThat(outbox.offer(large)).isFalse();
    }
    assertThat(outbox.offer(large)).isTrue();
  }

  @Test
  void stuckOutboxesShareOneBudgetAndLeaveRoomForSmallEnvelopes() {
    Envelope large = envelope(null, Samples.write(Limits.MAX_VALUE_BYTES));
    List<Outbox> stuck = Stream.generate(() -> new Outbox(budget)).limit(20).toList();
    int taken = 0;
    for (Outbox each : stuck) {
      while (each.offer(large)) {
        taken++;
      }
    }
    assertThat(taken).isEqualTo(31);
    offer(null, Samples.write(100));

    assertThat(outbox.offer(large)).isFalse();
    stuck.get(0).discard();
    assertThat(outbox.offer(large)).isTrue();
  }

  @Test
  void endlessChunksAreRefused() {
    offer(null, Samples.write(2 * Outbox.FRAME_BYTES));
    Frame chunk = outbox.nextFrame();
    for (int i = 0; i < EnvelopeCodec.MAX_BYTES / Outbox.FRAME_BYTES; i++) {
      reader.read(chunk);
    }
    assertThatThrownBy(() -> reader.read(chunk)).hasMessage("an envelope is too large");
  }

  private Envelope envelope(UUID ring, Message message) {
    return new Envelope(ring, PEER, Mark.NONE, 0, null, ++calls, false, message);
  }

  private Envelope offer(UUID ring, Message message) {
    Envelope envelope = envelope(ring, message);
    assertThat(outbox.offer(envelope)).isTrue();
    return envelope;
  }

  private int offerUntilFull(Envelope envelope) {
    int taken = 0;
    while (outbox.offer(envelope)) {
      taken++;
    }
    return taken;
  }

  private List<Envelope> drain() {
    List<Envelope> arrived = new ArrayList<>();
    while (!outbox.isEmpty()) {
      Frame frame = outbox.nextFrame();
      assertThat(frame.getSerializedSize()).isLessThan(2 * Outbox.FRAME_BYTES);
      arrived.addAll(reader.read(frame));
    }
    return arrived;
  }
}
