package chord.adapter.memory;

import chord.core.port.Store;
import chord.core.port.StoreContract;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.BooleanSupplier;

class MemoryStoreTest extends StoreContract {
  private final Queue<Runnable> loop = new ArrayDeque<>();
  private final Store store = new MemoryStore(loop::add);

  @Override
  protected Store store() {
    return store;
  }

  @Override
  protected void runUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      loop.remove().run();
    }
  }
}
