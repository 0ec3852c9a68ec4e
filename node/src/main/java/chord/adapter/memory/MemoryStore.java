package chord.adapter.memory;

import chord.core.port.Store;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A store on the heap. With no disk to wait for, it runs each transaction at once, on the loop. */
public final class MemoryStore implements Store {
  private final Executor loop;
  private final Contents contents = new Contents();

  public MemoryStore(Executor loop) {
    this.loop = loop;
  }

  @Override
  public <T> void submit(Function<Transaction, T> work, Consumer<T> done) {
    T result = work.apply(contents);
    loop.execute(() -> done.accept(result));
  }

  private static final class Contents implements Transaction {
    private final NavigableMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);

    @Override
    public byte @Nullable [] get(byte[] key) {
      return entries.get(key);
    }

    @Override
    public void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
      for (Map.Entry<byte[], byte[]> entry : entries.subMap(from, to).entrySet()) {
        if (!visitor.test(entry.getKey(), entry.getValue())) {
          return;
        }
      }
    }

    @Override
    public void put(byte[] key, byte[] value) {
      entries.put(key, value);
    }

    @Override
    public void delete(byte[] key) {
      entries.remove(key);
    }

    @Override
    public void deleteRange(byte[] from, byte[] to) {
      entries.subMap(from, to).clear();
    }
  }
}
