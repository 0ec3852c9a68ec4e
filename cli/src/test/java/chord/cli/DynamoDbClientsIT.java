package chord.cli;

import static chord.Programs.PYTHON;
import static chord.Programs.assumeRuns;
import static chord.Programs.outputOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static software.amazon.awssdk.enhanced.dynamodb.extensions.VersionedRecordExtension.AttributeTags.versionAttribute;
import static software.amazon.awssdk.enhanced.dynamodb.mapper.StaticAttributeTags.primaryPartitionKey;
import static software.amazon.awssdk.enhanced.dynamodb.mapper.StaticAttributeTags.secondaryPartitionKey;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromN;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromSs;

import chord.core.Settings;
import chord.proto.HostPort;
import chord.server.ChordServer;
import chord.server.ServerConfig;
import com.amazonaws.services.dynamodbv2.AcquireLockOptions;
import com.amazonaws.services.dynamodbv2.AmazonDynamoDBLockClient;
import com.amazonaws.services.dynamodbv2.AmazonDynamoDBLockClientOptions;
import com.amazonaws.services.dynamodbv2.CreateDynamoDBTableOptions;
import com.amazonaws.services.dynamodbv2.LockItem;
import com.amazonaws.services.dynamodbv2.model.LockCurrentlyUnavailableException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbEnhancedClient;
import software.amazon.awssdk.enhanced.dynamodb.DynamoDbTable;
import software.amazon.awssdk.enhanced.dynamodb.Key;
import software.amazon.awssdk.enhanced.dynamodb.TableSchema;
import software.amazon.awssdk.enhanced.dynamodb.model.QueryConditional;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.ProvisionedThroughput;
import software.amazon.awssdk.services.dynamodb.model.ResourceNotFoundException;
import software.amazon.awssdk.services.dynamodb.model.TableDescription;
import software.amazon.awssdk.services.dynamodb.model.TransactionCanceledException;

/**
 * AWS's own clients, unchanged, on one ring of three. Each of a test's clients has its own node.
 */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DynamoDbClientsIT extends Shell {
  private static final List<ChordServer> RING = new ArrayList<>();
  private static final List<DynamoDbClient> SDKS = new ArrayList<>();

  /** What the enhanced client maps an item to. */
  private static final class Account {
    String id;
    String city;
    Long version;

    Account() {}

    Account(String id, String city) {
      this.id = id;
      this.city = city;
    }
  }

  private static final TableSchema<Account> ACCOUNTS =
      TableSchema.builder(Account.class)
          .newItemSupplier(Account::new)
          .addAttribute(
              String.class,
              id ->
                  id.name("id")
                      .getter(a -> a.id)
                      .setter((a, v) -> a.id = v)
                      .tags(primaryPartitionKey()))
          .addAttribute(
              String.class,
              city ->
                  city.name("city")
                      .getter(a -> a.city)
                      .setter((a, v) -> a.city = v)
                      .tags(secondaryPartitionKey("byCity")))
          .addAttribute(
              Long.class,
              version ->
                  version
                      .name("version")
                      .getter(a -> a.version)
                      .setter((a, v) -> a.version = v)
                      .tags(versionAttribute()))
          .build();

  @BeforeAll
  static void startRing(@TempDir Path data) {
    for (int i = 0; i < 3; i++) {
      HostPort[] seeds = RING.stream().map(ChordServer::address).toArray(HostPort[]::new);
      RING.add(
          ChordServer.start(
              ServerConfig.of(RingFixture.ANY_PORT, data.resolve("node" + i), seeds)
                  .withSettings(Settings.builder().positions(4).build())
                  .withDynamoDb(RingFixture.ANY_PORT)));
      SDKS.add(
          DynamoDbClient.builder()
              .endpointOverride(URI.create(url(i)))
              .region(Region.US_EAST_1)
              .credentialsProvider(
                  StaticCredentialsProvider.create(AwsBasicCredentials.create("any", "any")))
              .build());
    }
    RING.forEach(ChordServer::awaitReady);
    new DynamoDbClientsIT().onRing("ring", "--wait", "60s", "--expect-nodes", "3");
  }

  @AfterAll
  static void stopRing() {
    SDKS.forEach(DynamoDbClient::close);
    RingFixture.stop(RING);
  }

  @Test
  void sdkAndCommandLineSeeTheSameTables() {
    DynamoDbClient sdk = SDKS.get(1);
    onRing("table", "create", "chat", "--partition-key", "who", "--sort-key", "at:number");
    onRing("table", "create", "ab", "--partition-key", "k");
    onRing("table", "add-index", "chat", "byRoom", "--partition-key", "room", "--wait");
    onRing("table", "put", "chat", "{\"who\": \"ada\", \"at\": 1, \"room\": \"lobby\"}");

    TableDescription chat = sdk.describeTable(table -> table.tableName("chat")).table();
    assertThat(chat.globalSecondaryIndexes().get(0).indexStatusAsString()).isEqualTo("ACTIVE");
    assertThat(sdk.listTables().tableNames()).contains("chat").doesNotContain("ab");
    sdk.updateItem(
        update ->
            update
                .tableName("chat")
                .key(Map.of("who", fromS("bob"), "at", fromN("2")))
                .updateExpression("SET room = :room ADD seen :by")
                .expressionAttributeValues(
                    Map.of(":room", fromS("lobby"), ":by", fromSs(List.of("ada")))));
    assertThat(onRing("table", "get", "chat", "bob", "2")).contains("lobby", "ada");
    assertThat(
            SDKS.get(2)
                .queryPaginator(
                    query ->
                        query
                            .tableName("chat")
                            .indexName("byRoom")
                            .keyConditionExpression("room = :room")
                            .expressionAttributeValues(Map.of(":room", fromS("lobby")))
                            .limit(1))
                .items())
        .extracting(item -> item.get("who").s())
        .containsExactlyInAnyOrder("ada", "bob");

    sdk.deleteTable(table -> table.tableName("chat"));
    assertThatThrownBy(() -> SDKS.get(2).scan(scan -> scan.tableName("chat")))
        .isInstanceOf(ResourceNotFoundException.class);
  }

  @Test
  void enhancedClientKeepsVersionsAndIndexes() {
    DynamoDbEnhancedClient client =
        DynamoDbEnhancedClient.builder().dynamoDbClient(SDKS.get(0)).build();
    DynamoDbTable<Account> accounts = client.table("accounts", ACCOUNTS);
    accounts.createTable();
    accounts.putItem(new Account("ada", "London"));
    Account stale = accounts.getItem(key("ada"));
    stale.city = "Turin";

    assertThat(accounts.updateItem(stale).version).isEqualTo(stale.version + 1);
    assertThatThrownBy(() -> accounts.updateItem(stale))
        .isInstanceOf(ConditionalCheckFailedException.class);
    Account bob = new Account("bob", "Turin");
    assertThatThrownBy(
            () ->
                client.transactWriteItems(
                    both -> both.addPutItem(accounts, bob).addPutItem(accounts, stale)))
        .isInstanceOfSatisfying(
            TransactionCanceledException.class,
            cancelled ->
                assertThat(cancelled.cancellationReasons())
                    .extracting(reason -> reason.code())
                    .containsExactly("None", "ConditionalCheckFailed"));
    client.transactWriteItems(one -> one.addPutItem(accounts, bob));
    assertThat(accounts.index("byCity").query(QueryConditional.keyEqualTo(key("Turin"))))
        .flatExtracting(page -> page.items())
        .extracting(account -> account.id)
        .containsExactlyInAnyOrder("ada", "bob");
  }

  @Test
  void lockClientExcludesOthersUntilTheLockIsReleased() throws IOException, InterruptedException {
    ProvisionedThroughput units =
        ProvisionedThroughput.builder().readCapacityUnits(1L).writeCapacityUnits(1L).build();
    AmazonDynamoDBLockClient.createLockTableInDynamoDB(
        CreateDynamoDBTableOptions.builder(SDKS.get(0), units, "locks").build());
    AcquireLockOptions now =
        AcquireLockOptions.builder("leader").withShouldSkipBlockingWait(true).build();
    try (AmazonDynamoDBLockClient one = lockClient(1);
        AmazonDynamoDBLockClient two = lockClient(2)) {
      LockItem lock = one.acquireLock(now);
      lock.sendHeartBeat();

      assertThatThrownBy(() -> two.acquireLock(now))
          .isInstanceOf(LockCurrentlyUnavailableException.class);
      assertThat(one.releaseLock(lock)).isTrue();
      assertThat(two.acquireLock(now).getOwnerName()).isEqualTo("owner2");
    }
  }

  @Test
  void boto3WorksUnchanged() throws IOException, InterruptedException {
    assumeRuns("python3-boto3", PYTHON, "-c", "import boto3");

    assertThat(outputOf(PYTHON, "src/test/resources/use_boto3.py", url(2))).endsWith("done\n");
  }

  /** The output of a command that must succeed. */
  private String onRing(String... command) {
    environment.put("CHORD_PEER", RING.get(0).address().toString());
    Run run = chord(command);
    assertThat(run.exit()).as(run.err()).isZero();
    return run.bytes().toStringUtf8();
  }

  private static AmazonDynamoDBLockClient lockClient(int node) {
    return new AmazonDynamoDBLockClient(
        AmazonDynamoDBLockClientOptions.builder(SDKS.get(node), "locks")
            .withOwnerName("owner" + node)
            .withLeaseDuration(600L)
            .withCreateHeartbeatBackgroundThread(false)
            .build());
  }

  private static Key key(String partition) {
    return Key.builder().partitionValue(partition).build();
  }

  private static String url(int node) {
    return "http://" + RING.get(node).dynamoDbAddress().orElseThrow();
  }
}
