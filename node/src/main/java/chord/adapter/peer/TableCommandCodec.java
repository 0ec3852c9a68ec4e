package chord.adapter.peer;

import static chord.adapter.peer.Codecs.EMPTY;
import static chord.adapter.peer.Codecs.require;
import static chord.adapter.peer.Codecs.unknownKind;

import chord.core.id.Bytes;
import chord.core.replication.Key;
import chord.core.replication.Stamp;
import chord.core.table.Expectation;
import chord.core.table.ItemUpdate;
import chord.core.table.Returning;
import chord.core.table.TableLimits;
import chord.core.table.format.DefinitionFormat;
import chord.core.table.format.Keyspace;
import chord.core.table.leader.TableCommand;
import chord.proto.peer.v1.TableCommandProto;
import com.google.protobuf.ByteString;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What tables ask of the leader of a key. */
final class TableCommandCodec {
  private TableCommandCodec() {}

  static TableCommandProto.TableCommand.Builder encode(TableCommand command) {
    var out = TableCommandProto.TableCommand.newBuilder();
    if (command instanceof TableCommand.ReadItem m) {
      return out.setTable(m.table()).setReadItem(EMPTY);
    } else if (command instanceof TableCommand.WriteItem m) {
      return out.setTable(m.table()).setWriteItem(encodeWrite(m));
    } else if (command instanceof TableCommand.PutEntry m) {
      return out.setTable(m.table()).setPutEntry(m.itemExpiresAt());
    } else if (command instanceof TableCommand.MarkVerified m) {
      return out.setMarkVerified(encodeVerified(m));
    } else if (command instanceof TableCommand.MarkUnverified) {
      return out.setMarkUnverified(EMPTY);
    } else if (command instanceof TableCommand.DeleteEntry m) {
      return out.setDeleteEntry(m.version().bits());
    } else if (command instanceof TableCommand.ReadPage m) {
      var page = TableCommandProto.ReadPage.newBuilder().setKeyspace(m.keyspace());
      return out.setTable(m.table()).setReadPage(page.setSpan(RecordCodec.encode(m.span())));
    } else if (command instanceof TableCommand.CheckEntry m) {
      return out.setTable(m.table()).setCheckEntry(RecordCodec.encode(m.entry()));
    } else if (command instanceof TableCommand.ApplySchemaChange m) {
      var step =
          TableCommandProto.ApplySchemaChange.newBuilder()
              .addAllKeyspaces(m.keyspaces())
              .setFloor(m.floor())
              .setTtlChanges(m.ttlChanges());
      return out.setTable(m.table()).setApplySchemaChange(step.setState(m.state().name()));
    } else if (command instanceof TableCommand.GetDefinition m) {
      return out.setTable(m.table()).setGetDefinition(EMPTY);
    } else if (command instanceof TableCommand.ListDefinitions m) {
      return out.setTable(m.from()).setListDefinitions(EMPTY);
    } else if (command instanceof TableCommand.PutDefinition m) {
      var put =
          TableCommandProto.PutDefinition.newBuilder()
              .setDefinition(RecordCodec.encode(DefinitionFormat.encode(m.definition())));
      return out.setTable(m.definition().name())
          .setPutDefinition(m.version() == null ? put : put.setVersion(m.version().bits()));
    }
    throw unknownKind("table command");
  }

  static TableCommand decode(Key key, TableCommandProto.TableCommand in) {
    String table = in.getTable();
    require(table.length() <= TableLimits.NAME_BYTES, "a table's name is too long");
    return switch (in.getKindCase()) {
      case READ_ITEM -> new TableCommand.ReadItem(table, key);
      case WRITE_ITEM -> write(table, key, in.getWriteItem());
      case PUT_ENTRY -> new TableCommand.PutEntry(table, key, in.getPutEntry());
      case MARK_VERIFIED -> verified(key, in.getMarkVerified());
      case MARK_UNVERIFIED -> new TableCommand.MarkUnverified(key);
      case DELETE_ENTRY -> new TableCommand.DeleteEntry(key, new Stamp(in.getDeleteEntry()));
      case READ_PAGE ->
          new TableCommand.ReadPage(
              table, in.getReadPage().getKeyspace(), RecordCodec.span(in.getReadPage().getSpan()));
      case CHECK_ENTRY ->
          new TableCommand.CheckEntry(table, key, RecordCodec.key(in.getCheckEntry()));
      case APPLY_SCHEMA_CHANGE -> schemaChange(table, key, in.getApplySchemaChange());
      case GET_DEFINITION -> new TableCommand.GetDefinition(table);
      case LIST_DEFINITIONS -> new TableCommand.ListDefinitions(table);
      case PUT_DEFINITION ->
          new TableCommand.PutDefinition(
              DefinitionFormat.decode(table, bytes(in.getPutDefinition().getDefinition())),
              in.getPutDefinition().hasVersion()
                  ? new Stamp(in.getPutDefinition().getVersion())
                  : null);
      case KIND_NOT_SET -> throw unknownKind("table command");
    };
  }

  private static TableCommandProto.MarkVerified.Builder encodeVerified(
      TableCommand.MarkVerified mark) {
    var out = TableCommandProto.MarkVerified.newBuilder().setVersion(mark.version().bits());
    for (TableCommand.EntryVersion entry : mark.others()) {
      out.addOthersBuilder()
          .setKey(RecordCodec.encode(entry.key()))
          .setVersion(entry.version().bits());
    }
    return out;
  }

  private static TableCommand verified(Key key, TableCommandProto.MarkVerified in) {
    require(
        in.getOthersCount() < TableCommand.MarkVerified.MOST_ENTRIES,
        "a report has too many entries");
    return new TableCommand.MarkVerified(
        key,
        new Stamp(in.getVersion()),
        in.getOthersList().stream()
            .map(
                entry ->
                    new TableCommand.EntryVersion(
                        RecordCodec.key(entry.getKey()), new Stamp(entry.getVersion())))
            .toList());
  }

  private static TableCommand schemaChange(
      String table, Key key, TableCommandProto.ApplySchemaChange in) {
    require(
        in.getKeyspacesCount() <= TableCommand.ApplySchemaChange.MOST_KEYSPACES,
        "a schema change has too many keyspaces");
    return new TableCommand.ApplySchemaChange(
        table,
        List.copyOf(in.getKeyspacesList()),
        Keyspace.State.valueOf(in.getState()),
        in.getFloor(),
        in.getTtlChanges(),
        key);
  }

  static Bytes bytes(ByteString in) {
    return Bytes.wrap(in.toByteArray());
  }

  private static TableCommandProto.WriteItem.Builder encodeWrite(TableCommand.WriteItem write) {
    var out =
        encode(write.expectation(), write.update(), write.returning())
            .setSkipUnfitIndexes(write.skipUnfitIndexes());
    return write.item() == null ? out : out.setItem(RecordCodec.encode(write.item()));
  }

  static TableCommandProto.WriteItem.Builder encode(
      Expectation expectation, @Nullable ItemUpdate update, Returning returning) {
    var out =
        TableCommandProto.WriteItem.newBuilder()
            .setPresence(expectation.presence().name())
            .addAllCondition(TreeCodec.encode(expectation.condition()));
    if (update != null) {
      out.setUpdate(ExpressionCodec.encode(update));
    }
    if (!returning.equals(Returning.NOTHING)) {
      out.setReturning(ExpressionCodec.encode(returning));
    }
    return expectation.version() == null ? out : out.setVersion(expectation.version().bits());
  }

  private static TableCommand.WriteItem write(
      String table, Key key, TableCommandProto.WriteItem in) {
    return new TableCommand.WriteItem(
        table,
        key,
        in.hasItem() ? bytes(in.getItem()) : null,
        in.hasUpdate() ? ExpressionCodec.update(in.getUpdate()) : null,
        expectation(in),
        in.getSkipUnfitIndexes(),
        ExpressionCodec.returning(in.getReturning()));
  }

  static Expectation expectation(TableCommandProto.WriteItem in) {
    return new Expectation(
        Expectation.Presence.valueOf(in.getPresence()),
        in.hasVersion() ? new Stamp(in.getVersion()) : null,
        TreeCodec.condition(in.getConditionList()));
  }
}
