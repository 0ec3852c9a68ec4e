package chord.proto;

import chord.proto.v1.ApEntry;
import chord.proto.v1.ApPutRequest;
import chord.proto.v1.Entry;
import chord.proto.v1.IncrementRequest;
import chord.proto.v1.KeyPut;
import chord.proto.v1.ListKeysRequest;
import chord.proto.v1.PutRequest;
import chord.proto.v1.Sibling;
import chord.proto.v1.TouchRequest;
import com.google.protobuf.ByteString;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The sizes that the API accepts. Each check returns the limit that was broken, in words. */
public final class Limits {
  public static final int MAX_KEY_BYTES = 1024;
  public static final int MAX_VALUE_BYTES = 4 << 20;

  /** The largest value of an always-writable key. */
  public static final int MAX_SIBLING_BYTES = 1 << 20;

  /** The most entries in a batch or a page. */
  public static final int MAX_BATCH_ENTRIES = 1000;

  /** The most bytes of keys and values in a batch or a page. Any one entry fits. */
  public static final int MAX_BATCH_BYTES = MAX_KEY_BYTES + MAX_VALUE_BYTES;

  /** The inbound message size to give gRPC: a full batch, with room for its framing. */
  public static final int MAX_MESSAGE_BYTES = 5 << 20;

  /** The most bytes in a frame of a pipeline's operations. */
  public static final int MAX_FRAME_BYTES = 256 << 10;

  /** The largest value or item that comes back with a failed condition. It fits in a trailer. */
  public static final int MAX_PRESENT_BYTES = 2 << 10;

  /** The most operations in a transaction. It may carry as many bytes as a batch. */
  public static final int MAX_OPERATIONS = 100;

  public static final int MAX_TOKEN_BYTES = 256;

  /** The most hot keys, or hot partitions, in one answer. */
  public static final int MAX_HOT_KEYS = 100;

  /** The most watches on one stream. */
  public static final int MAX_WATCHES = 16_384;

  public static final String TOO_MANY_WATCHES =
      "a client may have at most 16,384 watches; close some, or use another client";

  public static final Duration MAX_TTL = Duration.ofDays(36_500);

  /** The last deadline that RFC 3339 can write. */
  public static final Instant MAX_DEADLINE = Instant.parse("9999-12-31T23:59:59.999Z");

  private static final Optional<String> BAD_TTL =
      Optional.of("a ttl must be from 1 ms to 100 years; give none for a key that stays");

  private Limits() {}

  public static Optional<String> checkKey(ByteString key) {
    return key.isEmpty() || key.size() > MAX_KEY_BYTES
        ? Optional.of("a key must be 1 to 1,024 bytes, and this one has " + key.size())
        : Optional.empty();
  }

  public static Optional<String> checkKeys(List<ByteString> keys) {
    return keys.size() > MAX_BATCH_ENTRIES
        ? Optional.of("a batch must have at most 1,000 keys")
        : keys.stream().map(Limits::checkKey).flatMap(Optional::stream).findFirst();
  }

  public static Optional<String> checkPrefix(ByteString prefix) {
    return prefix.size() > MAX_KEY_BYTES
        ? Optional.of("a prefix must be at most 1,024 bytes, and this one has " + prefix.size())
        : Optional.empty();
  }

  public static Optional<String> checkListing(ListKeysRequest listing) {
    int startBytes = listing.getStartAfter().size();
    return startBytes > MAX_KEY_BYTES
        ? Optional.of("start_after must be at most 1,024 bytes, and this one has " + startBytes)
        : checkPrefix(listing.getPrefix());
  }

  public static Optional<String> checkValue(ByteString value) {
    return value.size() > MAX_VALUE_BYTES
        ? Optional.of("a value must be at most 4 MiB (4,194,304 bytes)")
        : Optional.empty();
  }

  private static Optional<String> checkEntry(ByteString key, ByteString value) {
    return checkKey(key).or(() -> checkValue(value));
  }

  public static Optional<String> checkEntry(Entry entry) {
    return checkDeadline(entry.getExpiresAtMillis())
        .or(() -> checkEntry(entry.getKey(), entry.getValue()));
  }

  public static Optional<String> checkEntry(ApEntry entry) {
    Optional<String> broken = checkKey(entry.getKey());
    for (Sibling sibling : entry.getSiblingsList()) {
      broken =
          broken
              .or(() -> checkDeadline(sibling.getExpiresAtMillis()))
              .or(() -> checkSibling(sibling.getValue()));
    }
    return broken.isEmpty() && entry.getSerializedSize() > MAX_BATCH_BYTES
        ? Optional.of("the values of one key must be at most 4 MiB together")
        : broken;
  }

  private static Optional<String> checkSibling(ByteString value) {
    return value.size() > MAX_SIBLING_BYTES
        ? Optional.of("a value of an always-writable key must be at most 1 MiB (1,048,576 bytes)")
        : Optional.empty();
  }

  private static Optional<String> checkDeadline(long deadline) {
    return deadline < 0 || deadline > MAX_DEADLINE.toEpochMilli()
        ? Optional.of("a deadline must be in the years 1970 to 9999")
        : Optional.empty();
  }

  public static Optional<String> checkPut(ApPutRequest put) {
    return put.hasTtlMillis() && !isTtl(put.getTtlMillis())
        ? BAD_TTL
        : checkKey(put.getKey()).or(() -> checkSibling(put.getValue()));
  }

  public static Optional<String> checkPut(PutRequest put) {
    return put.hasTtlMillis() && !isTtl(put.getTtlMillis())
        ? BAD_TTL
        : checkEntry(put.getKey(), put.getValue());
  }

  static Optional<String> checkPut(KeyPut put) {
    return put.hasTtlMillis() && !isTtl(put.getTtlMillis())
        ? BAD_TTL
        : checkEntry(put.getKey(), put.getValue());
  }

  public static Optional<String> checkIncrement(IncrementRequest increment) {
    return increment.hasTtlMillis() && !isTtl(increment.getTtlMillis())
        ? BAD_TTL
        : checkKey(increment.getKey());
  }

  public static Optional<String> checkTouch(TouchRequest touch) {
    return touch.getPermanent() || isTtl(touch.getTtlMillis())
        ? checkKey(touch.getKey())
        : Optional.of("a touch must give a ttl from 1 ms to 100 years, or make the key permanent");
  }

  private static boolean isTtl(long millis) {
    return millis >= 1 && millis <= MAX_TTL.toMillis();
  }

  public static Optional<String> checkBatch(List<Entry> entries) {
    if (entries.size() > MAX_BATCH_ENTRIES) {
      return Optional.of("a batch must have at most 1,000 entries");
    }
    long bytes = 0;
    for (Entry entry : entries) {
      Optional<String> broken = checkEntry(entry);
      if (broken.isPresent()) {
        return broken;
      }
      bytes += batchBytes(entry);
    }
    return bytes > MAX_BATCH_BYTES
        ? Optional.of("a batch must have at most 4 MiB + 1 KiB of keys and values")
        : Optional.empty();
  }

  /** What an entry counts towards {@link #MAX_BATCH_BYTES}. */
  public static int batchBytes(Entry entry) {
    return entry.getKey().size() + entry.getValue().size();
  }
}
