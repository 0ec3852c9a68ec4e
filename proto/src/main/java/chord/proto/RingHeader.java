package chord.proto;

import io.grpc.Metadata;

/**
 * The request header in which a caller names the ring that it means. A node of another ring refuses
 * the call before it reads the request.
 */
public final class RingHeader {
  public static final Metadata.Key<String> KEY =
      Metadata.Key.of("chord-ring", Metadata.ASCII_STRING_MARSHALLER);

  private RingHeader() {}
}
