package chord.core.table;

import chord.core.replication.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** When an item expires, by the value of its table's ttl attribute: seconds since 1970. */
public final class ItemDeadline {
  /** The start of the year 10000, where the deadlines of plain keys end too. */
  private static final BigDecimal END_OF_TIME = BigDecimal.valueOf(253_402_300_800L);

  private static final long FIVE_YEARS = Duration.ofDays(5 * 365 + 1).toMillis();

  private ItemDeadline() {}

  /**
   * The deadline as a {@link Value} holds it. It is rounded up, so that nothing expires early.
   * Anything but a number means never. So does a time over five years past, since that is more
   * likely a duration, or a zero for "none", than a wish to delete the item.
   *
   * @param hasPassed judges a time in milliseconds since 1970
   */
  public static long of(@Nullable Attribute attribute, LongPredicate hasPassed) {
    if (!(attribute instanceof Attribute.Decimal seconds)
        || seconds.value().signum() <= 0
        || seconds.value().compareTo(END_OF_TIME) >= 0) {
      return Value.FOREVER;
    }
    long millis =
        seconds.value().movePointRight(3).setScale(0, RoundingMode.CEILING).longValueExact();
    return hasPassed.test(millis + FIVE_YEARS) ? Value.FOREVER : millis;
  }
}
