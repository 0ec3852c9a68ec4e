package chord.core.id;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** An unsigned 160-bit number: an identifier on Chord's circle. Arithmetic wraps around. */
public record Point(int high, long middle, long low) implements Comparable<Point> {
  public static final int BITS = 160;
  public static final int BYTES = BITS / 8;
  public static final Point ZERO = new Point(0, 0, 0);
  public static final Point MAX = new Point(-1, -1, -1);

  /** Only ever cloned, which is much cheaper than looking the algorithm up. */
  private static final MessageDigest SHA_1 = sha1();

  /** The SHA-1 of the bytes. */
  public static Point hash(byte[] bytes) {
    try {
      return read(ByteBuffer.wrap(((MessageDigest) SHA_1.clone()).digest(bytes)));
    } catch (CloneNotSupportedException e) {
      throw new AssertionError("the JDK's digests can be cloned", e);
    }
  }

  private static MessageDigest sha1() {
    try {
      return MessageDigest.getInstance("SHA-1");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every Java platform has SHA-1", e);
    }
  }

  public static Point random(RandomGenerator random) {
    return new Point(random.nextInt(), random.nextLong(), random.nextLong());
  }

  public static Point read(ByteBuffer in) {
    return new Point(in.getInt(), in.getLong(), in.getLong());
  }

  /** Writes big-endian, so that the bytes sort as the points do. */
  public ByteBuffer write(ByteBuffer out) {
    return out.putInt(high).putLong(middle).putLong(low);
  }

  public Point plusPowerOfTwo(int exponent) {
    Objects.checkIndex(exponent, BITS);
    long bit = 1L << (exponent % 64);
    int word = exponent / 64;
    Point power = new Point(word == 2 ? (int) bit : 0, word == 1 ? bit : 0, word == 0 ? bit : 0);
    return minus(ZERO.minus(power));
  }

  public Point next() {
    return minus(MAX);
  }

  public Point previous() {
    return minus(ZERO.next());
  }

  /** How far this point lies clockwise from the other. */
  public Point minus(Point other) {
    int lowBorrow = Long.compareUnsigned(low, other.low) < 0 ? 1 : 0;
    int order = Long.compareUnsigned(middle, other.middle);
    int middleBorrow = order < 0 || (order == 0 && lowBorrow == 1) ? 1 : 0;
    return new Point(
        high - other.high - middleBorrow, middle - other.middle - lowBorrow, low - other.low);
  }

  /**
   * This point with as many low bits cleared as leaves it above the lower one. It lies between the
   * two, and tells no more of either than the bits that they share.
   */
  public Point roundedDownTowards(Point lower) {
    int cleared =
        new Point(high ^ lower.high, middle ^ lower.middle, low ^ lower.low).bitLength() - 1;
    return new Point(
        (int) clear(high, cleared - 128), clear(middle, cleared - 64), clear(low, cleared));
  }

  private static long clear(long word, int lowBits) {
    return lowBits >= Long.SIZE ? 0 : word & -1L << Math.max(0, lowBits);
  }

  /** The smallest n for which this number is below 2ⁿ. */
  public int bitLength() {
    if (high != 0) {
      return BITS - Integer.numberOfLeadingZeros(high);
    }
    return middle != 0
        ? 128 - Long.numberOfLeadingZeros(middle)
        : 64 - Long.numberOfLeadingZeros(low);
  }

  /** This number as a share of the whole circle. */
  public double fraction() {
    return Integer.toUnsignedLong(high) * 0x1p-32 + (double) (middle >>> 1) * 0x1p-95;
  }

  /** Whether this lies in (from, to), clockwise. Equal ends leave out just that one point. */
  public boolean isBetween(Point from, Point to) {
    return from.compareTo(to) < 0
        ? compareTo(from) > 0 && compareTo(to) < 0
        : compareTo(from) > 0 || compareTo(to) < 0;
  }

  /** Written out, since the generated one is slow until the optimising compiler has seen it. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Point that
        && low == that.low
        && middle == that.middle
        && high == that.high;
  }

  @Override
  public int hashCode() {
    return (high * 31 + Long.hashCode(middle)) * 31 + Long.hashCode(low);
  }

  /** What the ring has at this point, or else at the first one clockwise. It must not be empty. */
  public <T> T successorIn(NavigableMap<Point, T> ring) {
    return Objects.requireNonNullElse(ring.ceilingEntry(this), ring.firstEntry()).getValue();
  }

  @Override
  public int compareTo(Point other) {
    if (high != other.high) {
      return Integer.compareUnsigned(high, other.high);
    }
    return middle != other.middle
        ? Long.compareUnsigned(middle, other.middle)
        : Long.compareUnsigned(low, other.low);
  }

  /** All forty digits. */
  public String toHex() {
    HexFormat hex = HexFormat.of();
    return hex.toHexDigits(high) + hex.toHexDigits(middle) + hex.toHexDigits(low);
  }

  /** The first eight digits, which are enough for people. */
  @Override
  public String toString() {
    return HexFormat.of().toHexDigits(high);
  }
}
