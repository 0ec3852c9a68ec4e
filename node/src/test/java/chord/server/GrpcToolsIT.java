package chord.server;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import chord.proto.HostPort;
import io.grpc.CallOptions;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import io.grpc.reflection.v1.ServerReflectionRequest;
import io.grpc.stub.ClientCalls;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Iterator;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What gRPC's own tools expect of any server: reflection, health checks and keepalives. */
@Timeout(120)
class GrpcToolsIT {
  private static final String HTTP2_PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
  private static final byte SETTINGS = 4;
  private static final byte PING = 6;
  private static final byte GO_AWAY = 7;

  private ChordServer server;
  private ManagedChannel channel;

  @BeforeEach
  void start() {
    server = ChordServer.start(ServerConfig.of(new HostPort("127.0.0.1", 0), null));
    server.awaitReady();
    channel =
        Grpc.newChannelBuilder(server.address().toString(), InsecureChannelCredentials.create())
            .build();
  }

  @AfterEach
  void stop() {
    channel.shutdownNow();
    server.close();
  }

  /** The two versions have the same messages. */
  @ParameterizedTest
  @ValueSource(strings = {"v1", "v1alpha"})
  void reflectionListsAndDescribesTheServices(String version) throws Exception {
    var method =
        ServerReflectionGrpc.getServerReflectionInfoMethod().toBuilder()
            .setFullMethodName(
                "grpc.reflection." + version + ".ServerReflection/ServerReflectionInfo")
            .build();
    var reflection = ClientCalls.blockingBidiStreamingCall(channel, method, CallOptions.DEFAULT);

    reflection.write(ServerReflectionRequest.newBuilder().setListServices("").build());
    assertThat(reflection.read().getListServicesResponse().getServiceList())
        .extracting(service -> service.getName())
        .contains("chord.v1.KeyValue", "chord.v1.Ring", "chord.v1.Admin");
    reflection.write(
        ServerReflectionRequest.newBuilder().setFileContainingSymbol("chord.v1.KeyValue").build());
    assertThat(
            reflection.read().getFileDescriptorResponse().getFileDescriptorProto(0).toStringUtf8())
        .contains("ttl_millis");
  }

  @Test
  void healthCheckKnowsEachServiceByNameUntilTheNodeStops() {
    var health = HealthGrpc.newBlockingStub(channel);
    assertThat(
            new String[] {
              "",
              "chord.v1.KeyValue",
              "chord.v1.Tables",
              "chord.v1.Transactions",
              "chord.v1.Ring",
              "chord.v1.Salvage",
              "chord.v1.Admin"
            })
        .allMatch(name -> health.check(about(name)).getStatus() == ServingStatus.SERVING);
    assertThatThrownBy(() -> health.check(about("other"))).hasMessageStartingWith("NOT_FOUND");
    Iterator<HealthCheckResponse> watch = health.watch(about("chord.v1.KeyValue"));
    assertThat(watch.next().getStatus()).isEqualTo(ServingStatus.SERVING);

    server.stop();

    assertThat(watch.next().getStatus()).isEqualTo(ServingStatus.NOT_SERVING);
  }

  /** By hand, since gRPC's client pings at most every 10 s. A server's third strike is its last. */
  @Test
  void connectionWithNoCallMayPingEverySecond() throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.address().port())) {
      socket.getOutputStream().write(HTTP2_PREFACE.getBytes(US_ASCII));
      send(socket, SETTINGS, 0);
      AtomicInteger answered = new AtomicInteger();
      await()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(1050))
          .atMost(Duration.ofSeconds(60))
          .until(() -> ping(socket) != PING || answered.incrementAndGet() == 4);

      assertThat(answered).hasValue(4);
    }
  }

  /** Returns the type of the frame that answers. */
  private static int ping(Socket socket) throws IOException {
    send(socket, PING, 8);
    DataInputStream in = new DataInputStream(socket.getInputStream());
    while (true) {
      int lengthAndType = in.readInt();
      in.skipNBytes(5 + (lengthAndType >>> 8));
      int type = lengthAndType & 0xff;
      if (type == PING || type == GO_AWAY) {
        return type;
      }
    }
  }

  private static void send(Socket socket, byte type, int zeros) throws IOException {
    socket
        .getOutputStream()
        .write(ByteBuffer.allocate(9 + zeros).putInt(zeros << 8 | type).array());
  }

  private static HealthCheckRequest about(String service) {
    return HealthCheckRequest.newBuilder().setService(service).build();
  }
}
