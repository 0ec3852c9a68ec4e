package chord.core.table.format;

import org.jspecify.annotations.Nullable;

/**
 * Which attribute says when a table's items expire.
 *
 * @param attribute null if none does
 * @param changes how often it has been turned on or off, which tells one such schema change from
 *     the next
 */
public record TtlSetting(@Nullable String attribute, int changes) {
  public static final TtlSetting NONE = new TtlSetting(null, 0);
}
