package chord.sim.world;

import chord.core.port.MapTransaction;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Collects changes, which its own reads do not see, and can take them back once they are made. */
final class DiskTransaction extends MapTransaction {
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Before(byte[] key, byte @Nullable [] value) {}

  private final NavigableMap<byte[], byte[]> contents;
  private final List<Runnable> changes = new ArrayList<>();
  private final List<Before> reversals = new ArrayList<>();

  private long reads;

  DiskTransaction(NavigableMap<byte[], byte[]> contents) {
    super(contents);
    this.contents = contents;
  }

  /** How many gets and scans it has made, and entries that the scans have shown. */
  long reads() {
    return reads;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    reads++;
    return super.get(key);
  }

  @Override
  public void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
    super.scan(from, to, counting(visitor));
  }

  @Override
  public void scanBackwards(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
    super.scanBackwards(from, to, counting(visitor));
  }

  private BiPredicate<byte[], byte[]> counting(BiPredicate<byte[], byte[]> visitor) {
    reads++;
    return (key, value) -> {
      reads++;
      return visitor.test(key, value);
    };
  }

  @Override
  protected void change(byte[] key, byte @Nullable [] value) {
    changes.add(() -> setReversibly(key, value));
  }

  /**
   * The keys are listed only when it is applied, so that it deletes this transaction's puts too.
   */
  @Override
  public void deleteRange(byte[] from, byte[] to) {
    changes.add(
        () ->
            List.copyOf(contents.subMap(from, to).keySet())
                .forEach(key -> setReversibly(key, null)));
  }

  void apply() {
    changes.forEach(Runnable::run);
  }

  /** Takes its changes back, in its own contents or in a copy of them. */
  void undoIn(NavigableMap<byte[], byte[]> target) {
    for (int i = reversals.size() - 1; i >= 0; i--) {
      Before before = reversals.get(i);
      target.compute(before.key(), (key, value) -> before.value());
    }
  }

  private void setReversibly(byte[] key, byte @Nullable [] value) {
    reversals.add(new Before(key, set(key, value)));
  }
}
