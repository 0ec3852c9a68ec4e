package chord.adapter.peer;

import chord.core.id.Peer;
import chord.core.port.Envelope;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The part of an envelope that hardly ever changes, and so is not sent with each one. */
record Sender(@Nullable UUID ring, Peer peer) {
  static Sender of(Envelope envelope) {
    return new Sender(envelope.ring(), envelope.from());
  }

  boolean sent(Envelope envelope) {
    return peer.equals(envelope.from()) && Objects.equals(ring, envelope.ring());
  }
}
