package chord.adapter.memcached;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Plays commands to a server, and words its replies so that two servers' can be compared. */
final class Transcript {
  private static final Pattern PLACEHOLDER = Pattern.compile(Script.TOKEN + "(..);");
  private static final Pattern TOKEN =
      Pattern.compile("(VALUE (..) \\d+ \\d+ |(?:HD|VA \\d+) k(..)(?: \\S+)* c)(\\d+)");
  private static final Pattern PADDED =
      Pattern.compile("(VALUE n. \\d+|VA) \\d+(.*\r\n)(\\d+) +\r\n");
  private static final Pattern TIME_LEFT = Pattern.compile(" t(\\d+)");

  private final Talk talk;
  private final Map<String, String> lastToken = new HashMap<>();

  /** Tokens in the order they first appeared, which shows when one is kept and when it changes. */
  private final Map<String, Integer> ranks = new HashMap<>();

  Transcript(Talk talk) {
    this.talk = talk;
  }

  String play(String commands) throws IOException {
    String sent =
        PLACEHOLDER.matcher(commands).replaceAll(key -> lastToken.getOrDefault(key.group(1), "0"));
    String replies = TOKEN.matcher(talk.ask(sent)).replaceAll(this::rank);
    replies =
        PADDED.matcher(replies).replaceAll(item -> "$1 " + item.group(3).length() + "$2$3\r\n");
    // The two clocks tick at different moments, and every time to live is a multiple of 1000.
    return TIME_LEFT
        .matcher(replies)
        .replaceAll(left -> " t" + (Long.parseLong(left.group(1)) + 500) / 1000 * 1000);
  }

  private String rank(MatchResult found) {
    String key = found.group(2) != null ? found.group(2) : found.group(3);
    lastToken.put(key, found.group(4));
    return "$1#" + ranks.computeIfAbsent(key + found.group(4), token -> ranks.size());
  }
}
