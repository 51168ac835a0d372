package dev.tarn.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.server.tls.Certificates;
import dev.tarn.server.tls.Identity;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.DetectorConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** Speaks HTTP within TLS, and tells a client that comes without it so. */
final class HttpsConnections extends DetectorConnectionFactory {
  private static final String REASON = "This port speaks HTTPS only.\n";
  private static final String REFUSAL =
      "HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Type: text/plain\r\nContent-Length: "
          + REASON.length()
          + "\r\n\r\n"
          + REASON;

  private HttpsConnections(SslConnectionFactory tls) {
    super(tls);
  }

  /** The factories of a connector, from the outside in. */
  static ConnectionFactory[] of(Certificates certificates, HttpConfiguration plain) {
    HttpConfiguration configuration = new HttpConfiguration(plain);
    // Whether the certificate fits the host's name is for the client to judge.
    configuration.addCustomizer(new SecureRequestCustomizer(false));
    HttpConnectionFactory http = new HttpConnectionFactory(configuration);
    return new ConnectionFactory[] {
      new HttpsConnections(
          new SslConnectionFactory(new Renewing(certificates), http.getProtocol())),
      http
    };
  }

  @Override
  protected void nextProtocol(Connector connector, EndPoint endPoint, ByteBuffer received) {
    endPoint.write(Callback.from(endPoint::close), ByteBuffer.wrap(REFUSAL.getBytes(UTF_8)));
  }

  /** Makes each connection's engine from the certificate of the moment. */
  private static final class Renewing extends SslContextFactory.Server {
    private final Certificates certificates;

    Renewing(Certificates certificates) {
      this.certificates = certificates;
      setSslContext(certificates.current().context());
      setIncludeProtocols(Identity.PROTOCOLS.toArray(String[]::new));
      setRenegotiationAllowed(false);
    }

    @Override
    public SSLEngine newSSLEngine(String host, int port) {
      return newSSLEngine();
    }

    @Override
    public SSLEngine newSSLEngine() {
      SSLEngine engine = certificates.current().context().createSSLEngine();
      customize(engine);
      return engine;
    }
  }
}
