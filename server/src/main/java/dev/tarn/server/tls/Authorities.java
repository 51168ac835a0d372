package dev.tarn.server.tls;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Whose certificates the server accepts when it is itself the client. */
public final class Authorities {
  private Authorities() {}

  /** Trusts only those in the PEM file that {@code flag} named, or without one, those of Java. */
  public static SSLContext trusting(Optional<Path> file, String flag) {
    try {
      if (file.isEmpty()) {
        return SSLContext.getDefault();
      }
      KeyStore roots = KeyStore.getInstance(KeyStore.getDefaultType());
      roots.load(null, null);
      for (X509Certificate root : Pem.read(file.get(), flag).certificates()) {
        roots.setCertificateEntry("root " + roots.size(), root);
      }
      TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(roots);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException | IOException missing) {
      throw new IllegalStateException("every Java platform has TLS", missing);
    }
  }
}
