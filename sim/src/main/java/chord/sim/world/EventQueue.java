package chord.sim.world;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The clock, and the tasks that wait for it, ordered by time and then by arrival.
 *
 * <p>It is a hierarchical timing wheel (Varghese and Lauck). Times are read as numbers in base 64.
 * A task waits at the level of the highest digit in which its time differs from now, in the slot
 * for its value of that digit. When the clock enters a slot, the tasks there drop to lower levels.
 *
 * <p>A large run spends most of its time waiting for memory. Unlike a heap, the wheel goes through
 * memory in order. It also knows the next few hundred tasks, and fetches their objects in one loop,
 * where the processor can wait for many reads at once.
 */
final class EventQueue {
  private static final int DIGIT_BITS = 6;
  private static final int SLOTS = 1 << DIGIT_BITS;
  private static final int LEVELS = Long.SIZE / DIGIT_BITS + 1;

  /** A slot shrinks back to this size, or each would keep that of its peak. */
  private static final int MOST_KEPT = 1024;

  /** What so many tasks need fits in the cache. */
  private static final int BATCH = 256;

  /** With fewer tasks waiting, the whole world is in the cache anyway. */
  private static final int LARGE = 4096;

  private static final class Slot {
    long[] times = new long[4];
    Task[] tasks = new Task[4];
    int size;
    long earliest = Long.MAX_VALUE;

    void add(long time, Task task) {
      if (size == tasks.length) {
        times = Arrays.copyOf(times, 2 * size);
        tasks = Arrays.copyOf(tasks, 2 * size);
      }
      times[size] = time;
      tasks[size++] = task;
      earliest = Math.min(earliest, time);
    }

    void clear() {
      if (size > MOST_KEPT) {
        times = new long[MOST_KEPT];
        tasks = new Task[MOST_KEPT];
      } else {
        Arrays.fill(tasks, 0, size, null);
      }
      size = 0;
      earliest = Long.MAX_VALUE;
    }
  }

  private final ArrayDeque<Task> due = new ArrayDeque<>();
  private final Slot[] slots = new Slot[LEVELS * SLOTS];

  /** For each level, a bit for each slot that has tasks. */
  private final long[] occupied = new long[LEVELS];

  private long now;
  private int size;
  private long prefetchedUntil;

  @SuppressWarnings("unused") // It keeps the compiler from leaving the reads out.
  private int prefetched;

  EventQueue() {
    Arrays.setAll(slots, index -> new Slot());
  }

  long now() {
    return now;
  }

  void add(long delay, Task task) {
    size++;
    place(Math.addExact(now, Math.max(0, delay)), task);
  }

  private void place(long time, Task task) {
    if (time == now) {
      due.add(task);
      return;
    }
    int level = (Long.SIZE - 1 - Long.numberOfLeadingZeros(time ^ now)) / DIGIT_BITS;
    int digit = (int) (time >>> (level * DIGIT_BITS)) & (SLOTS - 1);
    occupied[level] |= 1L << digit;
    slots[level * SLOTS + digit].add(time, task);
  }

  /** Empties the queue. Each task is handed over with its delay, in order among its equals. */
  void drain(ObjLongConsumer<Task> taker) {
    due.forEach(task -> taker.accept(task, 0));
    due.clear();
    for (Slot slot : slots) {
      for (int i = 0; i < slot.size; i++) {
        taker.accept(slot.tasks[i], slot.times[i] - now);
      }
      slot.clear();
    }
    Arrays.fill(occupied, 0);
    size = 0;
  }

  /** Moves the clock to the next task and returns it, or to the deadline if none is due by then. */
  @Nullable Task next(long deadline) {
    while (due.isEmpty() && now < deadline) {
      advance(deadline);
    }
    size -= due.isEmpty() ? 0 : 1;
    return due.poll();
  }

  /** Moves the clock to the earliest task or the deadline, and empties the slot that it enters. */
  private void advance(long deadline) {
    int level = 0;
    while (level < LEVELS && occupied[level] == 0) {
      level++;
    }
    if (level == LEVELS) {
      now = deadline;
      return;
    }
    int digit = Long.numberOfTrailingZeros(occupied[level]);
    Slot slot = slots[level * SLOTS + digit];
    now = Math.min(slot.earliest, deadline);
    if ((now ^ slot.earliest) >>> (level * DIGIT_BITS) == 0) {
      if (size >= LARGE && slot.size <= BATCH && now > prefetchedUntil) {
        prefetch(level);
      }
      occupied[level] &= ~(1L << digit);
      for (int i = 0; i < slot.size; i++) {
        place(slot.times[i], slot.tasks[i]);
      }
      slot.clear();
    }
  }

  /** Prefetches for as many of the level's next slots as make a batch. */
  private void prefetch(int level) {
    Task[] batch = new Task[BATCH];
    int count = 0;
    for (long rest = occupied[level]; rest != 0; rest &= rest - 1) {
      Slot slot = slots[level * SLOTS + Long.numberOfTrailingZeros(rest)];
      if (count + slot.size > BATCH) {
        break;
      }
      System.arraycopy(slot.tasks, 0, batch, count, slot.size);
      count += slot.size;
      prefetchedUntil = slot.earliest | ((1L << (level * DIGIT_BITS)) - 1);
    }
    int sum = 0;
    for (int i = 0; i < count; i++) {
      sum += batch[i].prefetch();
    }
    prefetched = sum;
  }
}
