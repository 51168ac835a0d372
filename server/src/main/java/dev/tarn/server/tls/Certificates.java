package dev.tarn.server.tls;

import dev.tarn.common.TarnException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The identity for the next connection. It follows the files, so a renewal needs no restart. */
public final class Certificates {
  private static final Logger LOG = LoggerFactory.getLogger(Certificates.class);

  private final TlsFiles files;
  private List<Pem> seen;
  private Identity identity;
  private String complaint = "";

  /** Throws unless the files hold a certificate and its key. */
  public Certificates(TlsFiles files) {
    this.files = files;
    this.seen = read(files);
    this.identity = Identity.of(seen.get(0), seen.get(1));
  }

  private static List<Pem> read(TlsFiles files) {
    return List.of(Pem.read(files.certificate(), "--tls-cert"), Pem.read(files.key(), "--tls-key"));
  }

  /** Reading two small files costs far less than the handshake that follows. */
  public synchronized Identity current() {
    try {
      List<Pem> now = read(files);
      if (!now.equals(seen)) {
        seen = now;
        identity = Identity.of(now.get(0), now.get(1));
        complaint = "";
      }
    } catch (TarnException failure) {
      // A renewal replaces the files one after the other.
      if (!failure.getMessage().equals(complaint)) {
        complaint = failure.getMessage();
        LOG.warn("Keeping the last certificate: {}", complaint);
      }
    }
    return identity;
  }
}
