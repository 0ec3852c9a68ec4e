package chord.sim.routing;

/**
 * How a number of lookups went. The hops are those of the lookups that named an owner.
 *
 * @param wrong how many named another position than the true owner at the moment they ended
 * @param failed how many named none
 */
public record LookupStats(
    int lookups, int wrong, int failed, double meanHops, long p99Hops, double meanTimeouts) {}
