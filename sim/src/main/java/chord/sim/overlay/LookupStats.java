package chord.sim.overlay;

/**
 * How a number of lookups went. Hops and times are those of the lookups that named an owner.
 *
 * @param wrong how many named another node than the true owner at the moment they ended
 * @param failed how many named none
 * @param medianMs from the start of a lookup until its origin has the owner's answer
 * @param medianStretch that time over one round trip between the origin and the owner
 */
public record LookupStats(
    int lookups,
    int wrong,
    int failed,
    double meanHops,
    long p99Hops,
    double meanTimeouts,
    double medianMs,
    double medianStretch) {}
