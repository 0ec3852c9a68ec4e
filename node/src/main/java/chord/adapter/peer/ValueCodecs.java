package chord.adapter.peer;

import chord.adapter.peer.FieldMapper.Converter;
import chord.core.id.Bytes;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.replication.Ballot;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.NameSpan;
import chord.core.replication.Span;
import chord.core.replication.Term;
import chord.core.ring.state.RingMessage.Check;
import chord.proto.peer.v1.GroupProto;
import chord.proto.peer.v1.IdProto;
import chord.proto.peer.v1.RecordProto;
import chord.proto.peer.v1.ReplicaProto;
import chord.proto.peer.v1.RpcProto;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The values that a {@link FieldMapper} leaves to a codec, because they have limits to check, or
 * another shape on the wire.
 */
final class ValueCodecs {
  private record Entry(Class<?> type, Class<?> wire, Converter converter) {}

  private static final List<Entry> ALL =
      List.of(
          of(Point.class, ByteString.class, IdCodec::encode, IdCodec::point),
          of(Bytes.class, ByteString.class, RecordCodec::encode, TableCommandCodec::bytes),
          of(UUID.class, IdProto.RingId.class, IdCodec::encode, IdCodec::ring),
          of(Peer.class, IdProto.Peer.class, IdCodec::encode, IdCodec::peer),
          of(Position.class, IdProto.Position.class, IdCodec::encode, IdCodec::position),
          of(Range.class, IdProto.Range.class, IdCodec::encode, IdCodec::range),
          of(Check.class, Integer.class, Check::index, index -> new Check(IdCodec.index(index))),
          of(Key.class, ByteString.class, RecordCodec::encode, RecordCodec::key),
          of(Span.class, RecordProto.Span.class, RecordCodec::encode, RecordCodec::span),
          of(KeyRecord.class, ByteString.class, RecordCodec::encode, RecordCodec::record),
          of(
              NameSpan.class,
              RecordProto.NameSpan.class,
              RecordCodec::encode,
              RecordCodec::nameSpan),
          of(
              Run.class,
              ReplicaProto.RangeTerm.class,
              ReplicaCodec::encodeTerm,
              ReplicaCodec::termRun),
          of(Ballot.class, GroupProto.Ballot.class, GroupCodec::encode, GroupCodec::ballot),
          of(Term.class, GroupProto.Term.class, GroupCodec::encode, GroupCodec::term),
          of(Group.class, GroupProto.Group.class, GroupCodec::encode, GroupCodec::group),
          of(Run.class, GroupProto.RangeGroup.class, GroupCodec::encodeGroup, GroupCodec::groupRun),
          of(Run.class, GroupProto.AcceptorState.class, GroupCodec::encodeState, GroupCodec::state),
          of(Run.class, RpcProto.RescuedRange.class, GroupCodec::encodeFloor, GroupCodec::floor));

  private ValueCodecs() {}

  /** The converter of this type to such a message, or to a scalar if that is null; if any. */
  static @Nullable Converter find(Class<?> type, @Nullable Message prototype) {
    for (Entry entry : ALL) {
      if (entry.type() == type && (prototype == null || entry.wire().isInstance(prototype))) {
        return entry.converter();
      }
    }
    return null;
  }

  @SuppressWarnings("unchecked") // A converter is only given values of the type that found it.
  private static <T, W> Entry of(
      Class<? super T> type, Class<W> wire, Function<T, W> encode, Function<W, T> decode) {
    Converter converter =
        new Converter(value -> encode.apply((T) value), in -> decode.apply(wire.cast(in)));
    return new Entry(type, wire, converter);
  }
}
