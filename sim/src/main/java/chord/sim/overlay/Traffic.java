package chord.sim.overlay;

/**
 * Bytes sent, as Li et al. count them (INFOCOM 2005): 20 for a message, and 4 for each node or key
 * that it names.
 */
public final class Traffic {
  /** Why a message is sent. Joins and repairs are upkeep, and so are the lookups that they make. */
  public enum Purpose {
    UPKEEP,
    LOOKUP
  }

  private static final int MESSAGE_BYTES = 20;
  private static final int ID_BYTES = 4;

  private long upkeepBytes;
  private long lookupBytes;

  public void count(Purpose purpose, int ids) {
    long bytes = MESSAGE_BYTES + (long) ID_BYTES * ids;
    if (purpose == Purpose.UPKEEP) {
      upkeepBytes += bytes;
    } else {
      lookupBytes += bytes;
    }
  }

  public long bytes(Purpose purpose) {
    return purpose == Purpose.UPKEEP ? upkeepBytes : lookupBytes;
  }
}
