package chord.adapter.dynamodb.item;

import static java.nio.charset.StandardCharsets.UTF_8;

import chord.adapter.dynamodb.api.ApiRequest;
import chord.adapter.wire.Fingerprints;
import chord.core.id.Bytes;
import chord.core.transaction.Transaction.Token;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the tokens by which any node recognises a write that is sent again. */
final class Tokens {
  private static final int HASH_BYTES = 16;

  /** The name covers the request already, so there is no misuse for a fingerprint to show. */
  private static final Bytes NO_FINGERPRINT = Bytes.wrap(new byte[1]);

  private Tokens() {}

  /**
   * The token for one of a request's writes; null if the request has no invocation id. It depends
   * on the body too, so a client that gives one id to different requests has each carried out.
   */
  static @Nullable Token ofInvocation(ApiRequest request, int write) {
    if (request.invocationId() == null) {
      return null;
    }
    MessageDigest digest = Fingerprints.newDigest();
    digest.update(request.fingerprint().unwrap());
    add(digest, write + ":" + request.invocationId());
    return Token.unique(Arrays.copyOf(digest.digest(), HASH_BYTES), NO_FINGERPRINT);
  }

  /**
   * The token for a {@code ClientRequestToken}. An application may build the request anew for a
   * repeat, so the order of the names in its maps does not count.
   */
  static Token ofClient(String token, JsonNode parameters) {
    MessageDigest digest = Fingerprints.newDigest();
    add(digest, parameters);
    return new Token(Bytes.utf8("dynamodb:" + token), Bytes.wrap(digest.digest()));
  }

  private static void add(MessageDigest digest, JsonNode value) {
    add(digest, value.getNodeType() + ":" + value.size() + ":" + value.asText());
    if (value.isObject()) {
      value
          .propertyStream()
          .sorted(Map.Entry.comparingByKey())
          .forEachOrdered(
              member -> {
                add(digest, member.getKey());
                add(digest, member.getValue());
              });
    } else {
      value.forEach(element -> add(digest, element));
    }
  }

  private static void add(MessageDigest digest, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    digest.update(ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
    digest.update(bytes);
  }
}
