package chord.sim.overlay.prefix;

/** Reads a 64-bit id as digits of this many bits. Level 0 is the most significant digit. */
public record Digits(int bits) {
  public static final Digits BINARY = new Digits(1);

  public int base() {
    return 1 << bits;
  }

  public int digit(long id, int level) {
    return (int) ((id << (level * bits)) >>> (Long.SIZE - bits));
  }

  /** How many leading digits two ids share. */
  public int shared(long one, long other) {
    return Long.numberOfLeadingZeros(one ^ other) / bits;
  }

  /** Where another id belongs in the table of an id, counting its slots level by level. */
  public int slot(long ownId, long other) {
    int level = shared(ownId, other);
    return level * base() + digit(other, level);
  }

  /** The id with one digit replaced. */
  public long with(long id, int level, int digit) {
    long change = digit(id, level) ^ digit;
    return id ^ ((change << (Long.SIZE - bits)) >>> (level * bits));
  }
}
