package chord.tls;

import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.net.ssl.X509TrustManager;

/**
 * Lets any certificate from the ring's CA call, and only a node's serve. It is an extended trust
 * manager because a plain one would be wrapped in a check of host names.
 */
final class RingTrust extends X509ExtendedTrustManager {
  /** The message completes a sentence about the certificate. */
  static final class Rejection extends CertificateException {
    Rejection(String fault) {
      super(fault);
    }
  }

  private final X509TrustManager pkix;

  RingTrust(List<X509Certificate> authorities) throws GeneralSecurityException, IOException {
    KeyStore anchors = KeyStore.getInstance(KeyStore.getDefaultType());
    anchors.load(null, null);
    for (X509Certificate authority : authorities) {
      anchors.setCertificateEntry("ca-" + anchors.size(), authority);
    }
    TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
    factory.init(anchors);
    pkix = (X509TrustManager) factory.getTrustManagers()[0];
  }

  static Optional<String> dateFault(X509Certificate certificate) {
    Instant now = Instant.now();
    Instant from = certificate.getNotBefore().toInstant();
    Instant until = certificate.getNotAfter().toInstant();
    if (now.isAfter(until)) {
      return Optional.of("expired at " + until);
    }
    return now.isBefore(from) ? Optional.of("is not valid before " + from) : Optional.empty();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType) throws Rejection {
    try {
      pkix.checkClientTrusted(chain, authType);
    } catch (CertificateException e) {
      throw explain(chain, e);
    }
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws Rejection {
    checkClientTrusted(chain, authType);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws Rejection {
    checkClientTrusted(chain, authType);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType) throws Rejection {
    if (Role.of(chain[0]) != Role.NODE) {
      throw new Rejection("is not a node's: its subject lacks OU=" + Role.NODE_UNIT);
    }
    try {
      pkix.checkServerTrusted(chain, authType);
    } catch (CertificateException e) {
      throw explain(chain, e);
    }
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
      throws Rejection {
    checkServerTrusted(chain, authType);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
      throws Rejection {
    checkServerTrusted(chain, authType);
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return pkix.getAcceptedIssuers();
  }

  private static Rejection explain(X509Certificate[] chain, CertificateException refusal) {
    // A fault in the path comes with a cause; one in the key usage does not.
    String fault =
        refusal.getCause() != null
            ? "is not signed by the CA in " + Identity.AUTHORITY_FILE
            : "cannot be used: " + refusal.getMessage();
    return new Rejection(
        Arrays.stream(chain).flatMap(link -> dateFault(link).stream()).findFirst().orElse(fault));
  }
}
