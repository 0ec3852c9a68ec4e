package chord.adapter.peer;

import static chord.adapter.peer.Codecs.EMPTY;
import static chord.adapter.peer.Codecs.unknownKind;

import chord.core.ap.ApCommand;
import chord.core.replication.Attempt;
import chord.core.replication.Command;
import chord.core.replication.Key;
import chord.core.table.leader.TableCommand;
import chord.core.transaction.TransactionCommand;
import chord.core.transaction.TransactionCommand.LookUp;
import chord.core.transaction.TransactionCommand.Resolve;
import chord.proto.peer.v1.OwnerProto;

/** The commands that nodes forward to a key's leader. */
final class CommandCodec {
  private CommandCodec() {}

  static OwnerProto.Command.Builder encode(Command command) {
    return encode(
        command, OwnerProto.Command.newBuilder().setKey(RecordCodec.encode(command.key())));
  }

  /** Adds all of the command but its key. */
  static OwnerProto.Command.Builder encode(Command command, OwnerProto.Command.Builder out) {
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
      return TransactionCodec.encode(ofTransaction, out);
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

  static Command decode(OwnerProto.Command in) {
    Command command = command(RecordCodec.key(in.getKey()), in);
    return in.hasPrepareFor() ? TransactionCodec.prepare(command, in) : command;
  }

  private static Command command(Key key, OwnerProto.Command in) {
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
      case EXECUTE -> TransactionCodec.execute(key, in.getExecute());
      case APPLY_INTENT -> new Resolve(key, RecordCodec.attempt(in.getApplyIntent()), true);
      case DROP_INTENT -> new Resolve(key, RecordCodec.attempt(in.getDropIntent()), false);
      case LOOK_UP -> new LookUp(new Attempt(RecordCodec.ofDecision(key), in.getLookUp()));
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
