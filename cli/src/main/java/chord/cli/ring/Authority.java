package chord.cli.ring;

import chord.tls.Role;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.spec.ECGenParameterSpec;
import java.time.Instant;
import java.util.Date;
import java.util.HexFormat;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A new certificate authority for one ring. */
public final class Authority {
  /** A certificate and its private key, as PEM. */
  record Issued(String certificate, String key) {}

  /** Chord checks no host name, but other gRPC clients and AWS's SDKs insist on one. */
  private static final GeneralName[] NODE_NAMES = {
    new GeneralName(GeneralName.dNSName, "chord-node"),
    new GeneralName(GeneralName.dNSName, "localhost"),
    new GeneralName(GeneralName.iPAddress, "127.0.0.1"),
    new GeneralName(GeneralName.iPAddress, "::1")
  };

  private final SecureRandom random = new SecureRandom();
  private final KeyPair keys = newKeys();
  private final X500Name name =
      new X500Name("CN=chord CA " + HexFormat.of().toHexDigits(random.nextInt()));
  private final Instant from;
  private final Instant until;

  /** Everything that it issues is valid between these times. */
  public Authority(Instant from, Instant until) throws GeneralSecurityException {
    this.from = from;
    this.until = until;
  }

  Issued own() throws GeneralSecurityException, IOException {
    return sign(
        draft(name, keys)
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign)),
        keys);
  }

  Issued issue(Role role) throws GeneralSecurityException, IOException {
    KeyPair holder = newKeys();
    String unit = role == Role.NODE ? "OU=" + Role.NODE_UNIT + "," : "";
    X509v3CertificateBuilder draft =
        draft(new X500Name(unit + "CN=" + role), holder)
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature));
    KeyPurposeId[] purposes = {KeyPurposeId.id_kp_clientAuth};
    if (role == Role.NODE) {
      purposes = new KeyPurposeId[] {KeyPurposeId.id_kp_clientAuth, KeyPurposeId.id_kp_serverAuth};
      draft.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(NODE_NAMES));
    }
    return sign(
        draft.addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purposes)),
        holder);
  }

  private X509v3CertificateBuilder draft(X500Name subject, KeyPair holder)
      throws GeneralSecurityException, IOException {
    JcaX509ExtensionUtils ids = new JcaX509ExtensionUtils();
    BigInteger serial = new BigInteger(127, random);
    return new JcaX509v3CertificateBuilder(
            name, serial, Date.from(from), Date.from(until), subject, holder.getPublic())
        .addExtension(
            Extension.subjectKeyIdentifier,
            false,
            ids.createSubjectKeyIdentifier(holder.getPublic()))
        .addExtension(
            Extension.authorityKeyIdentifier,
            false,
            ids.createAuthorityKeyIdentifier(keys.getPublic()));
  }

  private Issued sign(X509v3CertificateBuilder draft, KeyPair holder)
      throws GeneralSecurityException, IOException {
    try {
      return new Issued(
          pem(draft.build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate()))),
          pem(new JcaPKCS8Generator(holder.getPrivate(), null)));
    } catch (OperatorCreationException e) {
      throw new GeneralSecurityException(e);
    }
  }

  private static KeyPair newKeys() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(new ECGenParameterSpec("secp256r1"));
    return generator.generateKeyPair();
  }

  private static String pem(Object content) throws IOException {
    StringWriter text = new StringWriter();
    try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
      writer.writeObject(content);
    }
    return text.toString();
  }
}
