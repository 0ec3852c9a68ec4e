package chord.adapter.peer;

import static chord.adapter.peer.Codecs.EMPTY;
import static chord.adapter.peer.Codecs.unknownKind;

import chord.core.replication.Stamp;
import chord.core.table.TableOutcome;
import chord.core.table.leader.TableCommandOutcome;
import chord.proto.peer.v1.TableCommandProto;
import java.util.Optional;

/** How a command of the tables ended. */
final class TableOutcomeCodec {
  private TableOutcomeCodec() {}

  static TableCommandProto.TableCommandOutcome.Builder encode(TableCommandOutcome answer) {
    var out = TableCommandProto.TableCommandOutcome.newBuilder();
    if (answer instanceof TableCommandOutcome.Done) {
      return out.setDone(EMPTY);
    } else if (answer instanceof TableCommandOutcome.Replaced m) {
      var replaced =
          TableCommandProto.Replaced.newBuilder()
              .setVersion(m.version().bits())
              .setExists(m.exists())
              .setSize(m.size());
      Optional.ofNullable(m.item()).map(RecordCodec::encode).ifPresent(replaced::setItem);
      Optional.ofNullable(m.old()).map(RecordCodec::encode).ifPresent(replaced::setOld);
      return out.setReplaced(replaced);
    } else if (answer instanceof TableCommandOutcome.Checked m) {
      return out.setChecked(
          TableCommandProto.Checked.newBuilder()
              .setStale(m.stale())
              .setItemExpiresAt(m.itemExpiresAt()));
    } else if (answer instanceof TableCommandOutcome.Outdated) {
      return out.setOutdated(EMPTY);
    } else if (answer instanceof TableCommandOutcome.Rejected m) {
      return out.setRejected(
          TableCommandProto.Rejected.newBuilder()
              .setReason(m.refusal().reason().name())
              .setMessage(m.refusal().message()));
    } else if (answer instanceof TableCommandOutcome.Progress m) {
      var progress =
          TableCommandProto.Progress.newBuilder().setIndexed(m.indexed()).setSkipped(m.skipped());
      return out.setProgress(
          m.next() == null ? progress : progress.setNext(RecordCodec.encode(m.next())));
    }
    throw unknownKind("answer");
  }

  static TableCommandOutcome decode(TableCommandProto.TableCommandOutcome in) {
    return switch (in.getKindCase()) {
      case DONE -> new TableCommandOutcome.Done();
      case REPLACED -> replaced(in.getReplaced());
      case CHECKED ->
          new TableCommandOutcome.Checked(
              in.getChecked().getStale(), in.getChecked().getItemExpiresAt());
      case OUTDATED -> new TableCommandOutcome.Outdated();
      case REJECTED ->
          new TableCommandOutcome.Rejected(
              new TableOutcome.Refused(
                  TableOutcome.Reason.valueOf(in.getRejected().getReason()),
                  in.getRejected().getMessage()));
      case PROGRESS -> progress(in.getProgress());
      case KIND_NOT_SET -> throw unknownKind("answer");
    };
  }

  private static TableCommandOutcome.Progress progress(TableCommandProto.Progress in) {
    return new TableCommandOutcome.Progress(
        in.hasNext() ? RecordCodec.key(in.getNext()) : null, in.getIndexed(), in.getSkipped());
  }

  private static TableCommandOutcome.Replaced replaced(TableCommandProto.Replaced in) {
    return new TableCommandOutcome.Replaced(
        new Stamp(in.getVersion()),
        in.getExists(),
        in.hasItem() ? TableCommandCodec.bytes(in.getItem()) : null,
        in.hasOld() ? TableCommandCodec.bytes(in.getOld()) : null,
        in.getSize());
  }
}
