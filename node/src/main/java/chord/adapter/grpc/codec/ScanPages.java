package chord.adapter.grpc.codec;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;
import static java.util.Objects.requireNonNull;

import chord.core.id.Point;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Value;
import chord.proto.Limits;
import chord.proto.v1.Entry;
import chord.proto.v1.ListKeysResponse;
import chord.proto.v1.ScanResponse;
import com.google.protobuf.ByteString;
import java.nio.BufferUnderflowException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The pages of a scan or a listing. A scan's cursor is the bytes of the key to go on from. */
public final class ScanPages {
  private static final int MAX_CURSOR_BYTES = 4 * Limits.MAX_KEY_BYTES;

  private ScanPages() {}

  /** Where the cursor points; empty if it is malformed. */
  public static Optional<Key> start(ByteString cursor) {
    if (cursor.isEmpty()) {
      return Optional.of(Key.firstAt(Point.ZERO));
    }
    try {
      return cursor.size() > MAX_CURSOR_BYTES
          ? Optional.empty()
          : Optional.of(Key.read(cursor.asReadOnlyByteBuffer()))
              .filter(
                  key -> Math.max(key.name().size(), key.sortKey().size()) <= Limits.MAX_KEY_BYTES);
    } catch (BufferUnderflowException tooShort) {
      return Optional.empty();
    }
  }

  /** A listing joins several replicas' pages, so it may have to be cut to fit a message. */
  public static ScanResponse response(CommandOutcome.Listing listing) {
    ScanResponse.Builder page = ScanResponse.newBuilder();
    Key next = listing.next();
    long bytes = 0;
    for (KeyRecord record : listing.records()) {
      Entry entry = entry(record);
      bytes += Limits.batchBytes(entry);
      if (bytes > Limits.MAX_BATCH_BYTES || page.getEntriesCount() == Limits.MAX_BATCH_ENTRIES) {
        next = record.key();
        break;
      }
      page.addEntries(entry);
    }
    return page.setNextCursor(cursor(next)).build();
  }

  public static ListKeysResponse response(CommandOutcome.Names names) {
    ListKeysResponse.Builder page = ListKeysResponse.newBuilder();
    names.records().forEach(record -> page.addKeys(unsafeWrap(record.key().name().unwrap())));
    if (names.through() != null) {
      page.setNextStartAfter(unsafeWrap(names.through().unwrap()));
    }
    return page.build();
  }

  public static ByteString cursor(@Nullable Key next) {
    return next == null ? ByteString.EMPTY : unsafeWrap(next.toBytes());
  }

  private static Entry entry(KeyRecord record) {
    Value value = requireNonNull(record.value());
    return Entry.newBuilder()
        .setKey(unsafeWrap(record.key().name().unwrap()))
        .setValue(unsafeWrap(value.bytes().unwrap()))
        .setFlags(value.flags())
        .setExpiresAtMillis(value.expiresAt())
        .setOriginValue(value.origin())
        .setVersion(record.version().bits())
        .build();
  }
}
