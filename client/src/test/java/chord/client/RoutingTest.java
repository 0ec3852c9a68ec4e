package chord.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import chord.proto.HostPort;
import chord.proto.Limits;
import chord.proto.Refusal;
import chord.proto.v1.GetRequest;
import chord.proto.v1.PutRequest;
import chord.proto.v1.Route;
import com.google.protobuf.ByteString;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The client is given one peer, which names another as the owner of every key. */
@Timeout(60)
class RoutingTest {
  private static final ByteString KEY = ByteString.copyFromUtf8("k");
  private static final PutRequest PUT = PutRequest.newBuilder().setKey(KEY).build();

  private ScriptedPeer given;
  private ScriptedPeer owner;
  private ChordClient client;

  @BeforeEach
  void start() throws Exception {
    given = new ScriptedPeer(0);
    owner = new ScriptedPeer(0);
    given.ring = "ours";
    owner.ring = "ours";
    advertise(owner.address());
    client = ChordClient.connect(given.address());
  }

  @AfterEach
  void stop() throws Exception {
    client.close();
    given.stop();
    owner.stop();
  }

  private void advertise(String address) {
    given.route = Route.newBuilder().setNode(owner.port).setAddress(address).build();
    owner.route = given.route;
  }

  private void reconnect(Duration timeout, String... peers) {
    client.close();
    client =
        ChordClient.connect(
            ClientSettings.of(Arrays.stream(peers).map(HostPort::parse).toList())
                .withTimeout(timeout));
  }

  private void readUntil(Callable<Boolean> condition) {
    await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(30))
        .until(() -> client.get("k") instanceof Outcome.Ok && condition.call());
  }

  private void learnOwner() {
    int before = owner.piped.get();
    readUntil(() -> owner.piped.get() > before);
  }

  private void write(int times) {
    IntStream.range(0, times).forEach(i -> client.put(PUT).orThrow());
  }

  @Test
  void transactionTravelsInThePipelineToTheOwner() {
    learnOwner();
    int before = owner.piped.get();

    client.transact(new Transaction().put("a", "1").put("b", "2")).orThrow();

    assertThat(owner.piped).hasValueGreaterThan(before);
  }

  @Test
  void singleCallOpensNoPipelineAndNoOtherConnection() {
    write(1);

    assertThat(given.pipelines).hasValue(0);
    assertThat(given.connections).hasValue(1);
    assertThat(owner.connections).hasValue(0);
  }

  @Test
  void writesGoStraightToTheOwnerEachOnceHoweverManyFramesTheyTake() {
    learnOwner();
    PutRequest put = PUT.toBuilder().setValue(ByteString.copyFrom(new byte[1000])).build();

    var calls = IntStream.range(0, 1500).mapToObj(i -> client.async().put(put)).toList();

    assertThat(calls.stream().map(call -> call.join().orThrow().getVersion()))
        .doesNotHaveDuplicates();
    assertThat(owner.puts).hasValue(1500);
    assertThat(given.puts).hasValue(0);
  }

  @Test
  void clientThatGoesThroughItsPeersConnectsToNoOwner() {
    client.close();
    client =
        ChordClient.connect(
            ClientSettings.of(List.of(HostPort.parse(given.address()))).throughPeers());

    readUntil(() -> given.piped.get() > 10);

    assertThat(owner.connections).hasValue(0);
  }

  @Test
  void valueTooLargeForAFrameGoesToAGivenPeer() {
    learnOwner();

    client.put("k", "x".repeat(Limits.MAX_FRAME_BYTES)).orThrow();

    assertThat(given.puts).hasValue(1);
  }

  @Test
  void nodeOfAnotherRingIsSentNothingAndIsNotDialledForEachRequest() {
    owner.ring = "theirs";
    readUntil(() -> owner.pipelines.get() > 0);

    write(200);

    assertThat(owner.piped).hasValue(0);
    assertThat(given.puts).hasValue(200);
    assertThat(owner.connections.get()).isLessThan(10);
  }

  @Test
  void valueTooLargeForAFrameGoesToItsOwnerIfThatIsAGivenPeer() {
    reconnect(Duration.ofSeconds(10), given.address(), owner.address());
    learnOwner();
    owner.error = new IllegalStateException("busy");
    client.get("k").orThrow(); // So the other peer is the one that last answered.
    owner.error = null;

    client.put("k", "x".repeat(Limits.MAX_FRAME_BYTES)).orThrow();

    assertThat(owner.puts).hasValue(1);
  }

  @Test
  void ownerWhoseAddressHangsHoldsUpNoRequest() throws Exception {
    try (ServerSocket mute = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
      advertise("127.0.0.1:" + mute.getLocalPort());
      readUntil(() -> given.piped.get() > 0);

      write(200);

      assertThat(given.puts).hasValue(200);
    }
  }

  @Test
  void ownerBehindAPublishedPortIsKnownByItsId() throws Exception {
    try (ServerSocket mute = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
      advertise("127.0.0.1:" + mute.getLocalPort());
      reconnect(Duration.ofSeconds(10), given.address(), owner.address());
      learnOwner();

      write(10);

      assertThat(owner.puts).hasValue(10);
    }
  }

  @Test
  void writeThatTheOwnerRefusesMovesOn() {
    learnOwner();
    owner.error = Refusal.overloaded("busy");

    write(1);

    assertThat(given.puts).hasValue(1);
  }

  @Test
  void ownersDeathLeavesItsWritesUnknownAndMovesEverythingElse() throws Exception {
    learnOwner();
    owner.frozen = true;
    var write = client.async().put(PUT);
    var read = client.async().get(GetRequest.newBuilder().setKey(KEY).build());
    await().until(() -> owner.puts.get() == 1);

    owner.stop();

    assertThat(write.join()).isInstanceOf(Outcome.Unknown.class);
    assertThat(read.join()).isInstanceOf(Outcome.Ok.class);
    write(5);
    assertThat(given.puts).hasValue(5);
  }

  @Test
  void frozenOwnerGetsNothingAfterTheFirstTimeoutUntilItSpeaks() {
    reconnect(Duration.ofSeconds(1), given.address());
    learnOwner();
    owner.frozen = true;
    assertThat(client.put(PUT)).isInstanceOf(Outcome.Unknown.class);
    int sent = owner.piped.get();

    write(20);

    assertThat(owner.piped).hasValue(sent);
    assertThat(given.puts).hasValue(20);
    owner.thaw();
    learnOwner();
  }

  @Test
  void closingLeavesAWriteInFlightUnknown() {
    learnOwner();
    owner.frozen = true;
    var write = client.async().put(PUT);
    await().until(() -> owner.puts.get() == 1);

    client.close();

    assertThat(write.join()).isInstanceOf(Outcome.Unknown.class);
  }
}
