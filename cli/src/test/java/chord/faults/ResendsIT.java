package chord.faults;

import static org.assertj.core.api.Assertions.assertThat;

import chord.client.ChordClient;
import chord.client.ClientSettings;
import chord.faults.Nemesis.Fault;
import chord.proto.HostPort;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeDefinition;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.BillingMode;
import software.amazon.awssdk.services.dynamodb.model.DynamoDbException;
import software.amazon.awssdk.services.dynamodb.model.KeySchemaElement;
import software.amazon.awssdk.services.dynamodb.model.KeyType;
import software.amazon.awssdk.services.dynamodb.model.ReturnValue;
import software.amazon.awssdk.services.dynamodb.model.ScalarAttributeType;

/**
 * Concurrent ADD through AWS's SDK with its default retries, while nodes are killed and restarted.
 *
 * <p>Clients share a few items, but each counts in an attribute of its own, and takes a new one
 * after a call that failed. So its nth acknowledged call must return exactly n.
 */
class ResendsIT {
  private static final int NODES = 3;
  private static final int CLIENTS = 24;
  private static final int ITEMS = 6;
  private static final String TABLE = "counters";

  /** An attribute of one item. */
  private record Counter(String item, String name) {
    Map<String, AttributeValue> key() {
      return Map.of("k", AttributeValue.fromS(item));
    }
  }

  /** A counter's acknowledged calls, and whether a last one may have been added to them. */
  private record Count(int acknowledged, boolean oneInDoubt) {}

  @TempDir Path data;
  private final List<Server> servers = new ArrayList<>();
  private final ExecutorService threads = Executors.newFixedThreadPool(CLIENTS);
  private final Map<Counter, Count> counts = new ConcurrentHashMap<>();
  private volatile boolean stopped;

  @AfterEach
  void stop() {
    stopped = true;
    threads.shutdownNow();
    servers.forEach(Server::kill);
  }

  @Test
  void eachAcknowledgedAddCountsOnce() throws Exception {
    List<Host> hosts = Host.onLoopback(2 * NODES);
    List<HostPort> endpoints = hosts.stream().skip(NODES).map(Host::address).toList();
    startRing(hosts.subList(0, NODES), endpoints);
    Balancer balancer = new Balancer(endpoints);
    try (balancer;
        DynamoDbClient sdk = connect(endpoints.get(0), balancer);
        ChordClient admin =
            ChordClient.connect(ClientSettings.of(List.of(hosts.get(0).address())))) {
      Server.awaitHealthy(servers, admin);
      createTable(sdk);
      List<Future<?>> clients = new ArrayList<>();
      for (int i = 0; i < CLIENTS; i++) {
        int client = i;
        clients.add(threads.submit(() -> count(sdk, client)));
      }
      Long minutes = Long.getLong("faults.minutes");
      new Nemesis(servers, null, Duration.ofSeconds(2), new Random())
          .run(
              List.of(Fault.KILL_ONE),
              minutes == null ? Duration.ofSeconds(5) : Duration.ofMinutes(minutes));
      stopped = true;
      for (Future<?> client : clients) {
        client.get();
      }
      counts.forEach((counter, count) -> assertStored(sdk, counter, count));
    }
    int acknowledged = counts.values().stream().mapToInt(Count::acknowledged).sum();
    long failed = counts.values().stream().filter(Count::oneInDoubt).count();
    System.out.printf(
        "%s calls acknowledged, %s failed, %s resends%n", acknowledged, failed, balancer.resends);
    assertThat(acknowledged).isGreaterThan(100);
    assertThat(balancer.resends.get()).isPositive();
    servers.forEach(Server::assertLoggedNoError);
  }

  private void startRing(List<Host> hosts, List<HostPort> endpoints) throws IOException {
    Path logs = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "faults-");
    for (Host host : hosts) {
      List<String> options =
          new ArrayList<>(
              List.of("--positions", "2", "--dynamodb", endpoints.get(servers.size()).toString()));
      if (!servers.isEmpty()) {
        options.addAll(List.of("--join", hosts.get(0).address().toString()));
      }
      servers.add(new Server(host, data, logs, options));
    }
    servers.forEach(Server::awaitReady);
  }

  private static DynamoDbClient connect(HostPort endpoint, SdkHttpClient http) {
    return DynamoDbClient.builder()
        .endpointOverride(URI.create("http://" + endpoint))
        .region(Region.US_EAST_1)
        .credentialsProvider(
            StaticCredentialsProvider.create(AwsBasicCredentials.create("test", "test")))
        .httpClient(http)
        .build();
  }

  private static void createTable(DynamoDbClient sdk) {
    sdk.createTable(
        table ->
            table
                .tableName(TABLE)
                .billingMode(BillingMode.PAY_PER_REQUEST)
                .attributeDefinitions(
                    AttributeDefinition.builder()
                        .attributeName("k")
                        .attributeType(ScalarAttributeType.S)
                        .build())
                .keySchema(
                    KeySchemaElement.builder().attributeName("k").keyType(KeyType.HASH).build()));
  }

  private void count(DynamoDbClient sdk, int client) {
    for (int failures = 0; !stopped; failures++) {
      Counter counter = new Counter("item" + client % ITEMS, "c" + client + "_" + failures);
      int acknowledged = 0;
      try {
        while (!stopped) {
          assertThat(add(sdk, counter)).as("%s", counter).isEqualTo(++acknowledged);
        }
        counts.put(counter, new Count(acknowledged, false));
      } catch (SdkClientException noAnswer) {
        counts.put(counter, new Count(acknowledged, true));
      } catch (DynamoDbException error) {
        // A 503 promises that none of the attempts has written.
        counts.put(counter, new Count(acknowledged, error.statusCode() != 503));
      }
    }
  }

  private static int add(DynamoDbClient sdk, Counter counter) {
    Map<String, AttributeValue> updated =
        sdk.updateItem(
                update ->
                    update
                        .tableName(TABLE)
                        .key(counter.key())
                        .updateExpression("ADD " + counter.name() + " :one")
                        .expressionAttributeValues(Map.of(":one", AttributeValue.fromN("1")))
                        .returnValues(ReturnValue.UPDATED_NEW))
            .attributes();
    return valueIn(updated, counter);
  }

  private static void assertStored(DynamoDbClient sdk, Counter counter, Count count) {
    assertThat(valueIn(sdk.getItem(get -> get.tableName(TABLE).key(counter.key())).item(), counter))
        .as("%s after %s", counter, count)
        .isBetween(count.acknowledged(), count.acknowledged() + (count.oneInDoubt() ? 1 : 0));
  }

  private static int valueIn(Map<String, AttributeValue> item, Counter counter) {
    return Integer.parseInt(item.getOrDefault(counter.name(), AttributeValue.fromN("0")).n());
  }
}
