package chord.core.table.format;

import chord.core.id.Bytes;
import chord.core.replication.Value;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * What an index entry holds.
 *
 * <pre>
 * entry  table | table 0 itemExpiresAt:8
 * </pre>
 *
 * <p>The entry's own record never has a deadline. Its leader's clock could be ahead of that of the
 * item's leader, and the index would then miss an item that can still be read.
 *
 * @param itemExpiresAt when to ask the item's leader whether the item has expired; or {@link
 *     Value#FOREVER}
 */
public record EntryValue(String table, long itemExpiresAt) {
  private static final int DEADLINE_BYTES = 1 + Long.BYTES;

  /** No table's name has a zero byte. */
  public static EntryValue of(Value stored) {
    byte[] bytes = stored.bytes().unwrap();
    int end = bytes.length - DEADLINE_BYTES;
    return end < 0 || bytes[end] != 0
        ? new EntryValue(stored.bytes().toString(), Value.FOREVER)
        : new EntryValue(
            new String(bytes, 0, end, StandardCharsets.UTF_8),
            ByteBuffer.wrap(bytes).getLong(end + 1));
  }

  public Value toValue() {
    Bytes name = Bytes.utf8(table);
    if (itemExpiresAt == Value.FOREVER) {
      return Value.of(name);
    }
    ByteBuffer out = ByteBuffer.allocate(name.size() + DEADLINE_BYTES);
    return Value.of(
        Bytes.wrap(out.put(name.unwrap()).put((byte) 0).putLong(itemExpiresAt).array()));
  }
}
