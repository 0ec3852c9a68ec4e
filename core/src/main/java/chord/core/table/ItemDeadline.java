package chord.core.table;

import chord.core.replication.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** When an item expires, by the value of its table's ttl attribute: seconds since 1970. */
public final class ItemDeadline {
  /** The start of the year 10000, where the deadlines of plain keys end too. */
  private static final BigDecimal END_OF_TIME = BigDecimal.valueOf(253_402_300_800L);

  /** In a {@link Value}, 0 means never and a negative number is a ttl. */
  private static final long LONG_AGO = 1;

  private ItemDeadline() {}

  /**
   * The deadline as a {@link Value} holds it. It is rounded up, so that nothing expires early. Zero
   * and negative numbers are times that have passed. Anything but a number means never.
   */
  public static long of(@Nullable Attribute attribute) {
    if (!(attribute instanceof Attribute.Decimal seconds)
        || seconds.value().compareTo(END_OF_TIME) >= 0) {
      return Value.FOREVER;
    }
    return seconds.value().signum() <= 0
        ? LONG_AGO
        : seconds.value().movePointRight(3).setScale(0, RoundingMode.CEILING).longValueExact();
  }
}
