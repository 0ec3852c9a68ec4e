package chord.cli.common;

import chord.proto.HostPort;
import chord.server.MemcachedConfig;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** How every command reads addresses, durations, switches and versions. */
public final class Converters {
  private static final Pattern DURATION = Pattern.compile("(\\d{1,9}(?:\\.\\d+)?) ?(ms|s|m|h|d)");
  private static final Map<String, Long> UNIT_MILLIS =
      Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
  private static final long MAX_MILLIS = Duration.ofDays(36_500).toMillis();

  private Converters() {}

  public static void register(CommandLine commandLine) {
    commandLine
        .registerConverter(HostPort.class, text -> address(text, HostPort.DEFAULT_PORT))
        .registerConverter(Duration.class, Converters::duration)
        .registerConverter(boolean.class, Converters::onOrOff);
  }

  private static HostPort address(String text, int defaultPort) {
    try {
      return HostPort.parse(text, defaultPort);
    } catch (IllegalArgumentException e) {
      throw new TypeConversionException(e.getMessage());
    }
  }

  private static HostPort addressOrPort(String text, int defaultPort) {
    String address = text.strip().matches("\\d{1,5}") ? "127.0.0.1:" + text.strip() : text;
    return address(address, defaultPort);
  }

  public static Duration duration(String text) {
    Matcher form = DURATION.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!form.matches()) {
      throw new TypeConversionException(
          "'" + text + "' is not a duration; write a number and a unit, as in 500ms, 10s or 2m");
    }
    long unit = Objects.requireNonNull(UNIT_MILLIS.get(form.group(2)));
    long millis = new BigDecimal(form.group(1)).multiply(BigDecimal.valueOf(unit)).longValue();
    if (millis > MAX_MILLIS) {
      throw new TypeConversionException("'" + text + "' is longer than the limit of 100 years");
    }
    return Duration.ofMillis(millis);
  }

  private static boolean onOrOff(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw new TypeConversionException("'" + text + "' is neither true nor false");
    };
  }

  /** Memcached has a usual port of its own, and its users are used to giving only a port. */
  public static final class MemcachedAddress implements ITypeConverter<HostPort> {
    @Override
    public HostPort convert(String text) {
      return addressOrPort(text, MemcachedConfig.DEFAULT_PORT);
    }
  }

  /** The same for DynamoDB, whose emulators have a usual port. */
  public static final class DynamoDbAddress implements ITypeConverter<HostPort> {
    public static final int DEFAULT_PORT = 8000;

    @Override
    public HostPort convert(String text) {
      return addressOrPort(text, DEFAULT_PORT);
    }
  }

  /** A time to wait, where 0 needs no unit. */
  public static final class Wait implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      return text.strip().equals("0") ? Duration.ZERO : duration(text);
    }
  }

  /** What an increment adds: a signed 64-bit number. */
  public static final class Amount implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      try {
        return Long.parseLong(text.strip());
      } catch (NumberFormatException e) {
        throw new TypeConversionException(
            "'" + text + "' is not a whole number that fits in 64 bits, such as 5 or -5");
      }
    }
  }

  /** A version is an unsigned 64-bit number. */
  public static final class Version implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      try {
        return Long.parseUnsignedLong(text.strip());
      } catch (NumberFormatException e) {
        throw new TypeConversionException(
            "'" + text + "' is not a version; `get` with --json shows the present one");
      }
    }
  }
}
