package chord.adapter.dynamodb.item;

import static java.nio.charset.StandardCharsets.UTF_8;

import chord.adapter.dynamodb.api.ApiRequest;
import chord.core.id.Bytes;
import chord.core.transaction.Transaction.Token;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes the tokens by which any node recognises a write that is sent again. */
final class Tokens {
  /** A name that begins so is never given to another transaction, as the core may assume. */
  private static final byte[] UNIQUE = "random:".getBytes(UTF_8);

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
    MessageDigest digest = sha256();
    digest.update(request.fingerprint().unwrap());
    add(digest, write + ":" + request.invocationId());
    ByteBuffer name = ByteBuffer.allocate(UNIQUE.length + HASH_BYTES);
    name.put(UNIQUE).put(digest.digest(), 0, HASH_BYTES);
    return new Token(Bytes.wrap(name.array()), NO_FINGERPRINT);
  }

  /**
   * The token for a {@code ClientRequestToken}. An application may build the request anew for a
   * repeat, so the order of the names in its maps does not count.
   */
  static Token ofClient(String token, JsonNode parameters) {
    MessageDigest digest = sha256();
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

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }
}
