package chord.client;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static org.assertj.core.api.Assertions.assertThat;

import chord.proto.HostPort;
import chord.proto.v1.GetResponse;
import chord.proto.v1.KeyChange;
import chord.proto.v1.WatchNotice;
import chord.proto.v1.WatchRequest;
import chord.proto.v1.WatchResponse;
import chord.proto.v1.WatchesGrpc;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Two peers whose notices the test writes. It also makes the stream's ticks, so as not to wait. */
@Timeout(60)
class WatchStreamTest implements WatchesGrpc.AsyncService {
  private final ClientLoop loop = new ClientLoop();
  private final List<Server> servers = new ArrayList<>();
  private final BlockingQueue<StreamObserver<WatchResponse>> calls = new LinkedBlockingQueue<>();

  @BeforeEach
  void start() throws IOException {
    for (int i = 0; i < 2; i++) {
      servers.add(
          NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
              .addService(WatchesGrpc.bindService(this))
              .addService(new OneRing(() -> false))
              .build()
              .start());
    }
  }

  @AfterEach
  void stop() {
    loop.execute(loop::close);
    servers.forEach(Server::shutdownNow);
  }

  @Test
  void changesOfOneWatchDoNotKeepAnotherAtANodeWhereItIsOutOfTouch() throws InterruptedException {
    List<HostPort> addresses =
        servers.stream().map(server -> new HostPort("127.0.0.1", server.getPort())).toList();
    WatchStream stream =
        new WatchStream(new NodeChannels(ClientSettings.of(addresses), loop), loop);
    Watch busy = watch(stream, "busy");
    watch(stream, "cut off");
    StreamObserver<WatchResponse> call = calls.take();
    send(call, WatchNotice.newBuilder().setId(2).setOutOfTouch("no leader"));

    WatchEvent event;
    int ticks = 0;
    do {
      KeyChange.Builder change =
          KeyChange.newBuilder().setFound(GetResponse.getDefaultInstance()).setVersion(++ticks);
      send(call, WatchNotice.newBuilder().setId(1).setKey(change));
      event = busy.take();
      loop.execute(stream::wake);
    } while (event instanceof WatchEvent.KeyChanged && ticks < 60);

    assertThat(event)
        .isInstanceOfSatisfying(
            WatchEvent.OutOfTouch.class, left -> assertThat(left.reason()).contains("the ring"));
  }

  @Test
  void peerThatHasAnsweredAndThenHangsUpIsNotSuspectedOfUsingTls() throws InterruptedException {
    List<HostPort> first = List.of(new HostPort("127.0.0.1", servers.get(0).getPort()));
    Watch watch =
        watch(new WatchStream(new NodeChannels(ClientSettings.of(first), loop), loop), "k");
    StreamObserver<WatchResponse> call = calls.take();
    send(call, WatchNotice.newBuilder().setId(1).setKey(KeyChange.getDefaultInstance()));
    assertThat(watch.take()).isInstanceOf(WatchEvent.KeyChanged.class);

    call.onError(Status.UNAVAILABLE.withDescription("Network closed").asException());

    assertThat(((WatchEvent.OutOfTouch) watch.take()).reason()).doesNotContain("--tls");
  }

  @Override
  public StreamObserver<WatchRequest> watch(StreamObserver<WatchResponse> call) {
    // With a handler, a notice on a cancelled call is dropped rather than thrown back.
    ((ServerCallStreamObserver<WatchResponse>) call).setOnCancelHandler(() -> {});
    calls.add(call);
    return new StreamObserver<>() {
      @Override
      public void onNext(WatchRequest request) {}

      @Override
      public void onError(Throwable cancelled) {}

      @Override
      public void onCompleted() {}
    };
  }

  private Watch watch(WatchStream stream, String key) {
    WatchRequest request = WatchRequest.newBuilder().setKey(copyFromUtf8(key)).build();
    return new Watch(listener -> new ClientWatch(stream, loop, request, listener));
  }

  private static void send(StreamObserver<WatchResponse> call, WatchNotice.Builder notice) {
    call.onNext(WatchResponse.newBuilder().addNotices(notice).build());
  }
}
