package chord.sim.scenario;

import chord.core.Routing;
import chord.sim.scenario.Targets.Amount;
import chord.sim.world.Latency;
import com.google.errorprone.annotations.FormatMethod;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/**
 * Parses a scenario's values: counts, shares, nodes, rates and times. Each method takes trimmed
 * text in lower case.
 */
final class Notation {
  /** A comma must group thousands, so that "1,5" is refused rather than read as 15. */
  private static final String WHOLE = "[1-9]\\d{0,2}(?:[,_]\\d{3})+|\\d+";

  private static final String NUMBER = "((?:" + WHOLE + ")(?:\\.\\d+)?|\\.\\d+)";
  private static final Duration SHORTEST = Duration.ofMillis(10);
  private static final Duration LONGEST = Duration.ofDays(30);
  private static final int MOST_TYPOS = 2;
  private static final double MOST_SKEW = 4;

  private Notation() {}

  static long whole(String text, long least, long most) {
    BigDecimal value = number(match(text, "(" + WHOLE + ")", "a whole number, such as 100"));
    if (value.compareTo(BigDecimal.valueOf(least)) < 0
        || value.compareTo(BigDecimal.valueOf(most)) > 0) {
      throw new ScenarioException(format("%s is out of range: use %,d to %,d", text, least, most));
    }
    return value.longValueExact();
  }

  static double share(String text) {
    double percent =
        number(match(text, NUMBER + " ?%", "a percentage, such as 2.5%")).doubleValue();
    if (percent > 100) {
      throw new ScenarioException(text + " is more than 100%");
    }
    return percent / 100;
  }

  static double perSecond(String text) {
    return number(match(text, NUMBER + " ?/ ?s", "a rate, such as 200/s")).doubleValue();
  }

  static Amount amount(String text) {
    if (text.equals("all")) {
      return Amount.ALL;
    }
    String value =
        match(text, "(\\d.*?)(?: nodes?)?", "how many nodes, such as 5, 30% or all").group(1);
    return value.endsWith("%")
        ? new Amount(0, share(value))
        : new Amount((int) whole(value, 1, ScenarioLimits.NODES), 0);
  }

  /** An amount, or names such as "n3, n5..n8", or "owner of k7". */
  static Targets targets(String text) {
    if (text.matches("(the )?owner\\b.*")) {
      String key = match(text, "(?:the )?owner of k(\\d+)", "a key, as in 'owner of k0'").group(1);
      return new Targets.OwnerOf((int) whole(key, 0, ScenarioLimits.KEYS));
    }
    if (text.matches("all|\\d.*")) {
      return amount(text);
    }
    String names = text.replaceFirst("^nodes? (?=n\\d)", "").replaceAll(" ?\\.\\. ?", "..");
    BitSet numbers = new BitSet();
    for (String name : names.split(",? and |, ?| ", -1)) {
      Matcher ends =
          match(
              name,
              "n(\\d+)(?:\\.\\.n(\\d+))?",
              "how many nodes (5, 30% or all) or which (n3, n5..n8 or owner of k0)");
      int first = (int) whole(ends.group(1), 0, ScenarioLimits.NODES);
      int last =
          ends.group(2) == null ? first : (int) whole(ends.group(2), 0, ScenarioLimits.NODES);
      if (last < first) {
        throw new ScenarioException("put the lower number first in " + name);
      }
      numbers.set(first, last + 1);
    }
    return new Targets.Named(numbers);
  }

  /** The exponent of Zipf's law. */
  static double skew(String text) {
    double skew =
        number(match(text, "(?:zipf )?" + NUMBER, "an exponent, such as 0.99")).doubleValue();
    if (skew > MOST_SKEW) {
      throw new ScenarioException(format("%s is out of range: use 0 to %.0f", text, MOST_SKEW));
    }
    return skew;
  }

  static Routing routing(String text) {
    Map<String, Routing> tables = new TreeMap<>();
    Stream.of(Routing.values()).forEach(it -> tables.put(it.name().toLowerCase(Locale.ROOT), it));
    Routing routing = tables.get(text);
    if (routing == null) {
      throw unknown("routing table", text, tables.keySet());
    }
    return routing;
  }

  static Duration time(String text) {
    Matcher time =
        match(text, NUMBER + " ?(ms|s|m|min|h|d)", "a time, such as 50ms, 30s, 5m, 2h or 1d");
    double unit =
        switch (time.group(2)) {
          case "ms" -> 1e6;
          case "s" -> 1e9;
          case "h" -> 3600e9;
          case "d" -> 86_400e9;
          default -> 60e9;
        };
    Duration value = Duration.ofNanos(Math.round(number(time).doubleValue() * unit));
    if (value.compareTo(LONGEST) > 0) {
      throw new ScenarioException(text + " is longer than " + LONGEST.toDays() + "d");
    }
    return value;
  }

  static double seconds(Duration time) {
    return time.toNanos() / 1e9;
  }

  /** A time that paces something, and so cannot be next to nothing. */
  static Duration period(String text) {
    Duration value = time(text);
    if (value.compareTo(SHORTEST) < 0) {
      throw new ScenarioException(text + " is shorter than " + SHORTEST.toMillis() + "ms");
    }
    return value;
  }

  static Latency latency(String text) {
    String[] words = text.split(" ", 2);
    if (words.length == 2 && words[0].matches("[a-z]+")) {
      if (!words[0].equals("exponential")) {
        throw unknown("distribution", words[0], List.of("exponential"));
      }
      return Latency.exponential(time(words[1]));
    }
    String[] ends = text.split(" ?\\.\\. ?", 2);
    Duration least = time(ends[0]);
    Duration most = time(ends[ends.length - 1]);
    if (least.compareTo(most) > 0) {
      throw new ScenarioException("put the shorter time first in " + text);
    }
    return Latency.uniform(least, most);
  }

  /** Names the known word that was probably meant, or else all of them. */
  static ScenarioException unknown(String kind, String word, Collection<String> known) {
    LevenshteinDistance typos = LevenshteinDistance.getDefaultInstance();
    String advice =
        known.stream()
            .filter(candidate -> typos.apply(word, candidate) <= MOST_TYPOS)
            .min(Comparator.comparing(candidate -> typos.apply(word, candidate)))
            .map(meant -> "did you mean '" + meant + "'?")
            .orElse("use one of: " + String.join(", ", known));
    return new ScenarioException("unknown " + kind + " " + quote(word) + "; " + advice);
  }

  static String quote(String text) {
    return "'" + text.replaceAll("\\p{C}", "?") + "'";
  }

  @FormatMethod
  static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }

  private static Matcher match(String text, String pattern, String expected) {
    Matcher matcher = Pattern.compile(pattern).matcher(text);
    if (!matcher.matches()) {
      String found = text.isEmpty() ? "nothing" : quote(text);
      throw new ScenarioException("expected " + expected + ", but found " + found);
    }
    return matcher;
  }

  private static BigDecimal number(Matcher matcher) {
    return new BigDecimal(matcher.group(1).replaceAll("[,_]", ""));
  }
}
