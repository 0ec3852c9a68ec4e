package chord.adapter.peer;

import chord.core.id.Point;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Stamp;
import chord.core.replication.Term;
import chord.core.replication.Value;
import chord.proto.peer.v1.ReplicaProto;
import java.util.ArrayList;
import java.util.List;

/**
 * The entries of a write. They are most of what a busy ring sends, so each is one flat message on
 * the wire.
 */
final class EntryCodec {
  private EntryCodec() {}

  static ReplicaProto.Write encode(Write write) {
    var out = ReplicaProto.Write.newBuilder();
    for (Write.Entry entry : write.entries()) {
      out.addEntries(encode(entry.term(), entry.record()));
    }
    return out.build();
  }

  static Write decode(ReplicaProto.Write in) {
    List<Write.Entry> entries = new ArrayList<>(in.getEntriesCount());
    for (ReplicaProto.Write.Entry entry : in.getEntriesList()) {
      Term term = GroupCodec.term(entry.getBallotNumber(), entry.getBallotToken(), entry.getStep());
      entries.add(new Write.Entry(term, record(entry)));
    }
    return new Write(entries);
  }

  private static ReplicaProto.Write.Entry encode(Term term, KeyRecord record) {
    Key key = record.key();
    var out =
        ReplicaProto.Write.Entry.newBuilder()
            .setBallotNumber(term.ballot().number())
            .setBallotToken(term.ballot().token())
            .setStep(term.step())
            .setPointHigh(key.point().high())
            .setPointMiddle(key.point().middle())
            .setPointLow(key.point().low())
            .setSpace(key.space())
            .setName(RecordCodec.encode(key.name()))
            .setSortKey(RecordCodec.encode(key.sortKey()))
            .setStamp(record.stamp().bits())
            .setVersion(record.version().bits())
            .setWrittenAt(record.writtenAt());
    Value value = record.value();
    if (value != null) {
      out.setValue(RecordCodec.encode(value.bytes()))
          .setFlags(value.flags())
          .setOrigin(value.origin())
          .setExpiresAt(value.expiresAt());
    }
    if (record.intent() != null) {
      out.setIntent(IntentCodec.encode(record.intent()));
    }
    return out.build();
  }

  private static KeyRecord record(ReplicaProto.Write.Entry in) {
    Point point = new Point(in.getPointHigh(), in.getPointMiddle(), in.getPointLow());
    Key key = RecordCodec.key(point, in.getSpace(), in.getName(), in.getSortKey());
    Value value =
        in.hasValue()
            ? new Value(
                RecordCodec.valueBytes(key.space(), in.getValue()),
                in.getFlags(),
                in.getOrigin(),
                in.getExpiresAt())
            : null;
    return new KeyRecord(
        key,
        new Stamp(in.getStamp()),
        new Stamp(in.getVersion()),
        value,
        in.getWrittenAt(),
        in.hasIntent() ? IntentCodec.intent(in.getIntent()) : null);
  }
}
