package chord.adapter.peer;

import static chord.adapter.peer.Codecs.EMPTY;
import static chord.adapter.peer.Codecs.unknownKind;

import chord.core.replication.Stamp;
import chord.core.table.TableOutcome;
import chord.core.table.engine.TableAnswer;
import chord.proto.peer.v1.TableErrandProto;

/** How an errand of the tables ended. */
final class AnswerCodec {
  private AnswerCodec() {}

  static TableErrandProto.TableAnswer.Builder encode(TableAnswer answer) {
    var out = TableErrandProto.TableAnswer.newBuilder();
    if (answer instanceof TableAnswer.Noted) {
      return out.setNoted(EMPTY);
    } else if (answer instanceof TableAnswer.Updated m) {
      return out.setUpdated(
          TableErrandProto.Updated.newBuilder()
              .setVersion(m.version().bits())
              .setItem(RecordCodec.encode(m.item())));
    } else if (answer instanceof TableAnswer.Verdict m) {
      return out.setStale(m.stale());
    } else if (answer instanceof TableAnswer.Outdated) {
      return out.setOutdated(EMPTY);
    } else if (answer instanceof TableAnswer.Rejected m) {
      return out.setRejected(
          TableErrandProto.Rejected.newBuilder()
              .setReason(m.refusal().reason().name())
              .setMessage(m.refusal().message()));
    } else if (answer instanceof TableAnswer.Visited m) {
      var visited =
          TableErrandProto.Visited.newBuilder().setIndexed(m.indexed()).setSkipped(m.skipped());
      return out.setVisited(
          m.next() == null ? visited : visited.setNext(RecordCodec.encode(m.next())));
    }
    throw unknownKind("answer");
  }

  static TableAnswer decode(TableErrandProto.TableAnswer in) {
    return switch (in.getKindCase()) {
      case NOTED -> new TableAnswer.Noted();
      case UPDATED ->
          new TableAnswer.Updated(
              new Stamp(in.getUpdated().getVersion()),
              ErrandCodec.bytes(in.getUpdated().getItem()));
      case STALE -> new TableAnswer.Verdict(in.getStale());
      case OUTDATED -> new TableAnswer.Outdated();
      case REJECTED ->
          new TableAnswer.Rejected(
              new TableOutcome.Refused(
                  TableOutcome.Reason.valueOf(in.getRejected().getReason()),
                  in.getRejected().getMessage()));
      case VISITED -> visited(in.getVisited());
      case KIND_NOT_SET -> throw unknownKind("answer");
    };
  }

  private static TableAnswer.Visited visited(TableErrandProto.Visited in) {
    return new TableAnswer.Visited(
        in.hasNext() ? RecordCodec.key(in.getNext()) : null, in.getIndexed(), in.getSkipped());
  }
}
