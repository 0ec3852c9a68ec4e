package chord.adapter.dynamodb.http;

import static chord.adapter.dynamodb.HttpTalk.head;
import static chord.adapter.dynamodb.HttpTalk.json;
import static chord.adapter.dynamodb.HttpTalk.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import chord.adapter.dynamodb.HttpTalk;
import chord.adapter.dynamodb.HttpTalk.Reply;
import chord.adapter.dynamodb.OneNodeFixture;
import chord.proto.HostPort;
import chord.server.ChordServer;
import chord.server.ServerConfig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HttpPortTest extends OneNodeFixture {
  private static final String LIST = request("ListTables", "{}");

  @Test
  void answersHaveAChecksumAndAnIdOfTheirOwn() throws IOException {
    Reply error = talk.call("DescribeTable", "{TableName: 'größe'}");
    Reply success = talk.ask(LIST);

    for (Reply reply : List.of(error, success)) {
      CRC32 crc = new CRC32();
      crc.update(reply.body().getBytes(UTF_8));
      assertThat(reply.headers())
          .containsEntry("x-amz-crc32", "" + crc.getValue())
          .containsEntry("content-type", "application/x-amz-json-1.0");
    }
    assertThat(error.headers().get("x-amzn-RequestId"))
        .isNotBlank()
        .isNotEqualTo(success.headers().get("x-amzn-RequestId"));
  }

  @Test
  void pipelinedRequestsAreAnsweredInOrderAlsoAfterTheClientsLastByte() throws IOException {
    for (int i = 0; i < 200; i++) {
      talk.send(request("DescribeTable", "{\"TableName\": \"none" + i + "\"}"))
          .send("GET / HTTP/1.1\r\nHost: localhost:" + i + "\r\n\r\n");
    }
    talk.endOutput();

    for (int i = 0; i < 200; i++) {
      assertThat(talk.read().error()).endsWith("Table: none" + i + " not found");
      assertThat(talk.read().body()).isEqualTo("healthy: localhost:" + i);
    }
    assertThat(talk.hasEnded()).isTrue();
  }

  @Test
  void chunkedBodyIsSentAfterContinue() throws IOException {
    String head = head("DescribeTable", "Transfer-Encoding: chunked", "Expect: 100-continue");

    assertThat(talk.ask(head).status()).isEqualTo(100);
    assertThat(talk.ask("5\r\n{\"Tab\r\n10\r\nleName\": \"none\"}\r\n0\r\n\r\n").error())
        .startsWith("400 ResourceNotFoundException");
  }

  @Test
  void connectionEndsIfTheClientAsks() throws IOException {
    talk.call("ListTables", "{}", "Connection: close").ok();

    assertThat(talk.hasEnded()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Host: localhost | Host: localhost\\nOrigin: https://example.com | 403",
        "Host: localhost | Host: localhost\\nOrigin: null | 403",
        "Host: localhost | Host: rebound.example.com:8000 | 403",
        "Host: localhost | Host: localhost.example.com | 403",
        "POST / HTTP/1.1 | OPTIONS / HTTP/1.1\\nOrigin: https://example.com | 403",
        "POST / HTTP/1.1 | OPTIONS / HTTP/1.1 | 405",
        "application/x-amz-json-1.0 | text/plain | 415",
        "X-Amz-Target | X-Other | 400",
        "Host: localhost | Host: localhost\\nContent-Encoding: gzip | 415"
      })
  void whatAWebPageCouldSendOrIsCompressedDoesNothing(String usual, String sent, int status)
      throws IOException {
    String create =
        request(
            "CreateTable",
            json("""
                {TableName: 'never', BillingMode: 'PAY_PER_REQUEST',
                 AttributeDefinitions: [{AttributeName: 'k', AttributeType: 'S'}],
                 KeySchema: [{AttributeName: 'k', KeyType: 'HASH'}]}""")
                .toString());

    Reply reply = talk.ask(create.replace(usual, sent.replace("\\n", "\r\n")));

    assertThat(reply.status()).isEqualTo(status);
    assertThat(reply.headers()).doesNotContainKey("Access-Control-Allow-Origin");
    assertThat(talk.ask(LIST).ok().path("TableNames")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1:8000", "[::1]:8000", "[::1]", "LOCALHOST", "db.localhost:1"})
  void namesThatNoStrangerControlsPass(String host) throws IOException {
    talk.ask(LIST.replace("localhost", host)).ok();
  }

  @Test
  void whatIsMissingIsRefusedByName() throws IOException {
    assertThat(talk.call("ExecuteStatement", "{}").error())
        .isEqualTo(
            "400 UnknownOperationException: chord does not support the operation ExecuteStatement");
    assertThat(talk.ask(LIST.replace("DynamoDB_", "DynamoDBStreams_")).error()).contains("Streams");
    assertThat(talk.call("ListTables", "{Colour: 1}").error()).endsWith("the parameter Colour");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "{", "[]", "{}{}", "{\"Limit\":\"1\"}", "{\"Limit\":1,\"Limit\":2}", "nul"})
  void badJsonLeavesTheConnectionUsable(String body) throws IOException {
    assertThat(talk.ask(request("ListTables", body)).error())
        .startsWith("400 SerializationException");
    talk.ask(LIST).ok();
  }

  @Test
  void bodyThatIsTooDeepOrWouldFillTheHeapIsRefused() throws IOException {
    assertThat(talk.ask(request("PutItem", "[".repeat(100_000))).error()).contains("Nesting");
    assertThat(talk.ask(request("PutItem", "\"" + "x".repeat(2 << 20) + "\"")).error())
        .contains("maximum allowed size");
    assertThat(talk.ask(request("PutItem", "[" + "{},".repeat(1 << 20) + "{}]")).error())
        .contains("too many values");
  }

  @Test
  void bodyThatIsTooLargeIsRefusedBeforeItIsSent() throws IOException {
    Reply reply = talk.ask(head("PutItem", "Content-Length: 16777217", "Expect: 100-continue"));

    assertThat(reply.status()).isEqualTo(413);
    assertThat(reply.headers()).containsEntry("Connection", "close");
  }

  @Test
  void chunkedBodyHasTheSameLimit() throws IOException {
    talk.send(head("PutItem", "Transfer-Encoding: chunked"));

    assertThat(talk.ask("1000001\r\n" + " ".repeat(0x1000001)).status()).isEqualTo(413);
  }

  @Test
  void healthCheckIsOnlyAtTheRoot() throws IOException {
    assertThat(talk.ask("GET /?from=balancer HTTP/1.1\r\n\r\n").status()).isEqualTo(200);
    assertThat(talk.ask("GET /metrics HTTP/1.1\r\n\r\n").status()).isEqualTo(404);
  }

  @Test
  void headWithTooManyHeadersIsRefused() throws IOException {
    assertThat(talk.ask("GET / HTTP/1.1\r\n" + "a:\r\n".repeat(101) + "\r\n").status())
        .isEqualTo(400);
  }

  @Test
  void nodeThatHasNotJoinedRefusesWithoutDenyingAnEarlierAttempt() throws IOException {
    try (ServerSocket silentSeed = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      HostPort seed = new HostPort("127.0.0.1", silentSeed.getLocalPort());
      try (ChordServer joining =
              ChordServer.start(ServerConfig.of(ANY_PORT, null, seed).withDynamoDb(ANY_PORT));
          HttpTalk early = new HttpTalk(joining.dynamoDbAddress().orElseThrow())) {
        String again = "amz-sdk-request: attempt=2; max=3";

        assertThat(early.ask("GET / HTTP/1.1\r\n\r\n").status()).isEqualTo(503);
        assertThat(early.call("PutItem", "{}").error()).contains("503", "not joined");
        assertThat(early.call("GetItem", "{}", again).status()).isEqualTo(503);
        assertThat(early.call("PutItem", "{}", again).status()).isEqualTo(500);
      }
    }
  }
}
