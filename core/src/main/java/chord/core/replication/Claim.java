package chord.core.replication;

import java.time.Duration;

/**
 * An attempt's request to put its {@link Intent} on a key.
 *
 * @param patience how long it may wait while another attempt's intent is there
 */
public record Claim(Attempt attempt, Duration patience) {}
