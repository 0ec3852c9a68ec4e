package chord.adapter.memcached;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Seeded random commands, sound and unsound, on a few keys. Keys that start with "n" are counters
 * and are never appended to, since memcached pads a number that shrinks.
 */
final class Script {
  /** Followed by a key and a semicolon, it stands for the last token that was seen for that key. */
  static final String TOKEN = "@";

  private final Random random;

  Script(long seed) {
    random = new Random(seed);
  }

  String commands(int count) {
    return Stream.generate(this::command).limit(count).collect(joining());
  }

  private String command() {
    String key = key();
    String noreply = pick("", "", "", " noreply");
    String store = " " + key + " " + flags() + " " + exptime() + " ";
    String value = value(key);
    String block = "\r\n" + value + "\r\n";
    String end = pick("\r\n", "\r\n", "\n", " \r\n");
    return switch (random.nextInt(20)) {
      case 0, 1, 2 ->
          pick("set", "set", "add", "replace") + store + value.length() + noreply + block;
      case 3 ->
          (isCounter(key) ? "add" : pick("append", "prepend"))
              + store
              + value.length()
              + noreply
              + block;
      case 4 -> "cas" + store + value.length() + " " + token(key) + noreply + block;
      case 5, 6, 7 -> pick("get ", "gets ", "gets  ") + keys() + end;
      case 8 -> pick("gat ", "gats ") + exptime() + " " + keys() + end;
      case 9 -> "touch " + key + " " + exptime() + noreply + end;
      case 10 -> "delete " + key + pick("", "", " 0", " 1") + noreply + end;
      case 11, 12 ->
          (isCounter(key) ? pick("incr ", "decr ") : "incr ")
              + key
              + " "
              + amount(key)
              + noreply
              + end;
      case 13, 14 ->
          "mg "
              + key
              + " k"
              + some("v", "c", "f", "t", "q", "u", "Ox", "T" + ttl(), isCounter(key) ? "P" : "s")
              + end;
      case 15 ->
          "ms "
              + key
              + " "
              + value.length()
              + " k"
              + some("c", "q", "Ox", "F" + flags(), "T" + exptime(), "C" + token(key), mode(key))
              + block;
      case 16 -> "md " + key + some("k", "q", "Ox", "C" + token(key)) + end;
      case 17 -> arithmetic(pick("n0", "n1")) + end;
      case 18 -> random.nextInt(4) == 0 ? "flush_all" + pick("", " 0") + noreply + end : "mn" + end;
      default -> unsound(key) + "\r\n";
    };
  }

  /** Memcached loses a T when it cannot change the number in place, so a touch repeats it. */
  private String arithmetic(String key) {
    String ttl = ttl();
    String flags =
        some("v", "c", "Ox", "D" + amount(key), pick("MI", "M+", "MD", "M-"), "C" + token(key))
            + (random.nextBoolean()
                ? some("q", "t", "T" + ttl)
                : some("N" + ttl(), "J9", "T" + ttl) + " t");
    String touch = flags.contains(" T") ? "\r\ntouch " + key + " " + ttl + " noreply" : "";
    return "ma " + key + " k" + flags + touch;
  }

  private String unsound(String key) {
    String tooLong = "k".repeat(251);
    return pick(
        "",
        "GET " + key,
        "get",
        "get\t" + key,
        "gat x " + key,
        "gat 0",
        "bogus",
        "mg",
        "verbosity",
        "verbosity x",
        "verbosity 0",
        "verbosity 0 noreply",
        "stats bogus",
        "flush_all x",
        "set " + key + " 0 0",
        "set " + key + " x 0 1\r\nx",
        "set " + key + " 0 0 -1",
        "set " + key + " 0 0 1\r\nxyz",
        "set " + tooLong + " 0 0 1\r\nx",
        "cas " + key + " 0 0 1 x\r\nx",
        "incr " + key + " -1",
        "incr " + key + " 18446744073709551616",
        "incr " + key + " x noreply",
        "touch " + key + " x",
        "delete " + tooLong,
        "delete " + key + " a b c",
        "mg " + tooLong,
        "mg " + key + " v v",
        "mg " + key + " !",
        "mg " + key + " Tx",
        "mg !!!! b",
        "ms " + key,
        "ms " + key + " 1 MX\r\nx",
        "ms " + key + " 1 Fx\r\nx",
        "ms " + key + " 1 q\r\nxyz",
        "md " + key + " Cx",
        "ma " + key + " MX",
        "ms AP8= 1 b k\r\nx",
        "mg AP8= b k v");
  }

  private String key() {
    return pick("t0", "t1", "t\u00ff", "n0", "n1");
  }

  private String keys() {
    return Stream.generate(this::key).limit(1 + random.nextInt(3)).collect(joining(" "));
  }

  private static boolean isCounter(String key) {
    return key.startsWith("n");
  }

  private String value(String key) {
    return isCounter(key)
        ? pick("0", "9", "100", "007", "18446744073709551615", "18446744073709551616", "-1", "1x")
        : pick("", "7", "text", "a\r\nb", "x\u0000\u00ff", "y".repeat(1000));
  }

  private String amount(String key) {
    return isCounter(key) ? pick("0", "1", "95", "18446744073709551615") : "3";
  }

  private String mode(String key) {
    return isCounter(key) ? pick("MS", "ME", "MR") : pick("MS", "ME", "MR", "MA", "MP");
  }

  private String token(String key) {
    return random.nextInt(8) == 0 ? "0" : TOKEN + key + ";";
  }

  private String flags() {
    return pick("0", "1", "65536", "4294967295");
  }

  private String ttl() {
    return pick("0", "1000", "5000", "2592000");
  }

  private String exptime() {
    return random.nextInt(8) == 0 ? pick("-1", "2592001", "4294967295") : ttl();
  }

  /** About half of the flags, in any order. */
  private String some(String... flags) {
    List<String> all = Arrays.asList(flags);
    Collections.shuffle(all, random);
    return all.stream()
        .filter(flag -> random.nextBoolean())
        .map(flag -> " " + flag)
        .collect(joining());
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
