package chord.client;

import chord.proto.Limits;
import chord.proto.Refusal;
import chord.proto.v1.GetRequest;
import chord.proto.v1.GetResponse;
import chord.proto.v1.KeyValueGrpc;
import chord.proto.v1.PutRequest;
import chord.proto.v1.PutResponse;
import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;

/** A server on loopback that holds one value, and misbehaves on demand. */
final class ScriptedPeer extends KeyValueGrpc.KeyValueImplBase {
  final AtomicInteger puts = new AtomicInteger();
  final int port;
  volatile boolean frozen;
  volatile boolean diesInMidCall;
  volatile RuntimeException error;
  final AtomicInteger overloads = new AtomicInteger();
  private volatile ByteString value = ByteString.EMPTY;
  private final Server server;

  ScriptedPeer(int port) throws IOException {
    ServerCalls.UnaryMethod<Empty, Empty> check =
        (request, reply) -> {
          if (!frozen) {
            reply.onNext(request);
            reply.onCompleted();
          }
        };
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
            .maxInboundMessageSize(Limits.MAX_MESSAGE_BYTES)
            .addService(this)
            .addService(
                ServerServiceDefinition.builder(Peer.PROBE.getServiceName())
                    .addMethod(Peer.PROBE, ServerCalls.asyncUnaryCall(check))
                    .build())
            .build()
            .start();
    this.port = server.getPort();
  }

  String address() {
    return "127.0.0.1:" + port;
  }

  void stop() throws InterruptedException {
    server.shutdownNow().awaitTermination();
  }

  @Override
  public void get(GetRequest request, StreamObserver<GetResponse> reply) {
    answer(reply, GetResponse.newBuilder().setValue(value).build());
  }

  @Override
  public void put(PutRequest request, StreamObserver<PutResponse> reply) {
    value = request.getValue();
    answer(reply, PutResponse.newBuilder().setVersion(puts.incrementAndGet()).build());
  }

  private <R> void answer(StreamObserver<R> reply, R response) {
    if (diesInMidCall) {
      server.shutdownNow();
    } else if (overloads.getAndDecrement() > 0) {
      reply.onError(Refusal.overloaded("busy"));
    } else if (error != null) {
      reply.onError(error);
    } else if (!frozen) {
      reply.onNext(response);
      reply.onCompleted();
    }
  }
}
