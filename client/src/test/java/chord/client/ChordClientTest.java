package chord.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import chord.proto.HostPort;
import chord.proto.Limits;
import chord.proto.Refusal;
import chord.proto.v1.GetRequest;
import chord.proto.v1.PutRequest;
import com.google.protobuf.ByteString;
import io.grpc.Status;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChordClientTest {
  private ScriptedPeer first;
  private ScriptedPeer second;
  private ChordClient client;

  @BeforeEach
  void start() throws Exception {
    first = new ScriptedPeer(0);
    second = new ScriptedPeer(0);
    client = ChordClient.connect(first.address(), second.address());
  }

  @AfterEach
  void stop() throws Exception {
    client.close();
    first.stop();
    second.stop();
  }

  private void reconnect(Duration timeout, String... peers) {
    client.close();
    client =
        ChordClient.connect(
            ClientSettings.of(Arrays.stream(peers).map(HostPort::parse).toList())
                .withTimeout(timeout));
  }

  @Test
  void largestValueMakesTheRoundTripAndALargerOneIsNeverSent() {
    reconnect(Duration.ofSeconds(30), first.address());
    String largest = "x".repeat(Limits.MAX_VALUE_BYTES);

    client.put("k", largest).orThrow();

    assertThat(client.get("k").orThrow().getValue().size()).isEqualTo(largest.length());
    assertThat(client.put("k", largest + "x")).isInstanceOf(Outcome.Invalid.class);
    assertThat(client.put("é".repeat(513), "")).isInstanceOf(Outcome.Invalid.class);
    assertThat(first.puts).hasValue(1);
  }

  @Test
  void writeSkipsAPeerThatIsDown() throws Exception {
    first.stop();

    assertThat(client.put("k", "v").orThrow().getVersion()).isEqualTo(1);
  }

  @Test
  void callsSkipAPeerThatAcceptsConnectionsButNeverSpeaks() throws Exception {
    try (ServerSocket mute = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
      reconnect(Duration.ofSeconds(10), "127.0.0.1:" + mute.getLocalPort(), second.address());
      assertThat(client.put("k", "v")).isInstanceOf(Outcome.Ok.class);

      reconnect(Duration.ofSeconds(10), "127.0.0.1:" + mute.getLocalPort(), second.address());
      assertThat(client.get("k").orThrow().getValue().toStringUtf8()).isEqualTo("v");
    }
  }

  @Test
  void connectedButFrozenPeerIsNeverSentAWrite() {
    first.frozen = true;

    assertThat(client.put("k", "v")).isInstanceOf(Outcome.Ok.class);
    assertThat(first.puts).hasValue(0);
  }

  @Test
  void writeIsUnavailableRatherThanUnknownWhenTheOnlyPeerIsFrozen() {
    first.frozen = true;
    reconnect(Duration.ofMillis(300), first.address());

    assertThat(client.put("k", "v"))
        .isEqualTo(new Outcome.Unavailable<>(first.address() + ": no answer in time", false));
  }

  @Test
  void peerThatHasLeftAReadUnansweredIsProbedBeforeItIsSentAWrite() {
    reconnect(Duration.ofSeconds(2), first.address());
    client.put("k", "v").orThrow();
    first.frozen = true;
    assertThat(client.get("k")).isInstanceOf(Outcome.Unavailable.class);

    assertThat(client.put("k", "w")).isInstanceOf(Outcome.Unavailable.class);
    assertThat(first.puts).hasValue(1);
  }

  @Test
  void refusedWriteMovesOnToTheNextPeer() {
    reconnect(Duration.ofSeconds(30), first.address(), second.address());
    first.error = Refusal.of(Status.RESOURCE_EXHAUSTED.withDescription("busy"));
    second.error = Refusal.of(Status.UNAVAILABLE.withDescription("no majority"));

    assertThat(client.put("k", "v"))
        .isInstanceOfSatisfying(
            Outcome.Unavailable.class,
            refused -> {
              assertThat(refused.reason()).contains("busy", "no majority");
              assertThat(refused.peerAnswered()).isTrue();
            });

    second.error = null;
    assertThat(client.put("k", "v")).isInstanceOf(Outcome.Ok.class);
  }

  @Test
  void overloadedPeerIsAskedAgainUntilItHasRoom() {
    reconnect(Duration.ofSeconds(30), first.address());
    first.overloads.set(3);

    assertThat(client.put("k", "v").orThrow().getVersion()).isEqualTo(4);
  }

  @Test
  void lastingOverloadIsReportedOnceAndAsNothingWritten() {
    client.put("k", "v").orThrow();
    reconnect(Duration.ofSeconds(1), first.address());
    first.overloads.set(Integer.MAX_VALUE);

    assertThat(client.put("k", "v"))
        .isEqualTo(new Outcome.Unavailable<>(first.address() + ": overloaded: busy", true));
  }

  @ParameterizedTest
  @EnumSource(names = {"UNAVAILABLE", "DEADLINE_EXCEEDED", "RESOURCE_EXHAUSTED", "UNKNOWN"})
  void writeThatFailsWithoutTheTrailerIsUnknownAndNeverResent(Status.Code code) {
    first.error = code.toStatus().asRuntimeException();
    second.error = first.error;

    assertThat(client.put("k", "v")).isInstanceOf(Outcome.Unknown.class);
    assertThat(first.puts.get() + second.puts.get()).isEqualTo(1);
  }

  @Test
  void writeWhoseConnectionBreaksIsUnknownAndNeverResent() {
    first.diesInMidCall = true;
    second.diesInMidCall = true;

    assertThat(client.put("k", "v")).isInstanceOf(Outcome.Unknown.class);
    assertThat(first.puts.get() + second.puts.get()).isEqualTo(1);
  }

  @Test
  void incrementWhoseConnectionBreaksIsUnknownAndNeverResent() {
    first.diesInMidCall = true;
    second.diesInMidCall = true;

    assertThat(client.increment("k", 1)).isInstanceOf(Outcome.Unknown.class);
    assertThat(first.puts.get() + second.puts.get()).isEqualTo(1);
  }

  @Test
  void readWhoseConnectionBreaksIsResent() {
    first.diesInMidCall = true;

    assertThat(client.get("k")).isInstanceOf(Outcome.Ok.class);
  }

  @Test
  void verdictsAreValues() {
    reconnect(Duration.ofSeconds(10), first.address());

    first.error = Status.NOT_FOUND.withDescription("absent").asRuntimeException();
    assertThat(client.get("k")).isEqualTo(new Outcome.NotFound<>("absent"));

    first.error = Status.FAILED_PRECONDITION.withDescription("stale").asRuntimeException();
    assertThat(client.put("k", "v")).isEqualTo(new Outcome.Mismatch<>("stale"));
  }

  @Test
  void peerThatComesBackIsUsedByTheVeryNextCall() throws Exception {
    first.stop();
    second.stop();
    assertThat(client.put("k", "v"))
        .isInstanceOfSatisfying(
            Outcome.Unavailable.class,
            down ->
                assertThat(down.reason())
                    .contains(first.address() + ": Connection refused", second.address()));

    second = new ScriptedPeer(second.port);

    assertThat(client.put("k", "v")).isInstanceOf(Outcome.Ok.class);
  }

  @Test
  void concurrentWritesEachRunExactlyOnce() {
    PutRequest put = PutRequest.newBuilder().setKey(ByteString.copyFromUtf8("k")).build();

    var calls = IntStream.range(0, 200).mapToObj(i -> client.async().put(put)).toList();

    assertThat(calls).allMatch(call -> call.join() instanceof Outcome.Ok);
    assertThat(first.puts.get() + second.puts.get()).isEqualTo(200);
  }

  @Test
  void hostThatGrpcWillNotTakeIsSkipped() {
    reconnect(Duration.ofSeconds(10), "...", second.address());

    assertThat(client.put("k", "v")).isInstanceOf(Outcome.Ok.class);
  }

  @Test
  void blockingCallInAContinuationFailsRatherThanHangs() {
    first.frozen = true;
    GetRequest get = GetRequest.newBuilder().setKey(ByteString.copyFromUtf8("k")).build();

    var nested = client.async().get(get).thenApply(read -> client.get("k"));

    assertThatThrownBy(nested::join).hasCauseInstanceOf(IllegalStateException.class);
  }

  @Test
  void leaveNeverChoosesBetweenPeers() {
    assertThat(client.leave()).isInstanceOf(Outcome.Invalid.class);
  }

  @Test
  void closedClientSendsNothing() {
    client.close();

    assertThat(client.put("k", "v")).isInstanceOf(Outcome.Unavailable.class);
  }
}
