package chord.adapter.dynamodb.api;

import chord.core.id.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * One call of an operation.
 *
 * @param invocationId what an SDK gives to all its attempts at one call; null if there is none
 * @param fingerprint the SHA-256 of the operation's name and the body
 * @param region the one that the client has signed for, which matters only in ARNs
 */
public record ApiRequest(
    Members body, @Nullable String invocationId, Bytes fingerprint, String region) {}
