package chord.faults;

import chord.proto.HostPort;
import java.io.IOException;
import java.net.ConnectException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;

/**
 * Stands for a load balancer. It sends each attempt to the next node, and passes over one that
 * refuses the connection. It also loses some answers, since few kills hit a write that is done but
 * not yet answered.
 */
final class Balancer implements SdkHttpClient {
  private static final int LOSE_ONE_IN = 20;

  final AtomicInteger resends = new AtomicInteger();
  private final SdkHttpClient http = Apache5HttpClient.create();
  private final AtomicInteger turns = new AtomicInteger();
  private final List<HostPort> endpoints;

  Balancer(List<HostPort> endpoints) {
    this.endpoints = endpoints;
  }

  @Override
  public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
    if (!request
        .httpRequest()
        .firstMatchingHeader("amz-sdk-request")
        .orElseThrow()
        .startsWith("attempt=1;")) {
      resends.incrementAndGet();
    }
    return new ExecutableHttpRequest() {
      @Override
      public HttpExecuteResponse call() throws IOException {
        int turn = turns.getAndIncrement();
        try {
          return send(request, turn);
        } catch (ConnectException down) {
          return send(request, turn + 1);
        }
      }

      @Override
      public void abort() {} // The SDK aborts only on timeouts, and none is set.
    };
  }

  private HttpExecuteResponse send(HttpExecuteRequest request, int turn) throws IOException {
    SdkHttpRequest moved =
        request.httpRequest().toBuilder()
            .port(endpoints.get(turn % endpoints.size()).port())
            .build();
    HttpExecuteResponse response =
        http.prepareRequest(
                HttpExecuteRequest.builder()
                    .request(moved)
                    .contentStreamProvider(request.contentStreamProvider().orElseThrow())
                    .build())
            .call();
    if (turn % LOSE_ONE_IN == LOSE_ONE_IN - 1) {
      response.responseBody().orElseThrow().close();
      throw new IOException("the answer was lost");
    }
    return response;
  }

  @Override
  public void close() {
    http.close();
  }
}
