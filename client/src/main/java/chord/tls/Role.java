package chord.tls;

import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.Locale;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;

/** What a certificate from the ring's CA may do. */
public enum Role {
  /** Reads and writes data. */
  CLIENT,
  /** Also serves, speaks the peer protocol, and administers. */
  NODE;

  /**
   * The organizational unit that marks a node's subject. Key usage would not do: many CAs allow
   * every certificate to serve.
   */
  public static final String NODE_UNIT = "chord-node";

  /** The role that a certificate claims, which counts only once its chain is trusted. */
  public static Role of(X509Certificate certificate) {
    X500Name subject = X500Name.getInstance(certificate.getSubjectX500Principal().getEncoded());
    boolean marked =
        Arrays.stream(subject.getRDNs())
            .flatMap(part -> Arrays.stream(part.getTypesAndValues()))
            .anyMatch(
                field ->
                    field.getType().equals(BCStyle.OU)
                        && field.getValue() instanceof ASN1String unit
                        && unit.getString().equals(NODE_UNIT));
    return marked ? NODE : CLIENT;
  }

  public Path certificateIn(Path directory) {
    return directory.resolve(this + ".crt");
  }

  public Path keyIn(Path directory) {
    return directory.resolve(this + ".key");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
