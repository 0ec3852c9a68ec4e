package chord.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import chord.client.ChordClient;
import chord.client.ClientSettings;
import chord.client.Items;
import chord.client.Outcome;
import chord.client.Tables;
import chord.proto.HostPort;
import chord.proto.Limits;
import chord.proto.v1.AttributeChange;
import chord.proto.v1.AttributePath;
import chord.proto.v1.AttributeTest;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.BatchDeleteItemsRequest;
import chord.proto.v1.BatchGetItemsRequest;
import chord.proto.v1.BatchPutItemsRequest;
import chord.proto.v1.ChangeLabelsRequest;
import chord.proto.v1.CreateTableRequest;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.KeyType;
import chord.proto.v1.PathStep;
import chord.proto.v1.PrimaryKey;
import chord.proto.v1.PutResult;
import chord.proto.v1.QueryRequest;
import chord.proto.v1.ScanTableRequest;
import chord.proto.v1.StoredItem;
import chord.proto.v1.TablesGrpc;
import chord.proto.v1.UpdateItemRequest;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import io.grpc.CallOptions;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.stub.ClientCalls;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Tables as programs meet them, careless ones included. */
@Timeout(120)
class TablesApiTest {
  private static final CreateTableRequest CREATE =
      CreateTableRequest.newBuilder()
          .setTable("t")
          .setPartitionKey(KeyAttribute.newBuilder().setName("k"))
          .setSortKey(KeyAttribute.newBuilder().setName("n").setType(KeyType.KEY_TYPE_NUMBER))
          .build();

  private ChordServer server;
  private ChordClient client;
  private Tables tables;

  @BeforeEach
  void start() {
    server = ChordServer.start(ServerConfig.of(new HostPort("127.0.0.1", 0), null));
    server.awaitReady();
    client =
        ChordClient.connect(
            ClientSettings.of(List.of(server.address())).withTimeout(Duration.ofSeconds(60)));
    tables = client.tables();
    tables.create(CREATE).orThrow();
  }

  @AfterEach
  void stop() {
    client.close();
    server.close();
  }

  @Test
  void plainValuesComeBack() {
    Map<String, Object> item =
        Map.of(
            "k",
            "a",
            "n",
            new BigDecimal("1.5"),
            "v",
            Arrays.asList(null, true, ByteString.copyFromUtf8("b"), Map.of("m", "")));

    long version = tables.put("t", item).orThrow().getVersion();

    StoredItem stored = tables.get("t", Items.key("a", 1.5)).orThrow();
    assertThat(Items.toJava(stored)).isEqualTo(item);
    assertThat(stored.getVersion()).isEqualTo(version);
  }

  @Test
  void outcomesTellAMissingTableFromAMissingItem() {
    assertThat(tables.get("t", Items.key("a", 1))).isInstanceOf(Outcome.NotFound.class);
    assertThat(tables.get("other", Items.key("a", 1))).isInstanceOf(Outcome.Invalid.class);
    assertThat(tables.describe("other")).isInstanceOf(Outcome.NotFound.class);
    assertThat(tables.create(CREATE)).isInstanceOf(Outcome.Mismatch.class);
  }

  @Test
  void pagesSpreadTheirLimitsAndStartAfterAKey() {
    BatchPutItemsRequest.Builder puts = BatchPutItemsRequest.newBuilder().setTable("t");
    for (int n = 0; n < 8; n++) {
      puts.addItemsBuilder()
          .putAllValues(Items.of(Map.of("k", "a", "n", n, "v", "x".repeat(390_000))));
    }
    tables.batchPut(puts.build()).orThrow();
    ScanTableRequest scan =
        ScanTableRequest.newBuilder()
            .setTable("t")
            .putAllAfter(Items.of(Map.of("k", "a", "n", 0)))
            .build();

    for (ScanTableRequest.Builder limited :
        List.of(scan.toBuilder().setReadLimit(5), scan.toBuilder().setByteLimit(1_600_000))) {
      assertThat(tables.pages(limited.build()))
          .extracting(page -> page.getLastKeyOrThrow("n").getNumberValue())
          .containsExactly("3", "5");
    }
  }

  @Test
  void eachKeyOfABatchOfGetsOrDeletesHasItsOwnResult() {
    tables.put("t", Map.of("k", "a", "n", 1)).orThrow();
    tables.put("t", Map.of("k", "a", "n", 2)).orThrow();
    List<PrimaryKey> keys = List.of(Items.key("a", 2), Items.key("a", "bad"));
    BatchDeleteItemsRequest deletes =
        BatchDeleteItemsRequest.newBuilder().setTable("t").addAllKeys(keys).build();
    BatchGetItemsRequest gets =
        BatchGetItemsRequest.newBuilder()
            .setTable("t")
            .addKeys(Items.key("a", 1))
            .addAllKeys(keys)
            .build();

    assertThat(tables.batchDelete(deletes).orThrow().getResultsList())
        .extracting(PutResult::hasVersion)
        .containsExactly(true, false);
    assertThat(tables.batchGet(gets).orThrow().getResultsList())
        .extracting(result -> result.getOutcomeCase().name())
        .containsExactly("FOUND", "ABSENT", "INVALID");
    ChangeLabelsRequest.Builder stale = ChangeLabelsRequest.newBuilder().setTable("t");
    stale.getLabelsBuilder().getExpectedBuilder().putLabels("a", "1");
    assertThat(tables.changeLabels(stale.build())).isInstanceOf(Outcome.Mismatch.class);
  }

  @Test
  void eachItemOfABatchHasItsOwnResultAndBoundsMayBeExclusive() {
    BatchPutItemsRequest.Builder batch = BatchPutItemsRequest.newBuilder().setTable("t");
    for (Object n : List.of(1, "two", 3, 4)) {
      batch.addItemsBuilder().putAllValues(Items.of(Map.of("k", "a", "n", n)));
    }
    QueryRequest.Builder between =
        QueryRequest.newBuilder().setTable("t").setPartition(Items.value("a")).setLimit(-1);
    between.getFromBuilder().setValue(Items.value(1)).setExclusive(true);
    between.getToBuilder().setValue(Items.value(4)).setExclusive(true);

    assertThat(tables.batchPut(batch.build()).orThrow().getResultsList())
        .extracting(PutResult::hasInvalid)
        .containsExactly(false, true, false, false);
    assertThat(tables.query(between.build()).orThrow().getItemsList())
        .extracting(item -> Items.toJava(item).get("n"))
        .containsExactly(new BigDecimal(3));
  }

  @Test
  void valuesThatMeanNothingAreRefused() {
    Object deep = 1;
    for (int level = 0; level < 33; level++) {
      deep = Map.of("a", deep);
    }

    assertThat(refusalOf(deep)).contains("32 levels");
    assertThat(refusalOf(List.of("\ud800"))).contains("surrogate");
    assertThat(refusalOf(Double.NaN)).contains("not a numeral");
    assertThat(refusalOf(new BigDecimal("1e999999999"))).contains("1e126");
    assertThat(refusalOf(AttributeValue.getDefaultInstance())).contains("not set");
    assertThat(refusalOf(new byte[Limits.MAX_MESSAGE_BYTES])).contains("400 KiB");
  }

  @Test
  void attributeIsALiteralNameAndAPathIsFollowed() {
    tables.put("t", Map.of("k", "a", "n", 1, "a.b", 1, "a", Map.of("b", 2))).orThrow();
    UpdateItemRequest.Builder update =
        update(
            AttributeChange.newBuilder().setAttribute("a.b").setAdd("10"),
            AttributeChange.newBuilder().setPath(Items.path("a", "b")).setAdd("20"),
            // Each change sees those before it.
            AttributeChange.newBuilder().setAttribute("l").setSet(Items.value(List.of())),
            AttributeChange.newBuilder().setPath(Items.path("l", 0)).setSet(Items.value("x")));
    update
        .getConditionBuilder()
        .addTests(AttributeTest.newBuilder().setAttribute("a.b").setEqual(Items.value(1)))
        .addTests(
            AttributeTest.newBuilder().setPath(Items.path("a", "b")).setEqual(Items.value(2)));

    assertThat(Items.toJava(tables.update(update.build()).orThrow()))
        .containsEntry("a.b", new BigDecimal(11))
        .containsEntry("a", Map.of("b", new BigDecimal(22)))
        .containsEntry("l", List.of("x"));
    assertThat(refusalOf("", AttributePath.newBuilder())).contains("starts with the name");
    assertThat(
            refusalOf("", AttributePath.newBuilder().addSteps(PathStep.newBuilder().setIndex(0))))
        .contains("starts with the name");
    assertThat(refusalOf("", Items.path("a").toBuilder().addSteps(PathStep.newBuilder())))
        .contains("no name or index");
    assertThat(refusalOf("", Items.path("l", -1).toBuilder())).contains("negative");
    assertThat(refusalOf("a", Items.path("b").toBuilder())).contains("not both");
    assertThatThrownBy(() -> Items.path("l", 1.5)).isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void itemWithTheMostValuesPossibleFitsTheWire() {
    List<Object> nulls = Collections.nCopies((400 << 10) - 32, null);

    tables.put("t", Map.of("k", "a", "n", 1, "v", nulls)).orThrow();

    StoredItem stored = tables.get("t", Items.key("a", 1)).orThrow();
    assertThat(stored.getAttributesOrThrow("v").getListValue().getValuesCount())
        .isEqualTo(nulls.size());
  }

  @Test
  void requestThatNestsWithoutEndIsMalformedAndDoesNoHarm() throws IOException {
    // Lists in lists, built as bytes from the inside out, in a request too large to parse blindly.
    ByteString value = Items.value(new byte[4 << 20]).toByteString();
    for (int level = 0; level < 20_000; level++) {
      value = field(AttributeValue.LIST_VALUE_FIELD_NUMBER, field(1, value));
    }
    ByteString request = field(QueryRequest.PARTITION_FIELD_NUMBER, value);
    var method = TablesGrpc.getQueryMethod();
    var raw = method.toBuilder(new Verbatim(), method.getResponseMarshaller()).build();
    ManagedChannel channel =
        Grpc.newChannelBuilder(server.address().toString(), InsecureChannelCredentials.create())
            .build();
    try {
      assertThatThrownBy(
              () -> ClientCalls.blockingUnaryCall(channel, raw, CallOptions.DEFAULT, request))
          .hasMessageStartingWith("INVALID_ARGUMENT: the request is malformed");
    } finally {
      channel.shutdownNow();
    }
    tables.describe("t").orThrow();
  }

  private String refusalOf(Object value) {
    Outcome<?> outcome = tables.put("t", Map.of("k", "a", "n", 1, "v", value));
    assertThat(outcome).isInstanceOf(Outcome.Invalid.class);
    return ((Outcome.Invalid<?>) outcome).reason();
  }

  private String refusalOf(String attribute, AttributePath.Builder path) {
    var removal =
        AttributeChange.newBuilder().setAttribute(attribute).setPath(path).setRemove(true);
    Outcome<?> outcome = tables.update(update(removal).build());
    assertThat(outcome).isInstanceOf(Outcome.Invalid.class);
    return ((Outcome.Invalid<?>) outcome).reason();
  }

  private static UpdateItemRequest.Builder update(AttributeChange.Builder... changes) {
    var update = UpdateItemRequest.newBuilder().setTable("t").setKey(Items.key("a", 1));
    Arrays.stream(changes).forEach(update::addChanges);
    return update;
  }

  private static ByteString field(int number, ByteString content) throws IOException {
    byte[] head = new byte[10];
    CodedOutputStream out = CodedOutputStream.newInstance(head);
    out.writeTag(number, WireFormat.WIRETYPE_LENGTH_DELIMITED);
    out.writeUInt32NoTag(content.size());
    return ByteString.copyFrom(head, 0, out.getTotalBytesWritten()).concat(content);
  }

  private static final class Verbatim implements Marshaller<ByteString> {
    @Override
    public InputStream stream(ByteString bytes) {
      return bytes.newInput();
    }

    @Override
    public ByteString parse(InputStream in) {
      throw new UnsupportedOperationException();
    }
  }
}
