package chord.adapter.dynamodb.http;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.ApiRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the headers of a call say.
 *
 * @param operation as the client names it, so perhaps not one that exists
 * @param length of the body; 0 if it is chunked
 * @param attempt 0 if the client does not say
 */
record RequestHead(
    String operation,
    long length,
    @Nullable String invocationId,
    int attempt,
    String region,
    String host) {
  static final String CONTENT_TYPE = "application/x-amz-json-1.0";

  private static final String TARGET_PREFIX = "DynamoDB_20120810.";
  private static final String USUAL_REGION = "us-east-1";
  private static final int MOST_CHARS = 128;
  private static final Pattern ATTEMPT = Pattern.compile("attempt=(\\d{1,9})");
  private static final Pattern REGION = Pattern.compile("/\\d{8}/([\\w-]{1,64})/dynamodb/");

  /** Throws an {@link ApiException} for a request that is no call of the API. */
  static RequestHead of(HttpRequest request) {
    HttpHeaders headers = request.headers();
    if (!request.method().equals(HttpMethod.POST)) {
      throw unknownOperation(405, "This is a DynamoDB endpoint. Its operations are sent by POST.");
    }
    String target = headers.get("X-Amz-Target", "");
    if (!target.startsWith(TARGET_PREFIX)) {
      throw unknownOperation(
          400,
          target.startsWith("DynamoDBStreams_")
              ? "chord does not support DynamoDB Streams: " + brief(target)
              : "The header X-Amz-Target must be " + TARGET_PREFIX + "<Operation>");
    }
    String type = String.valueOf(HttpUtil.getMimeType(request)).strip();
    if (!type.equalsIgnoreCase(CONTENT_TYPE) && !type.equalsIgnoreCase("application/json")) {
      throw unsupportedMedia("The Content-Type must be " + CONTENT_TYPE);
    }
    if (!headers.get(HttpHeaderNames.CONTENT_ENCODING, "identity").equalsIgnoreCase("identity")
        || !headers.get(HttpHeaderNames.TRANSFER_ENCODING, "chunked").equalsIgnoreCase("chunked")) {
      throw unsupportedMedia("chord does not support compressed requests. Send the JSON as it is.");
    }
    String invocationId = headers.get("amz-sdk-invocation-id", "");
    if (invocationId.length() > MOST_CHARS) {
      throw ApiException.validation(
          "The header amz-sdk-invocation-id is longer than " + MOST_CHARS + " characters");
    }
    return new RequestHead(
        brief(target.substring(TARGET_PREFIX.length())),
        HttpUtil.getContentLength(request, 0L),
        invocationId.isEmpty() ? null : invocationId,
        Integer.parseInt(find(ATTEMPT, headers.get("amz-sdk-request", ""), "0")),
        find(REGION, headers.get(HttpHeaderNames.AUTHORIZATION, ""), USUAL_REGION),
        brief(headers.get(HttpHeaderNames.HOST, "")));
  }

  static ApiException unknownOperation(int status, String message) {
    return ApiException.ofProtocol(status, "UnknownOperationException", message);
  }

  /** Whether an earlier attempt at this call may have written something. */
  boolean isResentWrite() {
    return ApiRequest.mayBeResend(invocationId, attempt)
        && !operation.matches("(Batch|Transact)?Get.*|Query|Scan|(Describe|List).*");
  }

  private static ApiException unsupportedMedia(String message) {
    return ApiException.ofProtocol(415, "SerializationException", message);
  }

  private static String find(Pattern pattern, String header, String absent) {
    Matcher found = pattern.matcher(header);
    return found.find() ? found.group(1) : absent;
  }

  private static String brief(String text) {
    return text.substring(0, Math.min(text.length(), MOST_CHARS));
  }
}
