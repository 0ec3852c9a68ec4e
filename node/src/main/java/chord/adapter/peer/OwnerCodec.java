package chord.adapter.peer;

import static chord.adapter.peer.Codecs.EMPTY;
import static chord.adapter.peer.Codecs.unknownKind;

import chord.core.ap.ApCommand;
import chord.core.replication.Command;
import chord.core.replication.Key;
import chord.core.replication.OwnerMessage;
import chord.core.table.leader.TableCommand;
import chord.core.transaction.TransactionCommand;
import chord.proto.peer.v1.OwnerProto;

/** What nodes say to a point's owner, and the commands that they forward to it. */
final class OwnerCodec {
  private static final FieldMapper<OwnerMessage, OwnerProto.OwnerMessage> OTHERS =
      new FieldMapper<>(
          OwnerMessage.class,
          OwnerProto.OwnerMessage.getDefaultInstance(),
          OwnerMessage.Forward.class);

  private OwnerCodec() {}

  static OwnerProto.OwnerMessage encode(OwnerMessage message) {
    if (message instanceof OwnerMessage.Forward forward) {
      var command = encodeCommand(forward.command()).setLimit(forward.limit());
      return OwnerProto.OwnerMessage.newBuilder().setForward(command).build();
    }
    return OTHERS.encode(message);
  }

  static OwnerMessage decode(OwnerProto.OwnerMessage in) {
    if (in.hasForward()) {
      int limit = ReplicaCodec.byteCount(in.getForward().getLimit());
      Key key = RecordCodec.key(in.getForward().getKey());
      return new OwnerMessage.Forward(command(key, in.getForward()), limit);
    }
    return OTHERS.decode(in);
  }

  static OwnerProto.Command.Builder encodeCommand(Command command) {
    return encodeWithoutKey(command).setKey(RecordCodec.encode(command.key()));
  }

  static OwnerProto.Command.Builder encodeWithoutKey(Command command) {
    var out = OwnerProto.Command.newBuilder();
    if (command instanceof Command.Get) {
      return out.setGet(EMPTY);
    } else if (command instanceof Command.Update update) {
      return out.setUpdate(WriteCodec.encode(update));
    } else if (command instanceof Command.Modify modify) {
      return out.setModify(WriteCodec.encode(modify));
    } else if (command instanceof Command.GetEventual) {
      return out.setGetEventual(EMPTY);
    } else if (command instanceof Command.ListFrom list) {
      return out.setListPrefix(RecordCodec.encode(list.prefix()));
    } else if (command instanceof Command.ListSpan list) {
      var span = RecordCodec.encode(list.span());
      return list.eventual() ? out.setListSpanEventual(span) : out.setListSpan(span);
    } else if (command instanceof Command.ListNames list) {
      return out.setListNames(RecordCodec.encode(list.span()));
    } else if (command instanceof Command.FindCopies) {
      return out.setFindCopies(EMPTY);
    } else if (command instanceof TransactionCommand ofTransaction) {
      return out.setTransactionCommand(TransactionCodec.encode(ofTransaction));
    } else if (command instanceof ApCommand.Merge merge) {
      return out.setMergeSiblings(
          OwnerProto.MergeSiblings.newBuilder()
              .setSiblings(RecordCodec.encode(merge.siblings()))
              .setOverdue(merge.overdue())
              .setSettledFrom(merge.settledFrom()));
    } else if (command instanceof TableCommand table) {
      return out.setTableCommand(TableCommandCodec.encode(table));
    }
    throw unknownKind("command");
  }

  static Command command(Key key, OwnerProto.Command in) {
    return switch (in.getKindCase()) {
      case GET -> new Command.Get(key);
      case UPDATE -> WriteCodec.update(key, in.getUpdate());
      case MODIFY -> WriteCodec.modify(key, in.getModify());
      case GET_EVENTUAL -> new Command.GetEventual(key);
      case LIST_PREFIX ->
          new Command.ListFrom(key, RecordCodec.keyBytes(Key.PLAIN, in.getListPrefix()));
      case LIST_SPAN -> new Command.ListSpan(RecordCodec.span(in.getListSpan()), false);
      case LIST_SPAN_EVENTUAL ->
          new Command.ListSpan(RecordCodec.span(in.getListSpanEventual()), true);
      case LIST_NAMES -> new Command.ListNames(key, RecordCodec.nameSpan(in.getListNames()));
      case TABLE_COMMAND -> TableCommandCodec.decode(key, in.getTableCommand());
      case TRANSACTION_COMMAND -> TransactionCodec.decode(key, in.getTransactionCommand());
      case MERGE_SIBLINGS -> merge(key, in.getMergeSiblings());
      case FIND_COPIES -> new Command.FindCopies(key);
      case KIND_NOT_SET -> throw unknownKind("command");
    };
  }

  private static Command merge(Key key, OwnerProto.MergeSiblings in) {
    return new ApCommand.Merge(
        key, TableCommandCodec.bytes(in.getSiblings()), in.getOverdue(), in.getSettledFrom());
  }
}
