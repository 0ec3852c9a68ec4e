package chord.core.replication;

import chord.core.id.Bytes;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** How a read-modify-write gets from the value that a key has to its next one. */
public sealed interface Edit {
  /** Whether it can be applied to this value. */
  default boolean fits(Value present) {
    return true;
  }

  /** What a value that it fits becomes; null if it is deleted. */
  @Nullable Value applyTo(Value present);

  /** What a key that has no value gets; null if it is left alone. */
  default @Nullable Value initial() {
    return null;
  }

  /** The bytes of values that it carries. */
  default int size() {
    return 0;
  }

  /** Another value, or none. Gives {@code Written}. */
  record Replace(@Nullable Value value) implements Edit {
    @Override
    public @Nullable Value applyTo(Value present) {
      return value;
    }

    @Override
    public int size() {
      return value == null ? 0 : value.bytes().size();
    }
  }

  /**
   * Adds bytes at one end, and keeps the flags and the deadline. Gives {@code Written}.
   *
   * @param limit the most bytes that the result may have
   */
  record Extend(Bytes bytes, boolean inFront, int limit, int origin) implements Edit {
    public Extend {
      Value.checkOrigin(origin);
    }

    @Override
    public boolean fits(Value present) {
      return present.bytes().size() + bytes.size() <= limit;
    }

    @Override
    public Value applyTo(Value present) {
      byte[] head = (inFront ? bytes : present.bytes()).unwrap();
      byte[] tail = (inFront ? present.bytes() : bytes).unwrap();
      byte[] both = Arrays.copyOf(head, head.length + tail.length);
      System.arraycopy(tail, 0, both, head.length, tail.length);
      return new Value(Bytes.wrap(both), present.flags(), origin, present.expiresAt());
    }

    @Override
    public int size() {
      return bytes.size();
    }
  }

  /**
   * Counts a {@link AsciiNumber} up, which wraps, or down, which stops at 0. Keeps the flags. Gives
   * {@code Edited}.
   *
   * @param amount unsigned
   * @param expiresAt the new deadline; null to keep the present one
   */
  record Count(
      long amount, boolean down, @Nullable Long expiresAt, @Nullable Value initial, int origin)
      implements Edit {
    public Count {
      Value.checkOrigin(origin);
    }

    @Override
    public boolean fits(Value present) {
      return AsciiNumber.parse(present.bytes()).isPresent();
    }

    @Override
    public Value applyTo(Value present) {
      return new Value(
          AsciiNumber.format(from(AsciiNumber.parse(present.bytes()).orElseThrow())),
          present.flags(),
          origin,
          expiresAt == null ? present.expiresAt() : expiresAt);
    }

    private long from(long number) {
      if (!down) {
        return number + amount;
      }
      return Long.compareUnsigned(number, amount) < 0 ? 0 : number - amount;
    }

    @Override
    public int size() {
      return initial == null ? 0 : initial.bytes().size();
    }
  }

  /**
   * Adds to a signed 64-bit number in decimal, where an absent key counts as 0. It fits no other
   * value, and no sum that overflows. Keeps the flags and the deadline. Gives {@code Edited}.
   *
   * @param initialExpiresAt the deadline of a key that it creates
   */
  record Add(long amount, long initialExpiresAt) implements Edit {
    private static final int MAX_CHARS = Long.toString(Long.MIN_VALUE).length();

    public Add(long amount) {
      this(amount, Value.FOREVER);
    }

    @Override
    public boolean fits(Value present) {
      return sum(present.bytes()).isPresent();
    }

    @Override
    public Value applyTo(Value present) {
      return number(sum(present.bytes()).orElseThrow(), present.flags(), present.expiresAt());
    }

    @Override
    public Value initial() {
      return number(amount, 0, initialExpiresAt);
    }

    private OptionalLong sum(Bytes text) {
      if (text.size() > MAX_CHARS) {
        return OptionalLong.empty();
      }
      try {
        long number = Long.parseLong(new String(text.unwrap(), StandardCharsets.US_ASCII));
        return OptionalLong.of(Math.addExact(number, amount));
      } catch (NumberFormatException | ArithmeticException e) {
        return OptionalLong.empty();
      }
    }

    private static Value number(long number, int flags, long expiresAt) {
      return new Value(Bytes.utf8(Long.toString(number)), flags, Value.NATIVE, expiresAt);
    }
  }

  /**
   * Moves the deadline and nothing else: the value keeps its version. Gives {@code Edited}.
   *
   * @param withBytes whether the outcome's value has its bytes, or is empty
   * @param onlyExtend whether a later deadline, or the lack of one, is kept
   */
  record Touch(long expiresAt, boolean withBytes, boolean onlyExtend) implements Edit {
    public Touch(long expiresAt) {
      this(expiresAt, true);
    }

    public Touch(long expiresAt, boolean withBytes) {
      this(expiresAt, withBytes, false);
    }

    @Override
    public Value applyTo(Value present) {
      boolean shortens =
          expiresAt != Value.FOREVER
              && (present.expiresAt() == Value.FOREVER || present.expiresAt() > expiresAt);
      return onlyExtend && shortens
          ? present
          : new Value(present.bytes(), present.flags(), present.origin(), expiresAt);
    }
  }
}
