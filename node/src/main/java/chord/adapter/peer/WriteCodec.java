package chord.adapter.peer;

import static chord.adapter.peer.Codecs.EMPTY;
import static chord.adapter.peer.Codecs.require;
import static chord.adapter.peer.Codecs.unknownKind;

import chord.core.id.Bytes;
import chord.core.replication.Command;
import chord.core.replication.Condition;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.proto.Limits;
import chord.proto.peer.v1.OwnerProto;
import org.jspecify.annotations.Nullable;

/** The commands that change a key, with their conditions and edits. */
final class WriteCodec {
  private WriteCodec() {}

  static OwnerProto.Update.Builder encode(Command.Update update) {
    return encodeUpdate(update.value(), update.condition());
  }

  static OwnerProto.Modify.Builder encode(Command.Modify modify) {
    Edit edit = modify.edit();
    Value value = edit instanceof Edit.Replace replace ? replace.value() : null;
    var out = OwnerProto.Modify.newBuilder().setUpdate(encodeUpdate(value, modify.condition()));
    if (edit instanceof Edit.Replace) {
      return out.setReplace(EMPTY);
    } else if (edit instanceof Edit.Extend extend) {
      return out.setExtend(
          OwnerProto.Extend.newBuilder()
              .setBytes(RecordCodec.encode(extend.bytes()))
              .setInFront(extend.inFront())
              .setLimit(extend.limit())
              .setOrigin(extend.origin()));
    } else if (edit instanceof Edit.Count count) {
      return out.setCount(encodeCount(count));
    } else if (edit instanceof Edit.Touch touch) {
      out.setOnlyExtend(touch.onlyExtend());
      return touch.withBytes()
          ? out.setTouch(touch.expiresAt())
          : out.setTouchWithoutBytes(touch.expiresAt());
    } else if (edit instanceof Edit.Add add) {
      return out.setAdd(
          OwnerProto.Add.newBuilder()
              .setAmount(add.amount())
              .setInitialExpiresAt(add.initialExpiresAt()));
    }
    throw unknownKind("edit");
  }

  static Command.Update update(Key key, OwnerProto.Update in) {
    Condition condition =
        switch (in.getConditionCase()) {
          case ALWAYS -> Condition.ALWAYS;
          case IF_ABSENT -> new Condition.IfAbsent();
          case IF_PRESENT -> new Condition.IfPresent();
          case IF_VERSION -> new Condition.IfVersion(new Stamp(in.getIfVersion()));
          case IF_ORIGIN -> new Condition.IfOrigin(in.getIfOrigin());
          case CONDITION_NOT_SET -> throw unknownKind("condition");
        };
    return new Command.Update(
        key, in.hasValue() ? RecordCodec.value(in.getValue()) : null, condition);
  }

  static Command.Modify modify(Key key, OwnerProto.Modify in) {
    Command.Update update = update(key, in.getUpdate());
    Edit edit =
        switch (in.getEditCase()) {
          case REPLACE -> new Edit.Replace(update.value());
          case EXTEND -> extend(in.getExtend());
          case COUNT -> count(in.getCount());
          case TOUCH -> new Edit.Touch(in.getTouch(), true, in.getOnlyExtend());
          case TOUCH_WITHOUT_BYTES ->
              new Edit.Touch(in.getTouchWithoutBytes(), false, in.getOnlyExtend());
          case ADD -> new Edit.Add(in.getAdd().getAmount(), in.getAdd().getInitialExpiresAt());
          case EDIT_NOT_SET -> throw unknownKind("edit");
        };
    return new Command.Modify(key, edit, update.condition());
  }

  private static OwnerProto.Update.Builder encodeUpdate(
      @Nullable Value value, Condition condition) {
    var out = OwnerProto.Update.newBuilder();
    if (value != null) {
      out.setValue(RecordCodec.encode(value));
    }
    if (condition instanceof Condition.Always) {
      return out.setAlways(true);
    } else if (condition instanceof Condition.IfAbsent) {
      return out.setIfAbsent(EMPTY);
    } else if (condition instanceof Condition.IfPresent) {
      return out.setIfPresent(EMPTY);
    } else if (condition instanceof Condition.IfVersion version) {
      return out.setIfVersion(version.expected().bits());
    } else if (condition instanceof Condition.IfOrigin origin) {
      return out.setIfOrigin(origin.origin());
    }
    throw unknownKind("condition");
  }

  private static OwnerProto.Count.Builder encodeCount(Edit.Count count) {
    var out =
        OwnerProto.Count.newBuilder()
            .setAmount(count.amount())
            .setDown(count.down())
            .setOrigin(count.origin());
    if (count.expiresAt() != null) {
      out.setExpiresAt(count.expiresAt());
    }
    return count.initial() == null ? out : out.setInitial(RecordCodec.encode(count.initial()));
  }

  private static Edit.Extend extend(OwnerProto.Extend in) {
    require(
        Math.max(in.getLimit(), in.getBytes().size()) <= Limits.MAX_VALUE_BYTES,
        "a value is too long");
    return new Edit.Extend(
        Bytes.wrap(in.getBytes().toByteArray()), in.getInFront(), in.getLimit(), in.getOrigin());
  }

  private static Edit.Count count(OwnerProto.Count in) {
    return new Edit.Count(
        in.getAmount(),
        in.getDown(),
        in.hasExpiresAt() ? in.getExpiresAt() : null,
        in.hasInitial() ? RecordCodec.value(in.getInitial()) : null,
        in.getOrigin());
  }
}
