package chord.adapter.dynamodb.item;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import chord.client.ChordClient;
import chord.client.ClientSettings;
import chord.core.Settings;
import chord.proto.HostPort;
import chord.server.ChordServer;
import chord.server.ServerConfig;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Three nodes in memory and a relay, called over plain HTTP so that a test decides every header.
 */
final class ItemRing implements AutoCloseable {
  /** It leads no range, so it hears of a table's changes only when a request runs into them. */
  static final int RELAY = 3;

  private static final HostPort ANY_PORT = new HostPort("127.0.0.1", 0);
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES, JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
          .build();

  /** What a node answered. */
  record Reply(int status, JsonNode body) {
    JsonNode ok() {
      assertThat(status).as("%s", body).isEqualTo(200);
      return body;
    }

    /** The error's name and message. */
    String error() {
      assertThat(status).as("%s", body).isEqualTo(400);
      return body.path("__type").asText().replaceAll(".*#", "")
          + ": "
          + body.path("message").asText();
    }
  }

  private final List<ChordServer> servers = new ArrayList<>();
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  ItemRing() {
    servers.add(ChordServer.start(config(2)));
    HostPort seed = servers.get(0).address();
    while (servers.size() <= RELAY) {
      servers.add(ChordServer.start(config(servers.size() == RELAY ? 0 : 2, seed)));
    }
    servers.forEach(ChordServer::awaitReady);
    try (ChordClient client = ChordClient.connect(ClientSettings.of(List.of(seed)))) {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () -> client.describe().orThrow(),
              ring -> ring.getHealthy() && ring.getNodesCount() >= RELAY);
    }
  }

  private static ServerConfig config(int positions, HostPort... seeds) {
    return ServerConfig.of(ANY_PORT, null, seeds)
        .withSettings(Settings.builder().positions(positions).build())
        .withDynamoDb(ANY_PORT);
  }

  /** Reads JSON whose names need no quotes, and whose strings may have single ones. */
  static JsonNode json(String text) {
    try {
      return JSON.readTree(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A first attempt through the first node, as an SDK makes it. */
  Reply call(String operation, String body) {
    return send(0, UUID.randomUUID().toString(), operation, body).join();
  }

  CompletableFuture<Reply> send(
      int node, @Nullable String invocationId, String operation, String body) {
    HostPort address = servers.get(node).dynamoDbAddress().orElseThrow();
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://" + address + "/"))
            .header("Content-Type", "application/x-amz-json-1.0")
            .header("X-Amz-Target", "DynamoDB_20120810." + operation)
            .header(
                "Authorization",
                "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/dynamodb/aws4_request, SignedHeaders=host, Signature=0")
            .POST(HttpRequest.BodyPublishers.ofString(json(body).toString()));
    if (invocationId != null) {
      request.header("amz-sdk-invocation-id", invocationId);
    }
    return http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
        .thenApply(response -> new Reply(response.statusCode(), json(response.body())));
  }

  /** Its key is the string k. */
  void createTable(String name) {
    call(
            "CreateTable",
            """
            {TableName: '%s', BillingMode: 'PAY_PER_REQUEST',
             AttributeDefinitions: [{AttributeName: 'k', AttributeType: 'S'}],
             KeySchema: [{AttributeName: 'k', KeyType: 'HASH'}]}"""
                .formatted(name))
        .ok();
  }

  /**
   * Its key is the string k and the number n. The global index "byG" on the string g includes the
   * attribute shown, and the local index "byL" on the number l has only keys.
   */
  void createIndexedTable(String name) {
    createIndexedTable(name, "shown");
  }

  void createIndexedTable(String name, String included) {
    call(
            "CreateTable",
            """
            {TableName: '%s', BillingMode: 'PAY_PER_REQUEST',
             AttributeDefinitions: [
               {AttributeName: 'k', AttributeType: 'S'}, {AttributeName: 'n', AttributeType: 'N'},
               {AttributeName: 'g', AttributeType: 'S'}, {AttributeName: 'l', AttributeType: 'N'}],
             KeySchema: [{AttributeName: 'k', KeyType: 'HASH'}, {AttributeName: 'n', KeyType: 'RANGE'}],
             GlobalSecondaryIndexes: [{IndexName: 'byG',
               KeySchema: [{AttributeName: 'g', KeyType: 'HASH'}],
               Projection: {ProjectionType: 'INCLUDE', NonKeyAttributes: ['%s']}}],
             LocalSecondaryIndexes: [{IndexName: 'byL',
               KeySchema: [{AttributeName: 'k', KeyType: 'HASH'}, {AttributeName: 'l', KeyType: 'RANGE'}],
               Projection: {ProjectionType: 'KEYS_ONLY'}}]}"""
                .formatted(name, included))
        .ok();
  }

  void put(String table, String item) {
    call("PutItem", "{TableName: '%s', Item: %s}".formatted(table, item)).ok();
  }

  /** The item whose key is this string; a missing node if there is none. */
  JsonNode get(String table, String key) {
    return call("GetItem", "{TableName: '%s', Key: {k: {S: '%s'}}}".formatted(table, key))
        .ok()
        .path("Item");
  }

  @Override
  public void close() {
    servers.forEach(ChordServer::stop);
    servers.forEach(ChordServer::close);
  }
}
