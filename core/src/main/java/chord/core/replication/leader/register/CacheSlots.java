package chord.core.replication.leader.register;

import static java.util.Objects.requireNonNull;

import chord.core.replication.Key;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import org.jspecify.annotations.Nullable;

/**
 * The slots of the {@link ReadCache} by key. Caffeine holds them, and chooses which to evict.
 *
 * <p>A lookup there follows eight pointers, and each is likely to miss the CPU's cache. So a
 * direct-mapped table of <em>shortcuts</em> leads straight to most slots. A shortcut goes when its
 * slot leaves Caffeine, so a key never has two slots.
 */
final class CacheSlots {
  /**
   * Telling Caffeine of a hit costs more than a lookup. Once it is full, it hears of one in so
   * many.
   */
  private static final int HITS_PER_SAMPLE = 7;

  /** So that few keys share a shortcut. */
  private static final int SHORTCUTS_PER_SLOT = 4;

  private final Cache<Key, CacheSlot> slots;
  private @Nullable CacheSlot[] shortcuts = new CacheSlot[1];
  private boolean hasEvicted;
  private long hits;

  CacheSlots(long bytes, Runnable onEviction) {
    slots =
        Caffeine.newBuilder()
            .maximumWeight(bytes)
            .weigher((Key key, CacheSlot slot) -> slot.room)
            .evictionListener(
                (key, slot, cause) -> {
                  shortcuts[indexOf(requireNonNull(key))] = null;
                  hasEvicted = true;
                  onEviction.run();
                })
            .executor(Runnable::run)
            .build();
  }

  @Nullable CacheSlot find(Key key) {
    int index = indexOf(key);
    CacheSlot slot = shortcuts[index];
    if (slot != null && slot.isFor(key)) {
      return slot;
    }
    slot = slots.policy().getIfPresentQuietly(key);
    if (slot != null) {
      shortcuts[index] = slot;
    }
    return slot;
  }

  /** Gives the key a new slot, which may be evicted at once. */
  CacheSlot add(Key key, int room) {
    if (SHORTCUTS_PER_SLOT * slots.estimatedSize() > shortcuts.length) {
      shortcuts = new CacheSlot[2 * shortcuts.length];
    }
    CacheSlot slot = new CacheSlot(key, room);
    shortcuts[indexOf(key)] = slot;
    slots.put(key, slot);
    return slot;
  }

  void remove(Key key) {
    shortcuts[indexOf(key)] = null;
    slots.invalidate(key);
  }

  void noteHit(Key key) {
    if (hasEvicted && ++hits % HITS_PER_SAMPLE == 0) {
      var unused = slots.getIfPresent(key);
    }
  }

  private int indexOf(Key key) {
    return key.hashCode() & (shortcuts.length - 1);
  }
}
