package chord.adapter.peer;

import static chord.adapter.peer.Codecs.require;

import chord.core.id.RangeMap.Run;
import chord.core.replication.ReplicaMessage;
import chord.core.replication.ReplicaMessage.Confirm;
import chord.core.replication.ReplicaMessage.Held;
import chord.core.replication.ReplicaMessage.Peek;
import chord.core.replication.ReplicaMessage.Read;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Term;
import chord.proto.peer.v1.ReplicaProto;

/** What leaders and replicas say to each other. What a get sends is coded by hand. */
final class ReplicaCodec {
  private static final FieldMapper<ReplicaMessage, ReplicaProto.ReplicaMessage> OTHERS =
      new FieldMapper<>(
          ReplicaMessage.class,
          ReplicaProto.ReplicaMessage.getDefaultInstance(),
          Write.class,
          Read.class,
          Confirm.class,
          Held.class,
          Peek.class);

  private ReplicaCodec() {}

  static ReplicaProto.ReplicaMessage encode(ReplicaMessage message) {
    var out = ReplicaProto.ReplicaMessage.newBuilder();
    if (message instanceof Read m) {
      out.setRead(
          ReplicaProto.Read.newBuilder()
              .setTerm(GroupCodec.encode(m.term()))
              .setKey(RecordCodec.encode(m.key()))
              .setLimit(m.limit()));
    } else if (message instanceof Held m) {
      out.setHeld(encodeHeld(m));
    } else if (message instanceof Peek m) {
      out.setPeek(
          ReplicaProto.Peek.newBuilder().setKey(RecordCodec.encode(m.key())).setLimit(m.limit()));
    } else {
      return OTHERS.encode(message);
    }
    return out.build();
  }

  static ReplicaMessage decode(ReplicaProto.ReplicaMessage in) {
    return switch (in.getKindCase()) {
      case READ -> read(in.getRead());
      case HELD -> held(in.getHeld());
      case PEEK ->
          new Peek(RecordCodec.key(in.getPeek().getKey()), byteCount(in.getPeek().getLimit()));
      default -> OTHERS.decode(in);
    };
  }

  static ReplicaProto.RangeTerm encodeTerm(Run<Term> run) {
    return ReplicaProto.RangeTerm.newBuilder()
        .setRange(IdCodec.encode(run.range()))
        .setTerm(GroupCodec.encode(run.value()))
        .build();
  }

  static Run<Term> termRun(ReplicaProto.RangeTerm in) {
    return new Run<>(IdCodec.range(in.getRange()), GroupCodec.term(in.getTerm()));
  }

  static int byteCount(int in) {
    require(in >= 0, "a count of bytes is out of range");
    return in;
  }

  private static ReplicaProto.Held.Builder encodeHeld(Held held) {
    var out = ReplicaProto.Held.newBuilder().setOmittedBytes(held.omittedBytes());
    return held.record() == null ? out : out.setRecord(RecordCodec.encode(held.record()));
  }

  private static Read read(ReplicaProto.Read in) {
    return new Read(
        GroupCodec.term(in.getTerm()), RecordCodec.key(in.getKey()), byteCount(in.getLimit()));
  }

  private static Held held(ReplicaProto.Held in) {
    return new Held(
        in.hasRecord() ? RecordCodec.record(in.getRecord()) : null,
        byteCount(in.getOmittedBytes()));
  }
}
