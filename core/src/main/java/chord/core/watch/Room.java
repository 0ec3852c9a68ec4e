package chord.core.watch;

import chord.core.Settings;

/** A number of bytes that several holders share. Whoever finds it full is refused. */
final class Room {
  /** However small the node's other limits are, some hundreds of watches fit. */
  private static final long LEAST_BYTES = 1 << 20;

  private final long limit;
  private long used;

  Room(Settings settings) {
    this.limit = Math.max(LEAST_BYTES, settings.byteLimit());
  }

  long limit() {
    return limit;
  }

  long used() {
    return used;
  }

  boolean take(long bytes) {
    boolean fits = used + bytes <= limit;
    used += fits ? bytes : 0;
    return fits;
  }

  void giveBack(long bytes) {
    used -= bytes;
  }
}
