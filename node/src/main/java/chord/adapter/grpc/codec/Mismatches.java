package chord.adapter.grpc.codec;

import chord.core.replication.CommandOutcome;
import chord.core.replication.CurrentValue;
import chord.core.replication.Value;
import chord.core.table.Item;
import chord.proto.Limits;
import chord.proto.v1.Failure;
import chord.proto.v1.PresentItem;
import chord.proto.v1.PresentValue;
import chord.proto.v1.StoredItem;
import io.grpc.Status;
import java.util.Optional;
import java.util.function.IntPredicate;

/**
 * Builds the failure of a conditional write, which says what the key or item held instead. A call
 * carries that in a trailer, and gRPC resets a call whose trailers pass 8 KiB. So content that is
 * large, or for which there is no room, is left out: the failure itself must always arrive.
 */
public final class Mismatches {
  private Mismatches() {}

  public static Failure ofKey(CurrentValue<Value> present, IntPredicate hasRoom) {
    // The three fields are a oneof, so each that is set replaces the one before.
    PresentValue.Builder report = PresentValue.newBuilder().setAbsent(true);
    versionOf(present).ifPresent(report::setVersionOnly);
    if (present instanceof CurrentValue.Whole<Value> whole
        && fits(whole.content().bytes().size(), hasRoom)) {
      report.setFound(
          KeyCodec.response(new CommandOutcome.Found(whole.content(), whole.version())));
    }
    return refusal("key", present).toBuilder().setPresent(report).build();
  }

  /** Items are stored compressed, so one that the core brought along may still be too large. */
  public static Failure ofItem(CurrentValue<Item> present, IntPredicate hasRoom) {
    PresentItem.Builder report = PresentItem.newBuilder().setAbsent(true);
    versionOf(present).ifPresent(report::setVersionOnly);
    if (present instanceof CurrentValue.Whole<Item> whole) {
      StoredItem item = ItemCodec.stored(whole.content(), whole.version());
      if (fits(item.getSerializedSize(), hasRoom)) {
        report.setFound(item);
      }
    }
    return refusal("item", present).toBuilder()
        .setPresentItem(report.build().toByteString())
        .build();
  }

  private static boolean fits(int bytes, IntPredicate hasRoom) {
    return bytes <= Limits.MAX_PRESENT_BYTES && hasRoom.test(bytes);
  }

  private static Failure refusal(String noun, CurrentValue<?> present) {
    String state =
        versionOf(present)
            .map(version -> "is at version " + Long.toUnsignedString(version))
            .orElse("does not exist");
    return FailureCodec.refusal(
        Status.FAILED_PRECONDITION, "the condition did not hold: the " + noun + " " + state);
  }

  private static Optional<Long> versionOf(CurrentValue<?> present) {
    if (present instanceof CurrentValue.Whole<?> whole) {
      return Optional.of(whole.version().bits());
    }
    return present instanceof CurrentValue.VersionOnly<?> large
        ? Optional.of(large.version().bits())
        : Optional.empty();
  }
}
