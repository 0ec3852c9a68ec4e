package chord.adapter.grpc.codec;

import chord.adapter.grpc.codec.ItemCodec.InvalidRequestException;
import chord.core.replication.CommandOutcome;
import chord.core.table.ItemKey;
import chord.core.table.TableOutcome;
import chord.core.watch.Notice;
import chord.core.watch.WatchTarget;
import chord.proto.Limits;
import chord.proto.Refusal;
import chord.proto.v1.Failure;
import chord.proto.v1.ItemChange;
import chord.proto.v1.KeyChange;
import chord.proto.v1.PrimaryKey;
import chord.proto.v1.WatchNotice;
import chord.proto.v1.WatchRequest;
import chord.proto.v1.WatchedItems;
import io.grpc.Status;
import java.util.Optional;

/** Watches and their notices, between the public API's messages and the core's. */
public final class WatchCodec {
  private WatchCodec() {}

  /** What a request that starts a watch asks for. May throw {@link InvalidRequestException}. */
  public static WatchTarget target(WatchRequest request) {
    if (request.hasItems()) {
      WatchedItems items = request.getItems();
      return new WatchTarget.OfItems(
          items.getTable(), TableRequests.key(items.getKey()), items.getTableId());
    }
    Optional<String> brokenRule = Limits.checkKey(request.getKey());
    if (brokenRule.isPresent()) {
      throw new InvalidRequestException(brokenRule.get());
    }
    return new WatchTarget.OfKey(KeyCodec.key(request.getKey()));
  }

  /** All of a notice but its ids. */
  public static WatchNotice.Builder notice(Notice notice) {
    WatchNotice.Builder out = WatchNotice.newBuilder();
    if (notice instanceof Notice.KeyChanged changed) {
      return out.setKey(change(changed));
    } else if (notice instanceof Notice.ItemChanged changed) {
      return out.setItem(change(changed));
    } else if (notice instanceof Notice.OutOfTouch outOfTouch) {
      return out.setOutOfTouch(outOfTouch.reason());
    } else if (notice instanceof Notice.Ended ended) {
      return out.setEnded(failure(ended.why()));
    }
    return out.setCurrent(true);
  }

  private static KeyChange.Builder change(Notice.KeyChanged changed) {
    KeyChange.Builder out = KeyChange.newBuilder().setVersion(changed.version().bits());
    if (changed.value() != null) {
      out.setFound(KeyCodec.response(new CommandOutcome.Found(changed.value(), changed.version())));
    }
    return out;
  }

  private static ItemChange.Builder change(Notice.ItemChanged changed) {
    ItemChange.Builder out =
        ItemChange.newBuilder().setKey(key(changed.key())).setVersion(changed.version().bits());
    if (changed.item() != null) {
      out.setFound(ItemCodec.stored(changed.item(), changed.version()));
    }
    return out;
  }

  private static PrimaryKey.Builder key(ItemKey key) {
    PrimaryKey.Builder out = PrimaryKey.newBuilder().setPartition(ItemCodec.value(key.partition()));
    return key.sort() == null ? out : out.setSort(ItemCodec.value(key.sort()));
  }

  private static Failure failure(TableOutcome why) {
    if (why instanceof TableOutcome.Refused refused) {
      return FailureCodec.refusal(Status.INVALID_ARGUMENT, refused.message());
    }
    return why instanceof TableOutcome.Unavailable unavailable
        ? FailureCodec.refusal(Status.UNAVAILABLE, unavailable.reason())
        : Refusal.overload("the node has no room for more watches");
  }
}
