package chord.sim.history;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One request as its client saw it. A null value stands for an absent key, as every key is at
 * first. One operation precedes another only if it ends strictly before the other starts.
 *
 * @param end ignored if the result is unknown
 * @param expect what a compare-and-set compared with
 * @param value what was read, or was to be written
 */
public record Operation(
    String key,
    Kind kind,
    long start,
    long end,
    Result result,
    @Nullable String expect,
    @Nullable String value) {
  /** The end of an operation whose outcome is unknown. */
  public static final long NEVER = Long.MAX_VALUE;

  /** What was asked. */
  public enum Kind {
    GET,
    PUT,
    CAS,
    DELETE,
    /** Writes, or with no value deletes, only if the key has a value. */
    REPLACE
  }

  /** What the client was told. */
  public enum Result {
    OK,
    /** A compare-and-set found another value, or a replace none, and wrote nothing. */
    MISMATCH,
    /** It certainly had no effect. */
    FAILED,
    /** It may take effect at any time after its start, or never. */
    UNKNOWN
  }

  public Operation {
    end = result == Result.UNKNOWN ? NEVER : end;
    value = kind == Kind.DELETE ? null : value;
    if (end < start) {
      throw new IllegalArgumentException("it ends before it starts");
    }
    if (result == Result.MISMATCH && kind != Kind.CAS && kind != Kind.REPLACE) {
      throw new IllegalArgumentException("only a cas or a replace can end in a mismatch");
    }
  }

  /** Whether it changed the key, or may have. */
  boolean mayWrite() {
    return kind != Kind.GET && (result == Result.OK || result == Result.UNKNOWN);
  }

  /** Whether it says anything about the key at all. */
  boolean matters() {
    return mayWrite() || result == Result.OK || result == Result.MISMATCH;
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
