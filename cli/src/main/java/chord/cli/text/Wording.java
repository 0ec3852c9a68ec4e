package chord.cli.text;

import com.google.protobuf.ByteString;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Numbers and quotations in sentences, the same in every locale. */
public final class Wording {
  private static final int LONGEST_QUOTE = 60;

  private static final int LONGEST_NAME = 120;
  private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB");
  private static final Pattern INVISIBLE = Pattern.compile("[\\p{C}\\p{Z}&&[^ ]]");

  private Wording() {}

  @SuppressWarnings("AnnotateFormatMethod")
  public static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }

  /** Such as "1 key" or "10,000 keys". */
  public static String count(long count, String noun) {
    return format("%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  /** Such as "10,000". */
  public static String number(long number) {
    return format("%,d", number);
  }

  /** Such as "512 B" or "1.5 MiB". */
  public static String size(long bytes) {
    int power = Math.min(UNITS.size(), (63 - Long.numberOfLeadingZeros(bytes | 1)) / 10);
    return power == 0
        ? bytes + " B"
        : format("%.1f %s", Math.scalb((double) bytes, -10 * power), UNITS.get(power - 1));
  }

  /**
   * Someone else's bytes as text that does nothing to a terminal, cut short if it is long. The
   * bytes of anything invisible, and all but ASCII in what is not UTF-8, appear as {@code \xNN}.
   */
  public static String printable(ByteString bytes) {
    return escaped(bytes, LONGEST_NAME);
  }

  /** The same at its full length, so that no two keys look alike. */
  public static String escaped(ByteString bytes) {
    return escaped(bytes, Integer.MAX_VALUE);
  }

  private static String escaped(ByteString bytes, int longest) {
    boolean utf8 = bytes.isValidUtf8();
    Charset charset = utf8 ? StandardCharsets.UTF_8 : StandardCharsets.ISO_8859_1;
    StringBuilder text = new StringBuilder();
    for (int point : bytes.toString(charset).codePoints().toArray()) {
      String next = Character.toString(point);
      if (text.length() >= longest) {
        return text + "...";
      } else if ((utf8 || point < 0x80) && !INVISIBLE.matcher(next).matches()) {
        text.append(point == '\\' ? "\\\\" : next);
      } else {
        text.append(HexFormat.of().withPrefix("\\x").formatHex(next.getBytes(charset)));
      }
    }
    return text.toString();
  }

  /** The user's text in quotes, cut short if it is long. */
  public static String quoted(String text) {
    return '"'
        + (text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text)
        + '"';
  }
}
