package chord.cli;

import chord.proto.HostPort;
import chord.proto.Refusal;
import chord.proto.v1.DeleteRequest;
import chord.proto.v1.DeleteResponse;
import chord.proto.v1.GetRequest;
import chord.proto.v1.GetResponse;
import chord.proto.v1.IdentifyRequest;
import chord.proto.v1.IdentifyResponse;
import chord.proto.v1.IncrementRequest;
import chord.proto.v1.IncrementResponse;
import chord.proto.v1.KeyValueGrpc;
import chord.proto.v1.PutRequest;
import chord.proto.v1.PutResponse;
import chord.proto.v1.RingGrpc;
import chord.proto.v1.TouchRequest;
import chord.proto.v1.TouchResponse;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Passes calls on single keys to a real node, and on demand loses answers or sits on touches. */
final class LossyProxy extends KeyValueGrpc.KeyValueImplBase implements AutoCloseable {
  /** So many of the next puts and deletes take effect, and end as unknown. */
  final AtomicInteger answersToLose = new AtomicInteger();

  /** So many of the next touches are neither passed on nor answered. */
  final AtomicInteger touchesToHold = new AtomicInteger();

  /** Whether increments are refused, as if their range had no quorum. */
  volatile boolean refusesIncrements;

  final List<TouchRequest> heldTouches = new CopyOnWriteArrayList<>();

  private final ManagedChannel channel;
  private final KeyValueGrpc.KeyValueBlockingStub node;
  private final Server server;

  LossyProxy(HostPort target) throws IOException {
    channel = NettyChannelBuilder.forAddress(target.host(), target.port()).usePlaintext().build();
    node = KeyValueGrpc.newBlockingStub(channel);
    RingGrpc.RingImplBase ring =
        new RingGrpc.RingImplBase() {
          @Override
          public void identify(IdentifyRequest request, StreamObserver<IdentifyResponse> reply) {
            pass(reply, false, () -> RingGrpc.newBlockingStub(channel).identify(request));
          }
        };
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .addService(this)
            .addService(ring)
            .build()
            .start();
  }

  String address() {
    return "127.0.0.1:" + server.getPort();
  }

  @Override
  public void get(GetRequest request, StreamObserver<GetResponse> reply) {
    pass(reply, false, () -> node.get(request));
  }

  @Override
  public void put(PutRequest request, StreamObserver<PutResponse> reply) {
    pass(reply, takeOne(answersToLose), () -> node.put(request));
  }

  @Override
  public void delete(DeleteRequest request, StreamObserver<DeleteResponse> reply) {
    pass(reply, takeOne(answersToLose), () -> node.delete(request));
  }

  @Override
  public void increment(IncrementRequest request, StreamObserver<IncrementResponse> reply) {
    if (refusesIncrements) {
      reply.onError(Refusal.of(Status.UNAVAILABLE));
    } else {
      pass(reply, false, () -> node.increment(request));
    }
  }

  @Override
  public void touch(TouchRequest request, StreamObserver<TouchResponse> reply) {
    if (takeOne(touchesToHold)) {
      heldTouches.add(request);
    } else {
      pass(reply, false, () -> node.touch(request));
    }
  }

  @Override
  public void close() {
    server.shutdownNow();
    channel.shutdownNow();
  }

  private static boolean takeOne(AtomicInteger count) {
    return count.getAndUpdate(left -> Math.max(0, left - 1)) > 0;
  }

  private static <R> void pass(StreamObserver<R> reply, boolean lose, Supplier<R> call) {
    StatusRuntimeException lost = Status.UNKNOWN.withDescription("lost").asRuntimeException();
    Context.ROOT.run(
        () -> {
          try {
            R response = call.get();
            if (lose) {
              throw lost;
            }
            reply.onNext(response);
            reply.onCompleted();
          } catch (StatusRuntimeException failed) {
            reply.onError(lose ? lost : failed);
          }
        });
  }
}
