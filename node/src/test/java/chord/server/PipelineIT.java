package chord.server;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import chord.client.ChordClient;
import chord.client.ClientSettings;
import chord.client.Items;
import chord.client.Outcome;
import chord.proto.HostPort;
import chord.proto.Limits;
import chord.proto.v1.Answer;
import chord.proto.v1.AnswerFrame;
import chord.proto.v1.BatchGetRequest;
import chord.proto.v1.CreateTableRequest;
import chord.proto.v1.DeleteItemRequest;
import chord.proto.v1.DeleteRequest;
import chord.proto.v1.GetItemRequest;
import chord.proto.v1.GetRequest;
import chord.proto.v1.GetResponse;
import chord.proto.v1.GetResult;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.KeyValueGrpc;
import chord.proto.v1.Operation;
import chord.proto.v1.OperationFrame;
import chord.proto.v1.PutItemRequest;
import chord.proto.v1.PutRequest;
import chord.proto.v1.StoredItem;
import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Pipelines and batches against real nodes. */
@Timeout(120)
class PipelineIT {
  private static final HostPort ANY_PORT = new HostPort("127.0.0.1", 0);
  private static final ByteString KEY = copyFromUtf8("k");
  private static final Operation GET =
      Operation.newBuilder().setGet(GetRequest.newBuilder().setKey(KEY)).build();

  @TempDir Path data;
  private final List<ChordServer> servers = new ArrayList<>();
  private final List<ManagedChannel> channels = new ArrayList<>();
  private final List<ClientCall<?, ?>> calls = new ArrayList<>();
  private ChordServer first;
  private ChordClient client;

  @BeforeEach
  void start() {
    first = startNode(ServerConfig.of(ANY_PORT, data.resolve("0")).withHttp(ANY_PORT));
    client =
        ChordClient.connect(
            ClientSettings.of(List.of(first.address())).withTimeout(Duration.ofSeconds(30)));
  }

  @AfterEach
  void stop() {
    // gRPC holds the buffers of a response that was never read, even once its channel has closed.
    calls.forEach(call -> call.cancel("the test is over", null));
    channels.forEach(ManagedChannel::shutdownNow);
    client.close();
    servers.forEach(ChordServer::stop);
    servers.forEach(ChordServer::close);
  }

  @Test
  void operationsHaveTheVerdictsAndMetricsOfTheirUnaryCalls() throws Exception {
    Raw raw = new Raw(Integer.MAX_VALUE);
    assertThat(raw.next().getGreeting().getRingId())
        .isEqualTo(client.status().orThrow().getRingId());
    Operation put =
        Operation.newBuilder()
            .setPut(PutRequest.newBuilder().setKey(KEY).setValue(KEY).setIfAbsent(true))
            .build();

    assertRefused(raw.ask(GET), Status.Code.NOT_FOUND);
    long version = raw.ask(put).getPut().getVersion();
    assertRefused(raw.ask(put), Status.Code.FAILED_PRECONDITION);
    GetResponse found = raw.ask(GET).getGet();
    assertThat(found.getVersion()).isEqualTo(version);
    assertThat(raw.ask(put).getFailure().getPresent().getFound()).isEqualTo(found);
    assertThat(raw.ask(GET).hasRoute()).isFalse();
    assertThat(raw.ask(GET.toBuilder().setWantRoute(true).build()).getRoute().getAddress())
        .isEqualTo(first.address().toString());
    assertRefused(
        raw.ask(Operation.newBuilder().setDelete(DeleteRequest.getDefaultInstance()).build()),
        Status.Code.INVALID_ARGUMENT);
    assertRefused(raw.ask(Operation.getDefaultInstance()), Status.Code.INVALID_ARGUMENT);

    assertThat(metrics(first))
        .containsPattern("chord_request_seconds_count\\{operation=\"get\",outcome=\"ok\"} 3\\b")
        .doesNotContain("\"pipeline\"");
  }

  @Test
  void itemsHaveTheVerdictsOfTheirUnaryCallsAndSayHowToRouteOthers() throws Exception {
    CreateTableRequest.Builder create = CreateTableRequest.newBuilder().setTable("t");
    client
        .tables()
        .create(create.setPartitionKey(KeyAttribute.newBuilder().setName("k")).build())
        .orThrow();
    Raw raw = new Raw(Integer.MAX_VALUE);
    raw.next();
    PutItemRequest.Builder item =
        PutItemRequest.newBuilder().setTable("t").putItem("k", Items.value("a"));
    item.getConditionBuilder().setExists(false);
    Operation put = Operation.newBuilder().setPutItem(item.build().toByteString()).build();
    ByteString key =
        GetItemRequest.newBuilder().setTable("t").setKey(Items.key("a")).build().toByteString();
    Operation get = Operation.newBuilder().setGetItem(key).setWantRoute(true).build();

    long version = raw.ask(put).getPut().getVersion();
    assertRefused(raw.ask(put), Status.Code.FAILED_PRECONDITION);
    Answer found = raw.ask(get);
    assertThat(StoredItem.parseFrom(found.getGetItem()).getVersion()).isEqualTo(version);
    assertThat(found.getPartitioning().getAttribute()).isEqualTo("k");
    assertThat(found.getRoute().getAddress()).isEqualTo(first.address().toString());
    DeleteItemRequest delete =
        DeleteItemRequest.newBuilder().setTable("t").setKey(Items.key("a")).build();
    assertThat(
            raw.ask(Operation.newBuilder().setDeleteItem(delete.toByteString()).build())
                .hasDelete())
        .isTrue();
    assertRefused(raw.ask(get), Status.Code.NOT_FOUND);
    assertRefused(
        raw.ask(Operation.newBuilder().setPutItem(KEY).build()), Status.Code.INVALID_ARGUMENT);
  }

  @Test
  void framePastALimitEndsTheStream() {
    Raw many = new Raw(Integer.MAX_VALUE);
    many.send(Collections.nCopies(Limits.MAX_BATCH_ENTRIES + 1, GET));
    Raw large = new Raw(Integer.MAX_VALUE);
    ByteString value = ByteString.copyFrom(new byte[Limits.MAX_FRAME_BYTES]);
    large.send(
        List.of(
            Operation.newBuilder()
                .setPut(PutRequest.newBuilder().setKey(KEY).setValue(value))
                .build()));

    assertThat(many.ended.join().getCode()).isEqualTo(Status.Code.INVALID_ARGUMENT);
    assertThat(large.ended.join().getCode()).isEqualTo(Status.Code.INVALID_ARGUMENT);
    assertThat(client.get("k")).isInstanceOf(Outcome.NotFound.class);
  }

  @Test
  void clientThatFloodsAndNeverReadsIsHeldBackAndLosesNoAnswer() throws Exception {
    client.put("k", "x".repeat(1000)).orThrow();
    Raw raw = new Raw(0);
    int frames = 20;
    for (int i = 0; i < frames; i++) {
      raw.send(Collections.nCopies(1000, GET));
    }
    Operation marker =
        Operation.newBuilder().setPut(PutRequest.newBuilder().setKey(copyFromUtf8("last"))).build();
    raw.send(List.of(marker));
    raw.call.halfClose();

    await().during(1, SECONDS).until(() -> client.get("last") instanceof Outcome.NotFound);
    raw.call.request(Integer.MAX_VALUE);

    assertThat(raw.ended.join().isOk()).isTrue();
    assertThat(raw.frames.stream().mapToInt(AnswerFrame::getAnswersCount).sum())
        .isEqualTo(frames * 1000 + 1);
    assertThat(client.get("last")).isInstanceOf(Outcome.Ok.class);
  }

  @Test
  void clientThatNeverReadsIsCutOffOnceItCrowdsOthersOut() {
    client.put("k", "x".repeat(Limits.MAX_VALUE_BYTES)).orThrow();
    Raw raw = new Raw(0);
    raw.send(Collections.nCopies(40, GET));
    await().atMost(30, SECONDS).until(() -> metrics(first).contains("resource_exhausted"));

    await().atMost(60, SECONDS).until(() -> client.get("k") instanceof Outcome.Ok);

    raw.call.request(Integer.MAX_VALUE);
    assertThat(raw.ended.join().getCode()).isEqualTo(Status.Code.CANCELLED);
  }

  @Test
  void stoppingNodeSaysSoAndRefusesWhatWasOnItsWay() throws Exception {
    Raw raw = new Raw(Integer.MAX_VALUE);
    raw.next();

    first.stop();

    assertThat(raw.next().getGoAway()).isTrue();
    assertRefused(raw.ask(GET), Status.Code.UNAVAILABLE);
  }

  @Test
  void joinsAndTheCleanStopOfTheOnlyGivenPeerFailNoRequest() throws Exception {
    AtomicBoolean running = new AtomicBoolean(true);
    AtomicInteger done = new AtomicInteger();
    Queue<Outcome<?>> failures = new ConcurrentLinkedQueue<>();
    Runnable load =
        () -> {
          while (running.get()) {
            String key = "key" + done.incrementAndGet() % 100;
            Stream.of(client.put(key, "v"), client.get(key))
                .filter(outcome -> !(outcome instanceof Outcome.Ok))
                .forEach(failures::add);
          }
        };
    List<Thread> writers = Stream.generate(() -> new Thread(load)).limit(4).toList();
    writers.forEach(Thread::start);
    try {
      ChordServer second = join();
      join();
      await().atMost(60, SECONDS).until(() -> client.describe().orThrow().getHealthy());
      // The client was never given this node, so only a route can have brought a put here.
      await().atMost(60, SECONDS).until(() -> metrics(second).contains("operation=\"put\""));

      first.close();
      int before = done.get();
      await().atMost(60, SECONDS).until(() -> done.get() > before + 200);
    } finally {
      running.set(false);
      for (Thread writer : writers) {
        writer.join();
      }
    }
    assertThat(failures).isEmpty();
  }

  @Test
  void batchGetAnswersEachKeyInOrderAndDefersWhatDoesNotFit() {
    client.put("small", "v").orThrow();
    client.put("large", "x".repeat(Limits.MAX_VALUE_BYTES)).orThrow();

    assertThat(batchGet(List.of("absent", "small", "large", "large")))
        .extracting(result -> result.getOutcomeCase().name())
        .startsWith("ABSENT", "FOUND")
        .containsExactlyInAnyOrder("ABSENT", "FOUND", "FOUND", "DEFERRED");
    assertThat(batchGet(Collections.nCopies(1000, "small")))
        .hasSize(1000)
        .allMatch(result -> result.getFound().getValue().toStringUtf8().equals("v"));
    assertThat(batchGet(List.of())).isEmpty();
    assertThat(client.batchGet(BatchGetRequest.newBuilder().addKeys(ByteString.EMPTY).build()))
        .isInstanceOf(Outcome.Invalid.class);
  }

  private List<GetResult> batchGet(List<String> keys) {
    BatchGetRequest.Builder request = BatchGetRequest.newBuilder();
    keys.forEach(key -> request.addKeys(copyFromUtf8(key)));
    return client.batchGet(request.build()).orThrow().getResultsList();
  }

  private ChordServer join() {
    Path directory = data.resolve(String.valueOf(servers.size()));
    return startNode(ServerConfig.of(ANY_PORT, directory, first.address()).withHttp(ANY_PORT));
  }

  private ChordServer startNode(ServerConfig config) {
    ChordServer server = ChordServer.start(config);
    servers.add(server);
    server.awaitReady();
    return server;
  }

  private static String metrics(ChordServer server) throws Exception {
    URI page = URI.create("http://" + server.httpAddress().orElseThrow() + "/metrics");
    try (InputStream in = page.toURL().openStream()) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private static void assertRefused(Answer answer, Status.Code code) {
    assertThat(answer.getFailure().getCode()).isEqualTo(code.value());
    assertThat(answer.getFailure().getRefused()).isTrue();
  }

  /** A pipeline to the first node, with nothing of the Java client about it. */
  private final class Raw extends ClientCall.Listener<AnswerFrame> {
    final BlockingQueue<AnswerFrame> frames = new LinkedBlockingQueue<>();
    final CompletableFuture<Status> ended = new CompletableFuture<>();
    final ClientCall<OperationFrame, AnswerFrame> call;

    Raw(int framesToRead) {
      ManagedChannel channel =
          NettyChannelBuilder.forAddress(first.address().host(), first.address().port())
              .usePlaintext()
              .flowControlWindow(64 << 10)
              .maxInboundMessageSize(Limits.MAX_MESSAGE_BYTES)
              .build();
      channels.add(channel);
      call = channel.newCall(KeyValueGrpc.getPipelineMethod(), CallOptions.DEFAULT);
      calls.add(call);
      call.start(this, new Metadata());
      if (framesToRead > 0) {
        call.request(framesToRead);
      }
    }

    void send(List<Operation> operations) {
      call.sendMessage(OperationFrame.newBuilder().addAllOperations(operations).build());
    }

    AnswerFrame next() throws InterruptedException {
      return frames.take();
    }

    Answer ask(Operation operation) throws InterruptedException {
      send(List.of(operation));
      return next().getAnswers(0);
    }

    @Override
    public void onMessage(AnswerFrame frame) {
      frames.add(frame);
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      ended.complete(status);
    }
  }
}
