package chord.server;

import static java.util.Objects.requireNonNull;

import chord.adapter.grpc.flow.Gateway;
import chord.proto.Refusal;
import chord.proto.v1.KeyValueGrpc;
import chord.proto.v1.RingGrpc;
import chord.proto.v1.SalvageGrpc;
import chord.proto.v1.TablesGrpc;
import chord.proto.v1.TransactionsGrpc;
import chord.proto.v1.WatchesGrpc;
import chord.tls.Role;
import io.grpc.Attributes;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerTransportFilter;
import io.grpc.Status;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import java.security.cert.X509Certificate;
import java.util.Set;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;

/**
 * Keeps a caller with a client's certificate to the services that are meant for clients. The server
 * must demand a certificate of every caller.
 */
final class RoleGuard extends ServerTransportFilter implements ServerInterceptor {
  private static final Attributes.Key<Role> ROLE = Attributes.Key.create("chord-role");

  /** A service that is not listed is for nodes only. */
  private static final Set<String> FOR_CLIENTS =
      Set.of(
          KeyValueGrpc.SERVICE_NAME,
          TablesGrpc.SERVICE_NAME,
          TransactionsGrpc.SERVICE_NAME,
          WatchesGrpc.SERVICE_NAME,
          RingGrpc.SERVICE_NAME,
          SalvageGrpc.SERVICE_NAME,
          HealthGrpc.SERVICE_NAME,
          ServerReflectionGrpc.SERVICE_NAME,
          "grpc.reflection.v1alpha.ServerReflection");

  private static final Status DENIED =
      Status.PERMISSION_DENIED.withDescription("this call needs a node's certificate");

  @Override
  public Attributes transportReady(Attributes connection) {
    SSLSession session = requireNonNull(connection.get(Grpc.TRANSPORT_ATTR_SSL_SESSION));
    try {
      Role role = Role.of((X509Certificate) session.getPeerCertificates()[0]);
      return connection.toBuilder().set(ROLE, role).build();
    } catch (SSLPeerUnverifiedException e) {
      throw new IllegalStateException("the handshake let a caller in without a certificate", e);
    }
  }

  @Override
  public <Q, R> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
    if (call.getAttributes().get(ROLE) == Role.NODE
        || FOR_CLIENTS.contains(call.getMethodDescriptor().getServiceName())) {
      return next.startCall(call, headers);
    }
    return Gateway.turnAway(call, Refusal.of(DENIED));
  }
}
