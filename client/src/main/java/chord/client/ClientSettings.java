package chord.client;

import chord.proto.HostPort;
import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import java.time.Duration;
import java.util.List;

/**
 * How a client reaches a ring.
 *
 * @param peers any nodes of the ring, in the order to try them
 * @param timeout the longest that one call may take, failover included
 */
public record ClientSettings(
    List<HostPort> peers, Duration timeout, ChannelCredentials credentials) {
  public ClientSettings {
    peers = peers.stream().distinct().toList();
    if (peers.isEmpty()) {
      throw new IllegalArgumentException("a client needs at least one peer");
    }
    if (timeout.isNegative() || timeout.isZero()) {
      throw new IllegalArgumentException("the timeout must be above zero");
    }
  }

  /** Plaintext connections and a timeout of 10 seconds. */
  public static ClientSettings of(List<HostPort> peers) {
    return new ClientSettings(peers, Duration.ofSeconds(10), InsecureChannelCredentials.create());
  }

  public ClientSettings withTimeout(Duration timeout) {
    return new ClientSettings(peers, timeout, credentials);
  }
}
