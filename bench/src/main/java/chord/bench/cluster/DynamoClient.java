package chord.bench.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromB;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromN;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.fromS;

import chord.bench.report.Workload;
import chord.load.Dataset;
import chord.load.Load;
import chord.load.Result;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.http.async.SdkAsyncHttpClient;
import software.amazon.awssdk.http.nio.netty.NettyNioAsyncHttpClient;
import software.amazon.awssdk.http.nio.netty.ProxyConfiguration;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbAsyncClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeDefinition;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.BillingMode;
import software.amazon.awssdk.services.dynamodb.model.KeySchemaElement;
import software.amazon.awssdk.services.dynamodb.model.KeyType;
import software.amazon.awssdk.services.dynamodb.model.ScalarAttributeType;

/**
 * AWS's Java SDK, on servers of DynamoDB's API. Each request goes to any of them, as it would
 * through a load balancer. The SDK retries as it does for any application.
 */
final class DynamoClient {
  private static final String VALUES = "values";
  private static final String COUNTERS = "counters";
  private static final String MESSAGES = "messages";

  private static final int IN_FLIGHT = 64;
  private static final int COUNTER_KEYS = 1000;
  private static final int PARTITIONS = 100;
  private static final int PARTITION_ITEMS = 50;
  private static final int PAGE = 20;

  private final SdkAsyncHttpClient http =
      NettyNioAsyncHttpClient.builder()
          .maxConcurrency(IN_FLIGHT)
          .proxyConfiguration(
              ProxyConfiguration.builder()
                  .useEnvironmentVariableValues(false)
                  .useSystemPropertyValues(false)
                  .build())
          .build();
  private final List<DynamoDbAsyncClient> servers;

  private DynamoClient(List<String> addresses) {
    servers = addresses.stream().map(this::sdkFor).toList();
  }

  /** Creates the tables, and fills the one that is queried. */
  static Client connect(List<String> addresses) throws IOException, InterruptedException {
    DynamoClient client = new DynamoClient(addresses);
    try {
      client.create(VALUES, false);
      client.create(COUNTERS, false);
      client.create(MESSAGES, true);
      client.fillMessages();
    } catch (IOException | RuntimeException e) {
      client.close();
      throw e;
    }
    return new Client(
        client::put,
        client::get,
        Map.of(Workload.ADD_64, n -> client.add(), Workload.QUERY_64, n -> client.query()),
        client::close);
  }

  /** Nothing is left for the SDK to look up, in the user's settings or on the network. */
  private DynamoDbAsyncClient sdkFor(String address) {
    return DynamoDbAsyncClient.builder()
        .endpointOverride(URI.create("http://" + address))
        .region(Region.US_EAST_1)
        .defaultsMode(DefaultsMode.STANDARD)
        .credentialsProvider(
            StaticCredentialsProvider.create(AwsBasicCredentials.create("bench", "bench")))
        .httpClient(http)
        .build();
  }

  private void create(String table, boolean sorted) {
    List<AttributeDefinition> types = new ArrayList<>(List.of(type("id", ScalarAttributeType.S)));
    List<KeySchemaElement> key = new ArrayList<>(List.of(keyPart("id", KeyType.HASH)));
    if (sorted) {
      types.add(type("sent", ScalarAttributeType.N));
      key.add(keyPart("sent", KeyType.RANGE));
    }
    DynamoDbAsyncClient server = any();
    server
        .createTable(
            create ->
                create
                    .tableName(table)
                    .attributeDefinitions(types)
                    .keySchema(key)
                    .billingMode(BillingMode.PAY_PER_REQUEST))
        .join();
    server.waiter().waitUntilTableExists(describe -> describe.tableName(table)).join();
  }

  private void fillMessages() throws IOException, InterruptedException {
    Dataset data = new Dataset("", 100);
    int count = PARTITIONS * PARTITION_ITEMS;
    Load load =
        Load.sweep(
            count,
            IN_FLIGHT,
            n ->
                put(
                    MESSAGES,
                    Map.of(
                        "id", fromS("user" + n % PARTITIONS),
                        "sent", number(n / PARTITIONS),
                        "body", binary(data.value()))));
    load.await(Duration.ofMinutes(2));
    Result result = load.finish(Duration.ofSeconds(15));
    if (result.ops() < count) {
      throw new IOException("could not write the messages: " + Loads.reason(result));
    }
  }

  private CompletableFuture<?> put(byte[] key, byte[] value) {
    return put(VALUES, Map.of("id", text(key), "body", binary(value)));
  }

  private CompletableFuture<?> put(String table, Map<String, AttributeValue> item) {
    return any().putItem(put -> put.tableName(table).item(item));
  }

  private CompletableFuture<?> get(byte[] key) {
    return any()
        .getItem(get -> get.tableName(VALUES).key(Map.of("id", text(key))).consistentRead(true))
        .thenAccept(answer -> expect(answer.hasItem(), "a get found no item"));
  }

  private CompletableFuture<?> add() {
    return any()
        .updateItem(
            update ->
                update
                    .tableName(COUNTERS)
                    .key(Map.of("id", fromS("counter" + below(COUNTER_KEYS))))
                    .updateExpression("ADD hits :one")
                    .expressionAttributeValues(Map.of(":one", number(1))));
  }

  /** One page of a partition, from a random place that leaves enough. */
  private CompletableFuture<?> query() {
    Map<String, AttributeValue> values =
        Map.of(
            ":id", fromS("user" + below(PARTITIONS)),
            ":from", number(below(PARTITION_ITEMS - PAGE)));
    return any()
        .query(
            query ->
                query
                    .tableName(MESSAGES)
                    .keyConditionExpression("id = :id AND sent >= :from")
                    .expressionAttributeValues(values)
                    .consistentRead(true)
                    .limit(PAGE))
        .thenAccept(page -> expect(page.items().size() == PAGE, "a query gave a short page"));
  }

  private void close() {
    servers.forEach(DynamoDbAsyncClient::close);
    http.close();
  }

  private DynamoDbAsyncClient any() {
    return servers.get(below(servers.size()));
  }

  private static int below(int bound) {
    return ThreadLocalRandom.current().nextInt(bound);
  }

  private static void expect(boolean holds, String fault) {
    if (!holds) {
      throw new IllegalStateException(fault);
    }
  }

  private static AttributeDefinition type(String attribute, ScalarAttributeType type) {
    return AttributeDefinition.builder().attributeName(attribute).attributeType(type).build();
  }

  private static KeySchemaElement keyPart(String attribute, KeyType type) {
    return KeySchemaElement.builder().attributeName(attribute).keyType(type).build();
  }

  private static AttributeValue text(byte[] utf8) {
    return fromS(new String(utf8, UTF_8));
  }

  private static AttributeValue number(long value) {
    return fromN(Long.toString(value));
  }

  private static AttributeValue binary(byte[] value) {
    return fromB(SdkBytes.fromByteArrayUnsafe(value));
  }
}
