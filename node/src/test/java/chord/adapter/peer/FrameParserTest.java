package chord.adapter.peer;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Mark;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.port.Envelope;
import chord.core.port.Message;
import chord.core.replication.OwnerMessage;
import chord.core.replication.ReplicaMessage;
import chord.proto.peer.v1.PeerServiceGrpc;
import io.grpc.KnownLength;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FrameParserTest {
  private static final Peer PEER = new Peer(new NodeId(1), "a:1", 0);

  private final FrameParser parser =
      new FrameParser(PeerServiceGrpc.getCarryMethod().getRequestMarshaller());

  /** As gRPC hands a message over. */
  private static final class Known extends ByteArrayInputStream implements KnownLength {
    Known(byte[] bytes) {
      super(bytes);
    }
  }

  @Test
  void envelopesOutliveTheBuffersThatLaterFramesReuse() {
    List<Message> messages = new ArrayList<>();
    Stream.of(300_000, 10, 60_000, 200_000, 1_000_000, 70_000, 5)
        .forEach(size -> messages.add(Samples.write(size)));
    for (Class<?> family : List.of(ReplicaMessage.class, OwnerMessage.class)) {
      Message.kindsOf(family).forEach(kind -> messages.add((Message) new Samples(1).of(kind)));
    }
    EnvelopeReader reader = new EnvelopeReader();
    List<Envelope> received = new ArrayList<>();

    for (Message message : messages) {
      Outbox outbox = new Outbox(new SendBudget(128 << 20));
      outbox.offer(new Envelope(null, PEER, new Mark(1, 1), 0, null, 1, false, message));
      while (!outbox.isEmpty()) {
        received.addAll(reader.read(parser.parse(new Known(outbox.nextFrame().toByteArray()))));
      }
    }

    assertThat(received.stream().map(Envelope::message).toList().equals(messages)).isTrue();
  }

  @Test
  void malformedFrameIsNone() {
    assertThat(parser.parse(new Known(new byte[] {-1, -1, -1}))).isNull();
  }
}
