package chord.sim.world;

import chord.core.port.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Collects changes, which its own reads do not see, and can take them back once they are made. */
final class DiskTransaction implements Store.Transaction {
  private final NavigableMap<byte[], byte[]> contents;
  private final List<Runnable> changes = new ArrayList<>();
  private final List<Runnable> reversals = new ArrayList<>();

  DiskTransaction(NavigableMap<byte[], byte[]> contents) {
    this.contents = contents;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return contents.get(key);
  }

  @Override
  public void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
    show(contents.subMap(from, to), visitor);
  }

  @Override
  public void scanBackwards(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
    show(contents.subMap(from, true, to, false).descendingMap(), visitor);
  }

  private static void show(Map<byte[], byte[]> range, BiPredicate<byte[], byte[]> visitor) {
    for (Map.Entry<byte[], byte[]> entry : range.entrySet()) {
      if (!visitor.test(entry.getKey(), entry.getValue())) {
        return;
      }
    }
  }

  @Override
  public void put(byte[] key, byte[] value) {
    changes.add(() -> change(key, value));
  }

  @Override
  public void delete(byte[] key) {
    changes.add(() -> change(key, null));
  }

  @Override
  public void deleteRange(byte[] from, byte[] to) {
    changes.add(
        () -> List.copyOf(contents.subMap(from, to).keySet()).forEach(key -> change(key, null)));
  }

  void apply() {
    changes.forEach(Runnable::run);
  }

  void undo() {
    for (int i = reversals.size() - 1; i >= 0; i--) {
      reversals.get(i).run();
    }
  }

  private void change(byte[] key, byte @Nullable [] value) {
    byte[] before = set(key, value);
    reversals.add(() -> set(key, before));
  }

  private byte @Nullable [] set(byte[] key, byte @Nullable [] value) {
    return value == null ? contents.remove(key) : contents.put(key, value);
  }
}
