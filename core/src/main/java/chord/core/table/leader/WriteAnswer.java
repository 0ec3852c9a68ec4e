package chord.core.table.leader;

import chord.core.id.Bytes;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Stamp;
import chord.core.table.Item;
import chord.core.table.ItemSize;
import chord.core.table.Returning;
import chord.core.table.format.ItemFormat;
import org.jspecify.annotations.Nullable;

/** What a write will answer once it has its version. It keeps only what was asked for. */
final class WriteAnswer {
  private final boolean onlyVersion;
  private final boolean exists;
  private final @Nullable Bytes newItem;
  private final @Nullable Bytes oldItem;
  private final int size;

  /** Takes the items before and after the write, and the second in its stored form too. */
  WriteAnswer(
      TableCommand.WriteItem write,
      @Nullable Item old,
      @Nullable Item item,
      @Nullable Bytes stored) {
    Returning asked = write.returning();
    this.onlyVersion =
        write.update() == null && !asked.oldItem() && !asked.newItem() && !asked.size();
    this.exists = item != null;
    this.newItem =
        !asked.newItem() ? null : asked.projection().isAll() ? stored : part(item, asked);
    this.oldItem = asked.oldItem() ? part(old, asked) : null;
    this.size = asked.size() ? Math.max(sizeOf(old), sizeOf(item)) : 0;
  }

  int bytes() {
    return at(new Stamp(0)).fetchedBytes();
  }

  CommandOutcome at(Stamp version) {
    return onlyVersion
        ? new CommandOutcome.Written(version)
        : new TableCommandOutcome.Replaced(version, exists, newItem, oldItem, size);
  }

  private static @Nullable Bytes part(@Nullable Item item, Returning asked) {
    return item == null ? null : ItemFormat.encode(asked.projection().apply(item));
  }

  private static int sizeOf(@Nullable Item item) {
    return item == null ? 0 : ItemSize.of(item);
  }
}
