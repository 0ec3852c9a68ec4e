package chord.sim.overlay.prefix;

/** Checks of parameters. Each message starts with the name of the parameter's option. */
public final class Limits {
  private static final int MOST_DIGIT_BITS = 8;

  private Limits() {}

  public static void requireRange(String name, int value, int least, int most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(name + " must be " + least + " to " + most);
    }
  }

  public static void requireDigitBits(int bits) {
    requireRange("digit-bits", bits, 1, MOST_DIGIT_BITS);
  }
}
