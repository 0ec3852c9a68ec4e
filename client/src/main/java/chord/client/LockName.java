package chord.client;

import static com.google.protobuf.ByteString.copyFromUtf8;

import com.google.protobuf.ByteString;
import java.util.Optional;

/** A lock's name, and the plain keys that it stands for. No two names share a key. */
record LockName(String name) {
  static final String PREFIX = "chord-lock/";

  private static final int MAX_BYTES = 512;

  /** Exists while the lock is held. */
  ByteString holderKey() {
    return key("holder");
  }

  /** Counts the tickets given out. It exists while anyone waits, and for a short time after. */
  ByteString ticketsKey() {
    return key("tickets");
  }

  /** Exists while the waiter with this ticket is in the queue. */
  ByteString placeKey(long ticket) {
    return key(Long.toString(ticket));
  }

  Optional<String> brokenRule() {
    int size = copyFromUtf8(name).size();
    return size == 0 || size > MAX_BYTES
        ? Optional.of("a lock's name must be 1 to 512 bytes, and this one has " + size)
        : Optional.empty();
  }

  private ByteString key(String part) {
    return copyFromUtf8(PREFIX + part + "/" + name);
  }
}
