package dev.tarn.server.tls;

import java.io.IOException;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.X509Certificate;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PSSParameterSpec;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** A certificate with its key, ready for handshakes. */
public final class Identity {
  /** The versions of TLS that every port takes. */
  public static final List<String> PROTOCOLS = List.of("TLSv1.3", "TLSv1.2");

  private static final Map<String, String> SIGNATURES =
      Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "EdDSA", "EdDSA");
  private static final Pattern HASH = Pattern.compile("(?:MD5|SHA-?(\\d+))(?:with.*)?");

  private final SSLContext context;
  private final Optional<byte[]> endPoint;

  private Identity(SSLContext context, Optional<byte[]> endPoint) {
    this.context = context;
    this.endPoint = endPoint;
  }

  static Identity of(Pem certificates, Pem keyFile) {
    List<X509Certificate> chain = certificates.certificates();
    PublicKey publicKey = chain.get(0).getPublicKey();
    if (!SIGNATURES.containsKey(publicKey.getAlgorithm())) {
      throw certificates.unfit(
          "has a key of type " + publicKey.getAlgorithm() + ", not RSA, EC or EdDSA");
    }
    try {
      PrivateKey key =
          partnerOf(publicKey, keyFile)
              .orElseThrow(
                  () ->
                      keyFile
                          .unfit("is not the key of the certificate in " + certificates.file())
                          .withHint("The server's own certificate must come first in its file."));
      return new Identity(context(key, chain), endPoint(chain.get(0)));
    } catch (GeneralSecurityException | IOException failure) {
      throw certificates.unfit("cannot be used: " + failure.getMessage());
    }
  }

  private static Optional<PrivateKey> partnerOf(PublicKey publicKey, Pem keyFile)
      throws NoSuchAlgorithmException {
    Signature signature = Signature.getInstance(SIGNATURES.get(publicKey.getAlgorithm()));
    byte[] message = publicKey.getEncoded();
    try {
      PrivateKey key =
          KeyFactory.getInstance(publicKey.getAlgorithm())
              .generatePrivate(keyFile.privateKey(publicKey));
      signature.initSign(key);
      signature.update(message);
      byte[] signed = signature.sign();
      signature.initVerify(publicKey);
      signature.update(message);
      return signature.verify(signed) ? Optional.of(key) : Optional.empty();
    } catch (InvalidKeySpecException | InvalidKeyException | SignatureException ofAnotherKind) {
      return Optional.empty();
    }
  }

  private static SSLContext context(PrivateKey key, List<X509Certificate> chain)
      throws GeneralSecurityException, IOException {
    // The store lives only in memory, so its password guards nothing.
    char[] password = {'-'};
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setKeyEntry("server", key, password, chain.toArray(X509Certificate[]::new));
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, password);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), new TrustManager[0], null);
    return context;
  }

  /** RFC 5929, 4.1: the hash of the certificate's own signature, but SHA-256 for MD5 and SHA-1. */
  private static Optional<byte[]> endPoint(X509Certificate certificate)
      throws GeneralSecurityException, IOException {
    String algorithm = certificate.getSigAlgName();
    if (algorithm.equals("RSASSA-PSS")) {
      AlgorithmParameters parameters = AlgorithmParameters.getInstance(algorithm);
      parameters.init(certificate.getSigAlgParams());
      algorithm = parameters.getParameterSpec(PSSParameterSpec.class).getDigestAlgorithm();
    }
    Matcher hash = HASH.matcher(algorithm);
    if (!hash.matches()) {
      return Optional.empty();
    }
    String bits = hash.group(1) == null || hash.group(1).equals("1") ? "256" : hash.group(1);
    return Optional.of(MessageDigest.getInstance("SHA-" + bits).digest(certificate.getEncoded()));
  }

  public SSLContext context() {
    return context;
  }

  /** The data for {@code tls-server-end-point} channel binding, where that is defined. */
  public Optional<byte[]> endPoint() {
    return endPoint.map(byte[]::clone);
  }
}
