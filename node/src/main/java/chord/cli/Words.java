package chord.cli;

import java.util.Locale;

/** Numbers in sentences, the same in every locale. */
final class Words {
  private Words() {}

  /** Such as "1 key" or "10,000 keys". */
  static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }
}
