package chord.core.replication;

import java.time.Duration;

/**
 * An attempt's request to put its {@link Intent} on a key.
 *
 * @param patience how long it may wait while another attempt's intent is there
 * @param age how long its transaction has run. Of those that wait for a key, the oldest gets it
 *     next
 */
public record Claim(Attempt attempt, Duration patience, Duration age) {}
