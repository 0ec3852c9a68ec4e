package chord.core.ring;

import chord.core.Settings;
import chord.core.id.Point;
import chord.core.port.Scheduler;
import chord.core.rpc.Contacts;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds a point's owner as cheaply as it can: in this node's tables, its cache, or by lookup. */
public final class Locator {
  private final Ring ring;
  private final Contacts contacts;
  private final Scheduler scheduler;
  private final LocationCache cache;

  public Locator(Ring ring, Contacts contacts, Scheduler scheduler, Settings settings) {
    this.ring = ring;
    this.contacts = contacts;
    this.scheduler = scheduler;
    this.cache = new LocationCache(scheduler, settings.cachedArcs());
  }

  /** The owner, if no message is needed to name it. */
  public @Nullable Neighbours known(Point point) {
    Table own = ring.tableOwning(point);
    if (own != null) {
      return Neighbours.of(own);
    }
    Neighbours cached = cache.get(point);
    return cached == null || contacts.isSilent(cached.position().peer()) ? null : cached;
  }

  /** Hands over the owner, or null if the lookup failed. */
  public void locate(Point point, Consumer<@Nullable Neighbours> done) {
    Neighbours known = known(point);
    if (known != null) {
      scheduler.execute(() -> done.accept(known));
      return;
    }
    ring.lookup(
        point,
        Lookup.Mode.ITERATIVE,
        result -> {
          Neighbours owner = result instanceof Lookup.Found found ? found.owner() : null;
          if (owner != null) {
            cache.put(owner);
          }
          done.accept(owner);
        });
  }

  /** The node that was taken for the point's owner has denied it. */
  public void evict(Point point) {
    cache.evict(point);
  }
}
