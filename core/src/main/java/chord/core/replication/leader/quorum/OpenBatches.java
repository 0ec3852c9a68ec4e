package chord.core.replication.leader.quorum;

import chord.core.port.Scheduler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The batches that still take more. They all leave, in the order in which they were opened, once
 * the work that is ready at this moment has run. So batching waits for no timer, and a batch grows
 * with the load.
 */
public final class OpenBatches<B> {
  private final Scheduler scheduler;
  private final Consumer<B> send;
  private List<B> open = new ArrayList<>(0);

  public OpenBatches(Scheduler scheduler, Consumer<B> send) {
    this.scheduler = scheduler;
    this.send = send;
  }

  /** The last to be opened of those that match. */
  public @Nullable B latest(Predicate<B> matches) {
    for (int i = open.size() - 1; i >= 0; i--) {
      if (matches.test(open.get(i))) {
        return open.get(i);
      }
    }
    return null;
  }

  /** Returns the batch, which is now open. */
  public B open(B batch) {
    if (open.isEmpty()) {
      scheduler.execute(this::sendAll);
    }
    open.add(batch);
    return batch;
  }

  private void sendAll() {
    List<B> leaving = open;
    open = new ArrayList<>();
    leaving.forEach(send);
  }
}
