package chord.adapter.peer;

import static chord.adapter.peer.Codecs.EMPTY;
import static chord.adapter.peer.Codecs.each;
import static chord.adapter.peer.Codecs.require;
import static chord.adapter.peer.Codecs.unknownKind;

import chord.core.replication.Attempt;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CurrentValue;
import chord.core.replication.Key;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.table.leader.TableCommandOutcome;
import chord.core.transaction.DecisionFormat;
import chord.core.transaction.TransactionOutcome;
import chord.proto.peer.v1.OutcomeProto;
import chord.proto.peer.v1.RecordProto;

/** How a forwarded command ended. */
final class OutcomeCodec {
  private OutcomeCodec() {}

  static OutcomeProto.CommandOutcome encode(CommandOutcome message) {
    var out = OutcomeProto.CommandOutcome.newBuilder();
    if (message instanceof CommandOutcome.Found m) {
      out.setFound(encodeFound(m.value(), m.version()));
    } else if (message instanceof CommandOutcome.NotFound) {
      out.setNotFound(EMPTY);
    } else if (message instanceof CommandOutcome.Written m) {
      out.setWritten(m.version().bits());
    } else if (message instanceof CommandOutcome.Edited m) {
      out.setEdited(
          OutcomeProto.Edited.newBuilder()
              .setResult(encodeFound(m.value(), m.version()))
              .setFormerExpiresAt(m.formerExpiresAt()));
    } else if (message instanceof CommandOutcome.Unfit) {
      out.setUnfit(EMPTY);
    } else if (message instanceof CommandOutcome.Mismatch m) {
      out.setMismatch(encodePresent(m.present()));
    } else if (message instanceof CommandOutcome.Listing m) {
      var page =
          RecordProto.Page.newBuilder().addAllRecords(each(m.records(), RecordCodec::encode));
      out.setListing(m.next() == null ? page : page.setNext(RecordCodec.encode(m.next())));
    } else if (message instanceof CommandOutcome.Names m) {
      out.setNames(encodeNames(m));
    } else if (message instanceof CommandOutcome.Copies m) {
      out.setCopies(
          OutcomeProto.Copies.newBuilder().addAllMembers(each(m.members(), IdCodec::encode)));
    } else if (message instanceof CommandOutcome.Unavailable m) {
      out.setUnavailable(m.reason());
    } else if (message instanceof CommandOutcome.Overloaded) {
      out.setOverloaded(EMPTY);
    } else if (message instanceof CommandOutcome.Unknown m) {
      out.setUnknown(m.reason());
    } else if (message instanceof CommandOutcome.Full m) {
      out.setFull(OutcomeProto.Copies.newBuilder().addAllMembers(each(m.nodes(), IdCodec::encode)));
    } else if (message instanceof CommandOutcome.Conflict) {
      out.setConflict(EMPTY);
    } else if (message instanceof CommandOutcome.LookedUp m) {
      out.setLookedUp(m.state().name());
    } else if (message instanceof TransactionOutcome m) {
      out.setVerdict(RecordCodec.encode(DecisionFormat.encode(m)));
    } else if (message instanceof TableCommandOutcome m) {
      out.setTableAnswer(TableOutcomeCodec.encode(m));
    } else {
      throw unknownKind("outcome");
    }
    return out.build();
  }

  static CommandOutcome decode(OutcomeProto.CommandOutcome in) {
    return switch (in.getKindCase()) {
      case FOUND -> found(in.getFound());
      case NOT_FOUND -> new CommandOutcome.NotFound();
      case WRITTEN -> new CommandOutcome.Written(new Stamp(in.getWritten()));
      case EDITED -> edited(in.getEdited());
      case UNFIT -> new CommandOutcome.Unfit();
      case MISMATCH -> new CommandOutcome.Mismatch(present(in.getMismatch()));
      case LISTING ->
          new CommandOutcome.Listing(
              each(in.getListing().getRecordsList(), RecordCodec::record),
              in.getListing().hasNext() ? RecordCodec.key(in.getListing().getNext()) : null);
      case NAMES -> names(in.getNames());
      case COPIES ->
          new CommandOutcome.Copies(each(in.getCopies().getMembersList(), IdCodec::peer));
      case UNAVAILABLE -> new CommandOutcome.Unavailable(in.getUnavailable());
      case OVERLOADED -> new CommandOutcome.Overloaded();
      case UNKNOWN -> new CommandOutcome.Unknown(in.getUnknown());
      case FULL -> new CommandOutcome.Full(each(in.getFull().getMembersList(), IdCodec::peer));
      case CONFLICT -> new CommandOutcome.Conflict();
      case LOOKED_UP -> new CommandOutcome.LookedUp(Attempt.State.valueOf(in.getLookedUp()));
      case VERDICT -> DecisionFormat.verdict(TableCommandCodec.bytes(in.getVerdict()));
      case TABLE_ANSWER -> TableOutcomeCodec.decode(in.getTableAnswer());
      case KIND_NOT_SET -> throw unknownKind("outcome");
    };
  }

  private static OutcomeProto.Names.Builder encodeNames(CommandOutcome.Names names) {
    var out =
        OutcomeProto.Names.newBuilder()
            .addAllRecords(each(names.records(), RecordCodec::encode))
            .addAllRanges(each(names.ranges(), IdCodec::encode));
    return names.through() == null ? out : out.setThrough(RecordCodec.encode(names.through()));
  }

  private static CommandOutcome.Names names(OutcomeProto.Names in) {
    return new CommandOutcome.Names(
        each(in.getRecordsList(), RecordCodec::record),
        in.hasThrough() ? RecordCodec.keyBytes(Key.PLAIN, in.getThrough()) : null,
        each(in.getRangesList(), IdCodec::range));
  }

  private static OutcomeProto.Found.Builder encodeFound(Value value, Stamp version) {
    return OutcomeProto.Found.newBuilder()
        .setValue(RecordCodec.encode(value))
        .setVersion(version.bits());
  }

  private static OutcomeProto.Mismatch.Builder encodePresent(CurrentValue<Value> present) {
    var out = OutcomeProto.Mismatch.newBuilder();
    if (present instanceof CurrentValue.Whole<Value> whole) {
      return out.setWhole(encodeFound(whole.content(), whole.version()));
    }
    return present instanceof CurrentValue.VersionOnly<Value> large
        ? out.setVersionOnly(large.version().bits())
        : out.setAbsent(EMPTY);
  }

  private static CurrentValue<Value> present(OutcomeProto.Mismatch in) {
    return switch (in.getKindCase()) {
      case ABSENT -> new CurrentValue.Absent<>();
      case WHOLE -> {
        CommandOutcome.Found found = found(in.getWhole());
        yield new CurrentValue.Whole<>(found.value(), found.version());
      }
      case VERSION_ONLY -> new CurrentValue.VersionOnly<>(new Stamp(in.getVersionOnly()));
      case KIND_NOT_SET -> throw unknownKind("mismatch");
    };
  }

  private static CommandOutcome.Edited edited(OutcomeProto.Edited in) {
    CommandOutcome.Found result = found(in.getResult());
    return new CommandOutcome.Edited(result.value(), result.version(), in.getFormerExpiresAt());
  }

  private static CommandOutcome.Found found(OutcomeProto.Found in) {
    require(in.hasValue(), "a key was found without a value");
    return new CommandOutcome.Found(RecordCodec.value(in.getValue()), new Stamp(in.getVersion()));
  }
}
