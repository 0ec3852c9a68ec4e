package chord.client;

import static chord.client.TransactTest.Ending.BREAKS;
import static chord.client.TransactTest.Ending.COMMITS;
import static chord.client.TransactTest.Ending.DENIES;
import static chord.client.TransactTest.Ending.FAILS_CONDITION;
import static chord.client.TransactTest.Ending.HANGS;
import static chord.client.TransactTest.Ending.REFUSES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import chord.proto.HostPort;
import chord.proto.Refusal;
import chord.proto.v1.Failure;
import chord.proto.v1.PresentItem;
import chord.proto.v1.TransactRequest;
import chord.proto.v1.TransactResponse;
import chord.proto.v1.TransactionsGrpc;
import com.google.protobuf.ByteString;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Two peers that end the tries of a transaction as a script says, whichever of them is asked. */
@Timeout(60)
class TransactTest implements TransactionsGrpc.AsyncService {
  enum Ending {
    BREAKS,
    REFUSES,
    DENIES,
    HANGS,
    FAILS_CONDITION,
    COMMITS
  }

  private static final Failure MISMATCH =
      Failure.newBuilder()
          .setCode(Status.Code.FAILED_PRECONDITION.value())
          .setReason("no")
          .setOperation(0)
          .setPresentItem(PresentItem.newBuilder().setVersionOnly(7).build().toByteString())
          .build();

  private static final int LARGE = 4 << 20;
  private static final int FIT_IN_WINDOW = SendWindow.BYTES / LARGE;

  private final Transaction write = new Transaction().increment("a", 1);
  private final List<ByteString> tokens = new CopyOnWriteArrayList<>();
  private final List<Server> peers = new ArrayList<>();

  /** The last ending stands for all later tries. */
  private volatile List<Ending> script = List.of(COMMITS);

  @BeforeEach
  void start() throws IOException {
    for (int i = 0; i < 2; i++) {
      peers.add(
          NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
              .addService(TransactionsGrpc.bindService(this))
              .addService(new OneRing(() -> false))
              .build()
              .start());
    }
  }

  @AfterEach
  void stop() {
    peers.forEach(Server::shutdownNow);
  }

  @Test
  void doubtIsRepeatedUnderOneTokenPastRefusalsUntilTheVerdict() {
    assertThat(run(write, BREAKS, REFUSES, REFUSES, BREAKS, COMMITS))
        .isInstanceOf(Outcome.Ok.class);
    assertThat(tokens).hasSize(5).containsOnly(tokens.get(0)).doesNotContain(ByteString.EMPTY);
  }

  @Test
  void denialIsFinalButSettlesNoDoubt() {
    assertThat(run(write, DENIES, COMMITS).isDenied()).isTrue();
    assertThat(tokens).hasSize(1);
    tokens.clear();
    assertThat(run(write, BREAKS, DENIES, COMMITS)).isInstanceOf(Outcome.Unknown.class);
  }

  @Test
  void doubtThatOnlyRefusalsFollowIsUnknown() {
    script = List.of(BREAKS, REFUSES);
    try (ChordClient client = connect(Duration.ofSeconds(30))) {
      var outcome = client.async().transact(write);
      await().until(() -> tokens.size() > 3);
      client.close();
      assertThat(outcome.join()).isInstanceOf(Outcome.Unknown.class);
    }
  }

  @Test
  void tryThatHangsUntilTheTimeoutIsUnknownThoughTheOtherPeerRefuses() {
    script = List.of(COMMITS, HANGS, REFUSES);
    try (ChordClient client = connect(Duration.ofSeconds(3))) {
      client.transact(write).orThrow();
      assertThat(client.transact(write)).isInstanceOf(Outcome.Unknown.class);
    }
  }

  @Test
  void peerThatRefusedIsAskedAgainWhileAnotherHangs() {
    assertThat(run(write, HANGS, REFUSES, COMMITS)).isInstanceOf(Outcome.Ok.class);
    assertThat(tokens).hasSize(3).containsOnly(tokens.get(0));
  }

  @Test
  void largeTransactionsPastTheWindowAreNeverSentWhileTheOthersHang() {
    script = List.of(HANGS);
    try (ChordClient client = connect(Duration.ofSeconds(30))) {
      var outcomes = startLargeOnes(client, FIT_IN_WINDOW + 2);
      await().until(() -> Set.copyOf(tokens).size() >= FIT_IN_WINDOW);
      client.close();

      assertThat(outcomes.stream().map(CompletableFuture::join))
          .filteredOn(Outcome.Unavailable.class::isInstance)
          .hasSize(2);
      assertThat(Set.copyOf(tokens)).hasSize(FIT_IN_WINDOW);
    }
  }

  @Test
  void largeTransactionThatHangsIsSentAgainOnlyOnceHalfOfItsTimeHasGone() {
    script = List.of(HANGS, COMMITS);
    Duration timeout = Duration.ofSeconds(8);
    try (ChordClient client = connect(timeout)) {
      long began = System.nanoTime();
      startLargeOnes(client, 1).get(0).join().orThrow();
      assertThat(Duration.ofNanos(System.nanoTime() - began))
          .isGreaterThanOrEqualTo(timeout.dividedBy(2));
    }
    assertThat(tokens).hasSize(2);
  }

  @Test
  void largeTransactionsPastTheWindowTakeTheirTurns() {
    try (ChordClient client = connect(Duration.ofSeconds(30))) {
      assertThat(startLargeOnes(client, FIT_IN_WINDOW + 2).stream().map(CompletableFuture::join))
          .hasOnlyElementsOfType(Outcome.Ok.class);
    }
  }

  private static List<CompletableFuture<Outcome<TransactResponse>>> startLargeOnes(
      ChordClient client, int count) {
    ByteString value = ByteString.copyFrom(new byte[LARGE - 1000]);
    Transaction large = new Transaction().put(ByteString.copyFromUtf8("a"), value);
    return Stream.generate(() -> client.async().transact(large)).limit(count).toList();
  }

  @Test
  void refusalsAloneAreUnavailable() {
    assertThat(run(write, REFUSES)).isInstanceOf(Outcome.Unavailable.class);
    assertThat(tokens).hasSize(2);
  }

  @Test
  void eachCallHasItsOwnTokenUnlessOneIsGiven() {
    run(write, COMMITS);
    run(write, COMMITS);
    run(write.token("mine"), COMMITS);
    assertThat(tokens).doesNotHaveDuplicates().endsWith(ByteString.copyFromUtf8("mine"));
  }

  @Test
  void readNeedsNoTokenAndIsNeverUnknown() {
    assertThat(run(new Transaction().get("a").check("b").ifAbsent(), BREAKS))
        .isInstanceOf(Outcome.Unavailable.class);
    assertThat(tokens).containsExactly(ByteString.EMPTY, ByteString.EMPTY);
  }

  @Test
  void failedConditionEndsDoubtAndNamesItsOperation() {
    assertThat(run(write, BREAKS, FAILS_CONDITION))
        .isEqualTo(new Outcome.Mismatch<>("no", new Present.VersionOnly(7), OptionalInt.of(0)));
  }

  @Test
  void brokenRuleIsFoundBeforeAnythingIsSent() {
    assertThat(run(write.put("", "v"), COMMITS))
        .isInstanceOfSatisfying(
            Outcome.Invalid.class, invalid -> assertThat(invalid.operation()).hasValue(1));
    assertThat(run(new Transaction(), COMMITS)).isInstanceOf(Outcome.Invalid.class);
    assertThat(tokens).isEmpty();
    assertThatIllegalStateException().isThrownBy(() -> new Transaction().ifAbsent());
  }

  @Override
  public synchronized void transact(
      TransactRequest request, StreamObserver<TransactResponse> call) {
    tokens.add(request.getToken());
    switch (script.get(Math.min(tokens.size(), script.size()) - 1)) {
      case BREAKS -> call.onError(Status.UNAVAILABLE.asException());
      case REFUSES -> call.onError(Refusal.of(Status.UNAVAILABLE));
      case DENIES -> call.onError(Refusal.toError(Refusal.denial("no")));
      case HANGS -> {}
      case FAILS_CONDITION -> call.onError(Refusal.toError(MISMATCH));
      case COMMITS -> {
        call.onNext(TransactResponse.getDefaultInstance());
        call.onCompleted();
      }
    }
  }

  private Outcome<TransactResponse> run(Transaction transaction, Ending... endings) {
    script = List.of(endings);
    try (ChordClient client = connect(Duration.ofSeconds(30))) {
      return client.transact(transaction);
    }
  }

  private ChordClient connect(Duration timeout) {
    List<HostPort> addresses =
        peers.stream().map(peer -> new HostPort("127.0.0.1", peer.getPort())).toList();
    return ChordClient.connect(ClientSettings.of(addresses).withTimeout(timeout));
  }
}
