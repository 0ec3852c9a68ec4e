package chord.adapter.peer;

import static chord.adapter.peer.Codecs.require;

import chord.core.replication.Attempt;
import chord.core.replication.Intent;
import chord.core.replication.Key;
import chord.core.replication.Stamp;
import chord.proto.peer.v1.RecordProto;

/** Transactions' attempts, and the intents that they put on records. */
final class IntentCodec {
  private IntentCodec() {}

  static RecordProto.Attempt encode(Attempt attempt) {
    return RecordProto.Attempt.newBuilder()
        .setDecision(RecordCodec.encode(attempt.decision()))
        .setId(attempt.id())
        .build();
  }

  static RecordProto.Intent encode(Intent intent) {
    var out = RecordProto.Intent.newBuilder().setAttempt(encode(intent.attempt()));
    if (intent.version() != null) {
      out.setVersion(intent.version().bits());
    }
    if (intent.value() != null) {
      out.setValue(RecordCodec.encode(intent.value()));
    }
    return out.build();
  }

  static Attempt attempt(RecordProto.Attempt in) {
    return new Attempt(ofDecision(RecordCodec.key(in.getDecision())), in.getId());
  }

  static Key ofDecision(Key key) {
    require(key.space() == Key.DECISIONS, "a decision is outside its space");
    return key;
  }

  static Intent intent(RecordProto.Intent in) {
    require(in.hasVersion() || !in.hasValue(), "an intent has a value but no version");
    return new Intent(
        attempt(in.getAttempt()),
        in.hasVersion() ? new Stamp(in.getVersion()) : null,
        in.hasValue() ? RecordCodec.value(in.getValue()) : null);
  }
}
