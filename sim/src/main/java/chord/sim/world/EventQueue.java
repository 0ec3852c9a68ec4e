package chord.sim.world;

import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The clock, and the tasks that wait for it, ordered by time and then by sequence.
 *
 * <p>A large run spends much of its time here, waiting for memory. So the heap is four-way and its
 * times lie in an array of their own, and tasks that are due at once skip it.
 */
final class EventQueue {
  private static final int WAYS = 4;

  private final ArrayDeque<Task> immediate = new ArrayDeque<>();
  private long[] times = new long[64];
  private Task[] tasks = new Task[64];
  private int size;
  private long now;

  long now() {
    return now;
  }

  void add(long delay, Task task) {
    if (delay <= 0) {
      immediate.add(task);
      return;
    }
    if (size == tasks.length) {
      makeRoom();
    }
    insert(Math.addExact(now, delay), task);
  }

  /** Moves the clock to the next task and returns it, or to the deadline if none is due by then. */
  @Nullable Task next(long deadline) {
    // What the heap holds for this instant was added at an earlier one, so it goes first.
    if (!immediate.isEmpty() && (size == 0 || times[0] > now)) {
      return immediate.poll();
    }
    if (size == 0 || times[0] > deadline) {
      now = deadline;
      return null;
    }
    now = times[0];
    return removeFirst();
  }

  private void insert(long time, Task task) {
    int hole = size++;
    while (hole > 0 && !precedes((hole - 1) / WAYS, time, task)) {
      hole = fill(hole, (hole - 1) / WAYS);
    }
    times[hole] = time;
    tasks[hole] = task;
  }

  private Task removeFirst() {
    Task first = tasks[0];
    int last = --size;
    int hole = 0;
    while (hole * WAYS + 1 < size) {
      int least = hole * WAYS + 1;
      int end = Math.min(least + WAYS, size);
      for (int child = least + 1; child < end; child++) {
        if (precedes(child, times[least], tasks[least])) {
          least = child;
        }
      }
      if (!precedes(least, times[last], tasks[last])) {
        break;
      }
      hole = fill(hole, least);
    }
    fill(hole, last);
    Arrays.fill(tasks, last, last + 1, null);
    return first;
  }

  private boolean precedes(int slot, long time, Task task) {
    return times[slot] < time || (times[slot] == time && tasks[slot].sequence < task.sequence);
  }

  /** Fills the hole from a slot, which is the new hole. */
  private int fill(int hole, int slot) {
    times[hole] = times[slot];
    tasks[hole] = tasks[slot];
    return slot;
  }

  /** Rebuilds the heap without its dead tasks, with room for as many again as are left. */
  private void makeRoom() {
    long[] oldTimes = times;
    Task[] oldTasks = tasks;
    int live = (int) Arrays.stream(oldTasks).filter(Task::isLive).count();
    times = new long[Math.max(oldTasks.length, 2 * live)];
    tasks = new Task[times.length];
    size = 0;
    for (int slot = 0; slot < oldTasks.length; slot++) {
      if (oldTasks[slot].isLive()) {
        insert(oldTimes[slot], oldTasks[slot]);
      }
    }
  }
}
