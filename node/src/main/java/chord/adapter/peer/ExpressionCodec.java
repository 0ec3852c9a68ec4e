package chord.adapter.peer;

import static chord.adapter.peer.Codecs.EMPTY;
import static chord.adapter.peer.Codecs.each;
import static chord.adapter.peer.Codecs.require;
import static chord.adapter.peer.Codecs.unknownKind;

import chord.core.table.Attribute;
import chord.core.table.Change;
import chord.core.table.ItemPath;
import chord.core.table.ItemUpdate;
import chord.core.table.Projection;
import chord.core.table.Returning;
import chord.core.table.TableLimits;
import chord.core.table.format.ItemFormat;
import chord.proto.peer.v1.TableCommandProto;
import com.google.protobuf.ByteString;

/** The changes of a write to an item and what it returns, with their paths and values. */
final class ExpressionCodec {
  private ExpressionCodec() {}

  static TableCommandProto.ItemUpdate.Builder encode(ItemUpdate update) {
    return TableCommandProto.ItemUpdate.newBuilder()
        .addAllChanges(each(update.changes(), ExpressionCodec::encodeChange))
        .setCreatesItem(update.createsItem())
        .setMaxSize(update.maxSize());
  }

  static TableCommandProto.Returning.Builder encode(Returning returning) {
    return TableCommandProto.Returning.newBuilder()
        .setOldItem(returning.oldItem())
        .setNewItem(returning.newItem())
        .addAllProjection(each(returning.projection().paths(), ExpressionCodec::encodePath))
        .setSize(returning.size())
        .setItemOnMismatch(returning.itemOnMismatch());
  }

  static ItemUpdate update(TableCommandProto.ItemUpdate in) {
    return new ItemUpdate(
        each(in.getChangesList(), ExpressionCodec::change), in.getCreatesItem(), in.getMaxSize());
  }

  static Returning returning(TableCommandProto.Returning in) {
    return new Returning(
        in.getOldItem(),
        in.getNewItem(),
        new Projection(each(in.getProjectionList(), ExpressionCodec::path)),
        in.getSize(),
        in.getItemOnMismatch());
  }

  private static TableCommandProto.ItemChange encodeChange(Change change) {
    var out = TableCommandProto.ItemChange.newBuilder().setPath(encodePath(change.path()));
    if (change instanceof Change.Assign assign) {
      out.getAssignBuilder().addAllNodes(TreeCodec.encode(assign.value()));
    } else if (change instanceof Change.Add add) {
      out.setAdd(encodeValue(add.amount()));
    } else if (change instanceof Change.Delete delete) {
      out.setDelete(encodeValue(delete.members()));
    } else {
      out.setRemove(EMPTY);
    }
    return out.build();
  }

  private static Change change(TableCommandProto.ItemChange in) {
    ItemPath path = path(in.getPath());
    return switch (in.getKindCase()) {
      case ASSIGN -> new Change.Assign(path, TreeCodec.operand(in.getAssign().getNodesList()));
      case REMOVE -> new Change.Remove(path);
      case ADD -> new Change.Add(path, value(in.getAdd()));
      case DELETE -> new Change.Delete(path, value(in.getDelete()));
      case KIND_NOT_SET -> throw unknownKind("change");
    };
  }

  static TableCommandProto.ItemPath encodePath(ItemPath path) {
    var out = TableCommandProto.ItemPath.newBuilder().setAttribute(path.attribute());
    for (ItemPath.Step step : path.steps()) {
      if (step instanceof ItemPath.Name name) {
        out.addStepsBuilder().setName(name.name());
      } else {
        out.addStepsBuilder().setIndex(((ItemPath.Element) step).index());
      }
    }
    return out.build();
  }

  static ItemPath path(TableCommandProto.ItemPath in) {
    require(in.getStepsCount() <= TableLimits.DEPTH, "a path is too deep");
    return new ItemPath(in.getAttribute(), each(in.getStepsList(), ExpressionCodec::step));
  }

  private static ItemPath.Step step(TableCommandProto.ItemPath.Step in) {
    require(in.getIndex() >= 0, "the index of an element is too high");
    return switch (in.getKindCase()) {
      case NAME -> new ItemPath.Name(in.getName());
      case INDEX -> new ItemPath.Element(in.getIndex());
      case KIND_NOT_SET -> throw unknownKind("step");
    };
  }

  static ByteString encodeValue(Attribute value) {
    return RecordCodec.encode(ItemFormat.encode(value));
  }

  static Attribute value(ByteString in) {
    return ItemFormat.attribute(TableCommandCodec.bytes(in));
  }
}
