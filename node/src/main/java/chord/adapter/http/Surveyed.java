package chord.adapter.http;

import chord.core.id.Peer;
import chord.core.node.Health;

/** What one node found when it surveyed its ring, and when by its own clock. */
record Surveyed(Peer by, Health health, long nanoTime) {}
