package chord.core.replication.leader.register;

import chord.core.port.Scheduler;
import chord.core.replication.Invariants;
import chord.core.replication.Key;
import chord.core.replication.leader.quorum.Leadership;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.RangeLock;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rule 9: runs one operation at a time on each key, in order of arrival. So nothing comes between a
 * read and the write that is based on it. The operation that is running has the key
 * <em>locked</em>.
 */
final class KeyQueues {
  /** Work that needs a key to itself. */
  interface Operation {
    /** Must unlock in the end. The range is null if this node does not lead the key. */
    void run(@Nullable LedRange led, Runnable unlock);
  }

  private final Scheduler scheduler;
  private final RangeLock rangeLock;
  private final Leadership leadership;

  /** The head of each queue has the key. No queue is empty. */
  private final Map<Key, Deque<Operation>> queues = new HashMap<>();

  KeyQueues(Scheduler scheduler, RangeLock rangeLock, Leadership leadership) {
    this.scheduler = scheduler;
    this.rangeLock = rangeLock;
    this.leadership = leadership;
  }

  void add(Key key, Operation operation) {
    Deque<Operation> queue = queues.computeIfAbsent(key, same -> new ArrayDeque<>(1));
    queue.add(operation);
    if (queue.size() == 1) {
      runHead(key, queue);
    }
  }

  /** Puts operations that have waited outside the queue ahead of all that are waiting in it. */
  void addFirst(Key key, List<Operation> operations) {
    Deque<Operation> queue = queues.get(key);
    if (queue == null) {
      operations.forEach(operation -> add(key, operation));
      return;
    }
    Operation head = queue.removeFirst();
    for (int i = operations.size() - 1; i >= 0; i--) {
      queue.addFirst(operations.get(i));
    }
    queue.addFirst(head);
  }

  boolean isLocked(Key key) {
    return queues.containsKey(key);
  }

  /** The last of the operations that are waiting for the key, if any is. */
  @Nullable Operation lastWaiting(Key key) {
    Deque<Operation> queue = queues.get(key);
    return queue == null || queue.size() == 1 ? null : queue.getLast();
  }

  private void runHead(Key key, Deque<Operation> queue) {
    Operation head = queue.getFirst();
    rangeLock.enter(
        key.point(), () -> head.run(leadership.at(key.point()), () -> unlock(key, queue, head)));
  }

  private void unlock(Key key, Deque<Operation> queue, Operation operation) {
    Invariants.check(operation.equals(queue.poll()), "rule 9: only a key's holder unlocks it");
    rangeLock.leave(key.point());
    if (queue.isEmpty()) {
      queues.remove(key);
    } else {
      scheduler.execute(() -> runHead(key, queue));
    }
  }
}
