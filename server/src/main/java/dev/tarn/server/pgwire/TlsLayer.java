package dev.tarn.server.pgwire;

import dev.tarn.server.tls.Identity;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a connection's records into bytes and back. It never reads the socket itself, so that
 * {@link Wire} can watch for a hang-up, or stop reading, without upsetting the session. An {@code
 * SSLSocket} could do neither.
 */
final class TlsLayer extends OutputStream {
  private static final Logger LOG = LoggerFactory.getLogger(TlsLayer.class);
  private static final String PROTOCOL = "postgresql";

  private final Identity identity;
  private final SSLEngine engine;
  private final OutputStream socket;
  private final ByteBuffer incoming;
  private final ByteBuffer decrypted;
  private final ByteBuffer outgoing;
  private boolean established;

  TlsLayer(Identity identity, OutputStream socket) {
    this.identity = identity;
    this.socket = socket;
    engine = identity.context().createSSLEngine();
    engine.setUseClientMode(false);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setProtocols(Identity.PROTOCOLS.toArray(String[]::new));
    parameters.setApplicationProtocols(new String[] {PROTOCOL});
    engine.setSSLParameters(parameters);
    // Room for a whole record behind an unfinished one.
    incoming = ByteBuffer.allocate(2 * engine.getSession().getPacketBufferSize()).limit(0);
    decrypted = ByteBuffer.allocate(engine.getSession().getApplicationBufferSize()).limit(0);
    outgoing = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
  }

  Identity identity() {
    return identity;
  }

  /** Where the socket's bytes go, between position and limit. */
  ByteBuffer incoming() {
    return incoming;
  }

  /** Whether the client said in the handshake that it speaks PostgreSQL's protocol. */
  boolean protocolWasNamed() {
    return PROTOCOL.equals(engine.getApplicationProtocol());
  }

  /**
   * Adds what has come to a buffer's bytes, taking the handshake's steps on the way.
   *
   * @return how many bytes it added: 0 until more comes, and -1 once the client has closed
   */
  int decryptInto(ByteBuffer target) throws IOException {
    while (!decrypted.hasRemaining()) {
      SSLEngineResult result;
      try {
        result = engine.unwrap(incoming, decrypted.clear());
      } finally {
        decrypted.flip();
      }
      if (result.getStatus() == SSLEngineResult.Status.BUFFER_UNDERFLOW) {
        return 0;
      } else if (result.getStatus() != SSLEngineResult.Status.OK) {
        return -1;
      }
      established |= decrypted.hasRemaining();
      answer();
    }
    int count = Math.min(decrypted.remaining(), target.compact().remaining());
    target.put(decrypted.slice(decrypted.position(), count)).flip();
    decrypted.position(decrypted.position() + count);
    return count;
  }

  private void answer() throws IOException {
    while (true) {
      HandshakeStatus status = engine.getHandshakeStatus();
      if (status == HandshakeStatus.NEED_TASK) {
        if (established && engine.getSession().getProtocol().equals("TLSv1.2")) {
          throw new SSLException("renegotiation is not supported");
        }
        engine.getDelegatedTask().run();
      } else if (status != HandshakeStatus.NEED_WRAP || !send(ByteBuffer.allocate(0))) {
        return;
      }
    }
  }

  @Override
  public void write(int oneByte) throws IOException {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    ByteBuffer source = ByteBuffer.wrap(bytes, offset, length);
    while (source.hasRemaining()) {
      if (!send(source)) {
        throw new SSLException("the session is closed, or was never established");
      }
    }
  }

  /** Returns whether there was a record to send. */
  private synchronized boolean send(ByteBuffer source) throws IOException {
    engine.wrap(source, outgoing.clear());
    socket.write(outgoing.array(), 0, outgoing.position());
    return outgoing.position() > 0;
  }

  /** Sends the alert that tells the client why a handshake failed, or that nothing was cut off. */
  @Override
  public void close() {
    try {
      engine.closeOutbound();
      send(ByteBuffer.allocate(0));
    } catch (IOException gone) {
      LOG.debug("Could not end a TLS session", gone);
    }
  }
}
