package chord.client;

import chord.proto.HostPort;
import chord.tls.Identity;
import chord.tls.Role;
import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import java.nio.file.Path;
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

  /**
   * Mutual TLS with {@code ca.crt}, {@code client.crt} and {@code client.key} from a directory.
   *
   * @throws chord.tls.TlsException if the files cannot be used
   */
  public ClientSettings withTls(Path directory) {
    return withTls(directory, Role.CLIENT);
  }

  /**
   * The same in a given role. Only {@link Role#NODE} may call {@code leave} and {@code recover}.
   */
  public ClientSettings withTls(Path directory, Role role) {
    return new ClientSettings(peers, timeout, Identity.load(directory, role).calling());
  }
}
