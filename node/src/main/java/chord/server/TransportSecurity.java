package chord.server;

import chord.tls.Identity;
import chord.tls.Role;
import chord.tls.TlsException;
import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.InsecureServerCredentials;
import io.grpc.ServerCredentials;
import io.grpc.netty.NettyServerBuilder;
import io.netty.handler.ssl.SslContext;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The credentials of a node's connections: mutual TLS, or plaintext. */
record TransportSecurity(
    ServerCredentials serving, ChannelCredentials calling, @Nullable Identity identity) {
  /**
   * Here gRPC logs a stack trace for each failed handshake, so anyone could flood it. The caller is
   * the one who is told. A field, since a logger that nothing holds forgets its level.
   */
  private static final Logger HANDSHAKES =
      Logger.getLogger("io.grpc.netty.NettyServerTransport.connections");

  static {
    HANDSHAKES.setLevel(Level.WARNING);
  }

  static TransportSecurity of(ServerConfig config) {
    Path directory = config.tls();
    if (directory == null) {
      return new TransportSecurity(
          InsecureServerCredentials.create(), InsecureChannelCredentials.create(), null);
    }
    try {
      Identity identity = Identity.load(directory, Role.NODE);
      return new TransportSecurity(identity.serving(), identity.calling(), identity);
    } catch (TlsException e) {
      throw ServerException.refused(String.valueOf(e.getMessage()), e.advice());
    }
  }

  /** For a port whose callers bring no certificate; null for plaintext. */
  @Nullable SslContext https() {
    return identity == null ? null : identity.servingAnyone();
  }

  NettyServerBuilder serverOn(InetSocketAddress socket) {
    NettyServerBuilder server = NettyServerBuilder.forAddress(socket, serving);
    if (identity != null) {
      RoleGuard guard = new RoleGuard();
      server.addTransportFilter(guard).intercept(guard);
    }
    return server;
  }
}
